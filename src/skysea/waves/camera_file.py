"""Cameras from YAML and from MANGO's `.ini` files, and whether a frame is theirs."""

import configparser
import re
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ValidationError

from skysea.errors import InputError
from skysea.files import read_lines, write_text
from skysea.waves.camera import Camera
from skysea.waves.frames import Header

_MANGO_SIZE_PX = (695, 519)
# The files name their site in full, and frames by its code.
_MANGO_STATIONS = {
    "big dog ranch": "bdr",
    "bear lake": "blo",
    "capitol reef": "cfs",
    "christmas valley": "cvo",
    "eastern iowa": "eio",
    "lowell": "low",
    "madison": "mdk",
    "magdalena ridge": "mro",
    "martens": "mto",
    "pisgah": "par",
}
_LAYERS_KM = {"greenline": (85, 120), "redline": (180, 400)}
_SAME_SITE_DEG = 0.1
_UNREADABLE = (OSError, ValueError, yaml.YAMLError, OmegaConfBaseException, configparser.Error)


def read_camera(path: Path) -> Camera:
    text, is_mango = "\n".join(read_lines(path)), path.suffix.lower() == ".ini"
    try:
        return Camera.model_validate(_mango(text, path) if is_mango else OmegaConf.to_container(OmegaConf.create(text)))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip() for fault in error.errors())
        raise InputError(f"{path} does not describe a camera: {'; '.join(faults)}") from error
    except (*_UNREADABLE, AssertionError) as error:  # OmegaConf asserts that a document is no bare number.
        raise InputError(f"cannot read the camera {path}: {' '.join(str(error).split())}") from error


def write_camera(path: Path, camera: Camera) -> None:
    write_text(path, yaml.safe_dump(camera.model_dump(exclude_none=True), sort_keys=False, default_flow_style=None))


def check_frame(camera: Camera, header: Header) -> None:
    """Refuse a frame that shows itself to be another camera's."""
    if header.size_px != camera.size_px:
        sizes = (" x ".join(map(str, size)) for size in (header.size_px, camera.size_px))
        raise InputError("the frame has {} pixels, but the camera is calibrated for {}".format(*sizes))
    if camera.station and header.station and camera.station.lower() != header.station.lower():
        raise InputError(f"the frame is from station {header.station}, but the camera is at {camera.station}")
    if header.site and camera.site:
        apart = (np.subtract(header.site, camera.site) + 180) % 360 - 180
        if np.abs(apart).max() > _SAME_SITE_DEG:
            here, there = ("{:.2f}, {:.2f}".format(*site) for site in (header.site, camera.site))
            raise InputError(f"the frame was taken at {here}, but the camera is at {there}")
    lowest, highest = _LAYERS_KM.get(header.channel, (0, np.inf))
    if not lowest <= camera.layer_km <= highest:
        raise InputError(f"the frame is {header.channel}, but the camera looks at a layer {camera.layer_km:g} km high")


def _mango(text: str, path: Path) -> dict[str, Any]:
    file = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    file.read_string(text)
    x0, y0, rl, theta, a, b, c, d = (
        file.getfloat("CALIBRATION_PARAMS", key) for key in ("x0", "y0", "rl", "theta", "a", "b", "c", "d")
    )
    if abs(a - np.pi / 2) > 1e-3:
        raise ValueError("a must be pi / 2, the elevation at the zenith")
    site = file.get("SITE_INFO", "site_name", fallback="").lower()
    named = re.match(r"([a-z]{3})-(?:green|red)line", path.name.lower())
    station = next((code for name, code in _MANGO_STATIONS.items() if name in site), named and named[1])
    geometry = {"zenith_px": (x0, y0), "horizon_px": rl, "rotation_deg": theta, "lens": (b, c, d)}
    return geometry | {
        "size_px": _MANGO_SIZE_PX,
        "layer_km": file.getfloat("PROCESSING", "altitude"),
        "station": station,
    }
