"""A camera fitted to a list of stars."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError
from scipy.optimize import least_squares

from skysea.errors import InputError
from skysea.files import read_lines
from skysea.waves.camera import Camera
from skysea.waves.camera_file import check_frame, write_camera
from skysea.waves.frames import read_header

_FEWEST_STARS = 8
_HEADINGS = (r"az.*", r"(el|alt).*", r"(x|col|column)([_(].*)?", r"(y|row)([_(].*)?")
_STRAY_PX, _WORST_RMS_SHARE = 5.0, 0.01


@dataclass(frozen=True)
class Stars:
    names: list[str]
    azimuth: np.ndarray
    """In radians, as is `zenith_angle`."""
    zenith_angle: np.ndarray
    pixels: np.ndarray

    def misses_px(self, camera: Camera) -> np.ndarray:
        return np.linalg.norm(np.transpose(camera.to_pixel(self.azimuth, self.zenith_angle)) - self.pixels, axis=1)


@dataclass(frozen=True)
class Fit:
    camera: Camera
    rms_px: float
    """Of the stars that are not strays."""
    strays: list[str]


def calibrate(stars: Path, frame: Path, layer_km: float, out: Path) -> Fit:
    if out.exists():
        raise InputError(f"{out} exists; give --out a new file")
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{out} must end in .yaml")
    try:
        header = read_header(frame)
    except InputError as error:
        raise InputError(f"{frame}: {error}") from error
    site = dict(zip(("latitude", "longitude"), header.site or (), strict=False))
    fit = fit_camera(
        read_stars(stars), size_px=header.size_px, layer_km=layer_km, station=header.station or None, **site
    )
    check_frame(fit.camera, header)
    write_camera(out, fit.camera)
    return fit


def read_stars(path: Path) -> Stars:
    """Lines of name, azimuth, elevation, column and row, in that order unless a heading gives another."""
    names: list[str] = []
    rows: list[list[float]] = []
    places = [-4, -3, -2, -1]  # From the end, because names may have spaces.
    for number, line in enumerate(read_lines(path), 1):
        text = line.replace(",", ".").replace(";", " ") if ";" in line else line.replace(",", " ")
        cells = text.replace('"', "").lstrip("# \t").split()
        if not rows and (headed := _headed_places(cells)):
            places = headed
        elif cells and not line.lstrip().startswith("#") and (rows or any(map(str.isdigit, line))):
            cells = re.split(r" #(?: |$)", " ".join(cells))[0].split()
            try:
                rows.append([float(cells[place]) for place in places])
            except (ValueError, IndexError) as error:
                raise InputError(f"{path}, line {number}: write a name, azimuth, elevation, column and row") from error
            if not (0 <= rows[-1][1] <= 90 and np.isfinite(rows[-1]).all()):
                raise InputError(f"{path}, line {number}: write plain numbers, with an elevation of 0 to 90 degrees")
            names.append(" ".join(cells[: min(places)]) or f"line {number}")
    if len(rows) < _FEWEST_STARS:
        raise InputError(f"{path} lists {len(rows)} stars; a fit needs {_FEWEST_STARS}, spread over the sky")
    table = np.array(rows)
    return Stars(names, np.radians(table[:, 0]), np.radians(90 - table[:, 1]), table[:, 2:])


def _headed_places(cells: list[str]) -> list[int] | None:
    words = [cell.lower() for cell in cells if not cell.startswith(("(", "["))]
    found = [[i - len(words) for i, word in enumerate(words) if re.fullmatch(name, word)] for name in _HEADINGS]
    return [places[0] for places in found] if all(found) else None


def fit_camera(stars: Stars, **known: Any) -> Fit:
    """`known` gives the rest of the camera: `size_px`, `layer_km` and its site. Misnamed stars carry little weight."""
    try:
        camera = Camera(**min(_fitted(stars, False), _fitted(stars, True), key=lambda fit: fit[0])[1], **known)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"the stars give no usable camera: {' '.join([*map(str, fault['loc']), fault['msg']])}"
        ) from error
    misses = stars.misses_px(camera)
    stray = misses > max(_STRAY_PX, 4 * np.median(misses))
    rms = float(np.sqrt(np.mean(misses[~stray] ** 2)))
    if rms > _WORST_RMS_SHARE * camera.horizon_px or stray.mean() > 0.25:
        raise InputError(f"no fisheye fits these stars: they miss by {np.median(misses):.1f} px; check their columns")
    return Fit(camera, rms, [name for name, is_stray in zip(stars.names, stray, strict=True) if is_stray])


def _fitted(stars: Stars, mirrored: bool) -> tuple[float, dict[str, Any]]:
    def geometry(values: Any) -> dict[str, Any]:
        x, y, radius, rotation, c, d = (round(float(value), 12) for value in values)
        lens = (-np.pi / 2 - c - d, c, d)  # The horizon lies at r = 1.
        return {"zenith_px": (x, y), "horizon_px": radius, "rotation_deg": rotation, "mirrored": mirrored, "lens": lens}

    def misses(values: np.ndarray) -> np.ndarray:
        pixels = Camera.model_construct(**geometry(values)).to_pixel(stars.azimuth, stars.zenith_angle)
        # Stars are seldom listed near the horizon, so the lens is held gently to an equidistant one.
        return np.append(np.transpose(pixels) - stars.pixels, values[4:])

    # An equidistant lens is linear in complex numbers, which gives the start.
    sign = -1 if mirrored else 1
    sky = stars.zenith_angle / (np.pi / 2) * np.exp(1j * stars.azimuth)
    seen = stars.pixels[:, 1] + 1j * sign * stars.pixels[:, 0]
    centre, scale = np.linalg.lstsq(np.column_stack([np.ones_like(sky), sky]), seen)[0]
    start = [sign * centre.imag, centre.real, abs(scale), np.angle(scale, deg=True), 0, 0]
    result = least_squares(misses, start, loss="cauchy", f_scale=2.0, x_scale=[1, 1, 1, 1, 0.01, 0.01])
    return result.cost, geometry(np.round(result.x, 4))
