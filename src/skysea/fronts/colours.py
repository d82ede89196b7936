"""Reflectivity in colour, and back."""

from pathlib import Path

import cv2
import numpy as np

from skysea.errors import InputError
from skysea.files import read_csv
from skysea.fronts.grid import GREYS_PER_DB, ZERO_DBZ_GREY, as_grey
from skysea.vision.images import read_picture

# Most of the contrast goes to the weak echo in which fronts lie.
_STOPS_DBZ = (-33, -20, -10, 0, 10, 20, 30, 40, 50, 60, 95)
_STOPS_BGR = (
    *((0, 0, 0), (60, 28, 22), (140, 70, 30), (215, 170, 60), (200, 240, 190), (70, 190, 50)),
    *((20, 110, 20), (0, 220, 250), (20, 30, 230), (200, 40, 200), (255, 255, 255)),
)
_DBZ = (np.arange(256) - ZERO_DBZ_GREY) / GREYS_PER_DB
PALETTE = np.rint([np.interp(_DBZ, _STOPS_DBZ, channel) for channel in zip(*_STOPS_BGR, strict=True)]).T.astype(
    np.uint8
)
_NEAR = 30


def coloured(grey: np.ndarray) -> np.ndarray:
    return PALETTE[grey]


def read_radar_picture(path: Path, legend: Path) -> np.ndarray:
    """A map's greys. `legend`, if it exists, lists the picture's colours; any others, as of borders, are no echo."""
    from scipy.spatial import KDTree

    pixels = read_picture(path, cv2.IMREAD_COLOR)
    if not legend.exists() and not np.ptp(pixels, axis=2).any():
        return pixels[..., 0]
    greys, colours = _read_legend(legend) if legend.exists() else (np.arange(256, dtype=np.uint8), PALETTE)
    packed, places = np.unique(pixels @ np.array([1 << 16, 1 << 8, 1]), return_inverse=True)
    distance, nearest = KDTree(colours).query(packed[:, None] >> (16, 8, 0) & 255)
    if not legend.exists() and distance.max() > 0:
        raise InputError(f"its colours are not those of `skysea draw fronts`; list them in {legend}")
    if distance.min() > _NEAR:
        raise InputError(f"none of its colours is in {legend}")
    return np.where(distance <= _NEAR, greys[nearest], 0)[places].reshape(pixels.shape[:2])


def _read_legend(path: Path) -> tuple[np.ndarray, np.ndarray]:
    try:
        table = np.array([[row[name] for name in ("dbz", "blue", "green", "red")] for row in read_csv(path)], float)
        return as_grey(table[:, 0]), table[:, 1:]
    except (KeyError, ValueError, IndexError) as error:
        raise InputError(
            f"{path} must have the comma-separated columns dbz, red, green and blue, in numbers"
        ) from error
