"""Simulated H-alpha disks with known filaments, written as an instrument's raw FITS files."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from astropy.io import fits
from pydantic import Field, PositiveInt
from scipy.spatial import KDTree

from skysea.filaments.disk import Disk
from skysea.filaments.ephemeris import ephemeris
from skysea.filaments.sphere import View, from_lat_lon, rotated, west_and_north
from skysea.vision.images import write_picture
from skysea.vision.samples import Sample, split_in_turn

_STEP = 0.004  # Between a spine's points, in solar radii.


@dataclass(frozen=True)
class Feature:
    """A filament, sunspot or plage: a ridge along surface points. Widths are in solar radii."""

    points: np.ndarray
    half_width: float
    contrast: float


@dataclass(frozen=True)
class Sun:
    time: datetime
    filaments: list[Feature]
    others: list[Feature]


def random_sun(time: datetime, rng: np.random.Generator, filaments: int = 30) -> Sun:
    def place(max_lat: float) -> np.ndarray:
        return from_lat_lon(rng.uniform(-max_lat, max_lat), rng.uniform(-180, 180))

    def filament() -> Feature:
        length = np.exp(rng.uniform(np.log(0.04), np.log(0.45)))
        points = curve(place(55), rng.uniform(-90, 90), length, rng.normal(0, 0.05, round(length / _STEP) + 1))
        return Feature(points, rng.uniform(0.005, 0.009) + 0.015 * length, -rng.uniform(0.05, 0.3))

    others = []
    for region in (place(30) for _ in range(12)):
        patches = region + rng.normal(0, 0.04, (14, 2)) @ west_and_north(region)
        patches /= np.linalg.norm(patches, axis=1, keepdims=True)
        others.append(Feature(patches, rng.uniform(0.01, 0.025), rng.uniform(0.1, 0.3)))
        others.append(Feature(patches[:2], rng.uniform(0.007, 0.016), -rng.uniform(0.3, 0.5)))
    return Sun(time, [filament() for _ in range(filaments)], others)


def curve(start: np.ndarray, tilt_deg: float, length: float, turns: np.ndarray) -> np.ndarray:
    """A walk over the surface, turning by `turns` (radians) at its steps; a great circle if they are zero."""
    heading = np.array([np.cos(np.radians(tilt_deg)), np.sin(np.radians(tilt_deg))]) @ west_and_north(start)
    points, step = [start], length / len(turns)
    for turn in turns:
        here = points[-1]
        heading = np.cos(turn) * heading + np.sin(turn) * np.cross(here, heading)
        points.append(np.cos(step) * here + np.sin(step) * heading)
        heading = np.cos(step) * heading - np.sin(step) * here
    return np.array(points)


def observe(
    sun: Sun, time: datetime, size: int, disk: Disk, view: View, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """16-bit counts, and each pixel's filament, numbered from 1 within its half-maximum width."""
    days = (time - sun.time).total_seconds() / 86400
    distance = disk.distances((size, size))
    on_disk = distance < disk.radius + 1
    surface = view.to_surface(disk, np.argwhere(on_disk)[:, ::-1])
    tree = KDTree(surface, balanced_tree=False, compact_nodes=False)
    brightness, numbers = np.ones(len(surface)), np.zeros(len(surface), np.uint8)
    for number, feature in [*((0, other) for other in sun.others), *enumerate(sun.filaments, 1)]:
        points = rotated(feature.points, days)
        reach = np.linalg.norm(points - points[0], axis=1).max() + 3 * feature.half_width
        near = np.array(tree.query_ball_point(points[0], reach), int)
        across = KDTree(points).query(surface[near])[0] / feature.half_width
        brightness[near] *= 1 + feature.contrast * 0.5 ** (across**2)
        if number:
            numbers[near[across < 1]] = number

    image, truth = np.zeros((size, size), np.float32), np.zeros((size, size), np.uint8)
    image[on_disk] = brightness * (1 - rng.uniform(0.3, 0.55) * (1 - np.clip(view.mu(surface), 0, 1)))
    truth[on_disk] = numbers
    image *= np.clip(disk.radius + 0.5 - distance, 0, 1)
    image *= 1 + 0.022 * _noise(size, disk.radius / 200, rng) + 0.012 * _noise(size, disk.radius / 70, rng)
    image *= 1 + rng.uniform(0, 0.04) * _noise(size, disk.radius / 3, rng)  # Thin cloud.
    image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 0.8))  # Seeing.
    image += 0.03 + 0.05 * np.exp(-np.maximum(distance / disk.radius - 1, 0) / 0.1)  # Scattered light.
    counts = rng.poisson(rng.uniform(4000, 20000) * image) + 200
    return np.minimum(counts, 65535).astype(np.uint16), truth * (distance < disk.radius)


def write_observation(path: Path, sun: Sun, time: datetime, size: int, rng: np.random.Generator) -> np.ndarray:
    """Save an off-centre disk with celestial north up, and return its numbered filaments."""
    state = ephemeris(time)
    x, y = size * rng.uniform(0.47, 0.53, 2)
    disk = Disk(x, y, size * rng.uniform(0.41, 0.45))
    view = View(state.p_deg, state.b0_deg, False, "bottom-up", state.distance_radii)
    counts, truth = observe(sun, time, size, disk, view, rng)
    scale = np.degrees(np.arcsin(1 / state.distance_radii)) * 3600 / disk.radius
    header = {"TELESCOP": "skysea simulator", "DATE-OBS": f"{time:%Y-%m-%dT%H:%M:%S}", "CROTA2": -state.p_deg}
    for axis, kind, centre in ((1, "HPLN-TAN", x), (2, "HPLT-TAN", y)):
        header |= {f"CTYPE{axis}": kind, f"CUNIT{axis}": "arcsec", f"CDELT{axis}": scale, f"CRPIX{axis}": centre + 1}
    path.parent.mkdir(parents=True, exist_ok=True)
    fits.writeto(path, counts, fits.Header(header), overwrite=True)
    return truth


def write_dataset(
    out: Path, /, suns: Annotated[int, Field(ge=3)], frames_per_sun: PositiveInt, size: Annotated[int, Field(ge=128)]
) -> list[Sample]:
    """Each sun is one group: its frames, a day apart, show the same filaments."""
    samples = []
    for index in range(suns):
        rng = np.random.default_rng(index)
        sun = random_sun(datetime(2014, 1, 1, 17, tzinfo=UTC) + timedelta(days=29 * index), rng)
        for time in (sun.time + timedelta(days=day) for day in range(frames_per_sun)):
            name, split = f"sim_{time:%Y%m%d_%H%M%S}", split_in_turn(index)
            samples.append(Sample(name, f"sun{index}", split, f"images/{name}.fits", f"masks/{name}.png"))
            truth = write_observation(out / samples[-1].image, sun, time, size, rng)
            write_picture(out / samples[-1].label, (truth > 0) * np.uint8(255))
    return samples


def _noise(size: int, scale_px: float, rng: np.random.Generator) -> np.ndarray:
    """A smooth random field of unit spread."""
    coarse = max(3, min(size, round(size / scale_px / 1.5)))
    field = cv2.resize(rng.standard_normal((coarse, coarse), np.float32), (size, size), interpolation=cv2.INTER_CUBIC)
    return (field - field.mean()) / field.std()
