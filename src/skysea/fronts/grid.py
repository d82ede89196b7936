"""Reflectivity as a square map around the radar, with north up.

Its 8-bit grey is 2 dBZ + 66, as in the radars' own files, so the weakest echo is kept. Black is no echo.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from skysea.files import read_json
from skysea.fronts.sweep import Sweep

MapSize = Annotated[int, Field(ge=32, le=4096, multiple_of=32)]
GREYS_PER_DB, ZERO_DBZ_GREY = 2, 66
_EFFECTIVE_EARTH_KM = 4 / 3 * 6371
_AZIMUTH_STEPS = 7200
_OVERSAMPLING = 2


def as_grey(dbz: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.clip(np.rint(GREYS_PER_DB * dbz + ZERO_DBZ_GREY), 0, 255)).astype(np.uint8)


def slant_km(ground_km: np.ndarray, elevation_deg: float) -> np.ndarray:
    """Along a beam that is bent as in the standard atmosphere (Doviak and Zrnic 1993, eq. 2.28)."""
    angle = ground_km / np.float32(_EFFECTIVE_EARTH_KM)
    return _EFFECTIVE_EARTH_KM * np.sin(angle) / np.cos(angle + np.float32(np.radians(elevation_deg)))


@dataclass(frozen=True)
class Grid:
    size: MapSize
    pixel_km: PositiveFloat

    def to_km(self, points: np.ndarray) -> np.ndarray:
        """(x, y) from the map's top left corner, to km east and north of the radar."""
        return (points - self.size / 2) * (self.pixel_km, -self.pixel_km)

    def to_pixels(self, points_km: np.ndarray) -> np.ndarray:
        return points_km / (self.pixel_km, -self.pixel_km) + self.size / 2

    def from_sweep(self, sweep: Sweep) -> tuple[np.ndarray, np.ndarray]:
        """The map, and which of its pixels the radar looked at."""
        ground_km, steps = _polar(self.size * _OVERSAMPLING, self.pixel_km / _OVERSAMPLING)
        gates = (slant_km(ground_km, sweep.elevation_deg) - np.float32(sweep.first_gate_km)) / np.float32(sweep.gate_km)
        rays = _nearest_rays(sweep)[steps]
        grey = as_grey(sweep.dbz[:, : int(gates.max()) + 2 if gates.max() > 0 else 1])
        if (merged := round(self.pixel_km / _OVERSAMPLING / sweep.gate_km)) > 2:
            grey = cv2.blur(grey, (merged | 1, 1))
        fine = cv2.remap(grey, gates, rays, cv2.INTER_NEAREST)
        # The few km inside the first gate are no gap: a front is followed across them.
        seen = (rays >= 0) & (gates < sweep.dbz.shape[1] - 0.5)
        return self._shrunk(fine), seen[::_OVERSAMPLING, ::_OVERSAMPLING]

    def from_raster(self, grey: np.ndarray, pixel_km: float, radar: tuple[float, float]) -> tuple[np.ndarray, ...]:
        """The same from another north-up map, in which the radar is at (x, y) from the top left corner."""
        side, zoom = self.size * _OVERSAMPLING, pixel_km / self.pixel_km * _OVERSAMPLING
        if (merged := round(1 / zoom)) > 1:
            grey = cv2.blur(grey, (merged | 1, merged | 1))
        move = np.column_stack([zoom * np.eye(2), side / 2 - 0.5 - zoom * (np.array(radar) - 0.5)])
        fine, seen = (cv2.warpAffine(layer, move, (side, side)) for layer in (grey, np.full_like(grey, 255)))
        return self._shrunk(fine), self._shrunk(seen) > 127

    def _shrunk(self, fine: np.ndarray) -> np.ndarray:
        return cv2.resize(fine, (self.size, self.size), interpolation=cv2.INTER_AREA)


def prepared_grid(data: Path) -> Grid:
    return Grid(**read_json(data / "dataset.json")["preprocess"])


@lru_cache(2)
def _polar(side: int, pixel_km: float) -> tuple[np.ndarray, np.ndarray]:
    east = ((np.arange(side) + 0.5 - side / 2) * pixel_km).astype(np.float32)
    north = -east[:, None]
    turns = np.arctan2(east, north) / (2 * np.pi) % 1
    return np.hypot(east, north), (turns * _AZIMUTH_STEPS).astype(np.int32) % _AZIMUTH_STEPS


def _nearest_rays(sweep: Sweep) -> np.ndarray:
    """For each fine step in azimuth; -1 in a gap of more than one missing ray."""
    order = np.argsort(sweep.azimuth_deg % 360)
    around = np.concatenate([sweep.azimuth_deg[order] % 360 + turn for turn in (-360, 0, 360)])
    wanted = (np.arange(_AZIMUTH_STEPS) + 0.5) * 360 / _AZIMUTH_STEPS
    nearest = np.searchsorted((around[1:] + around[:-1]) / 2, wanted)
    is_near = np.abs(around[nearest] - wanted) <= 1.1 * sweep.ray_deg
    return np.where(is_near, order[nearest % len(order)], -1).astype(np.float32)
