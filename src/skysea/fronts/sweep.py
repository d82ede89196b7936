"""One turn of a radar's antenna."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from skysea.errors import InputError

MAX_RAYS, MAX_GATES = 4000, 16000
SAME_ELEVATION_DEG = 0.1
CUT_SHORT = "the volume is cut short or damaged before the end of its lowest sweep"
NO_REFLECTIVITY = "the volume holds no sweep of reflectivity"
_FEWEST_RAYS, _HIGHEST_DEG = 10, 10.0

Site = tuple[float, float]
"""Latitude and longitude, in degrees."""


@dataclass(frozen=True)
class Sweep:
    dbz: np.ndarray
    """(rays, gates), NaN where there is no echo."""
    azimuth_deg: np.ndarray
    first_gate_km: float
    """The slant range of its centre."""
    gate_km: float
    elevation_deg: float
    time: datetime | None = None
    """Of the sweep's first ray."""
    station: str = ""
    site: Site | None = None

    def __post_init__(self) -> None:
        check_extent(*self.dbz.shape)
        if len(self.dbz) < _FEWEST_RAYS or self.azimuth_deg.shape != self.dbz.shape[:1]:
            raise InputError(f"the sweep has {len(self.dbz)} rays and {self.azimuth_deg.size} azimuths")
        if not (np.abs(self.azimuth_deg) <= 720).all() or not np.ptp(self.azimuth_deg) >= _FEWEST_RAYS / 2:
            raise InputError("the sweep's azimuths do not turn; a horizontal (PPI) scan is needed")
        if not (0.005 <= self.gate_km <= 5 and -5 <= self.first_gate_km <= 100 and self.dbz.shape[1] > 1):
            raise InputError(f"gates of {self.gate_km:g} km from {self.first_gate_km:g} km cannot be right")
        if not abs(self.elevation_deg) <= _HIGHEST_DEG:
            raise InputError(f"the lowest sweep is at {self.elevation_deg:.1f} degrees, far above any gust front")

    @property
    def range_km(self) -> np.ndarray:
        return self.first_gate_km + self.gate_km * np.arange(self.dbz.shape[1])

    @property
    def ray_deg(self) -> float:
        """The usual step in azimuth."""
        steps = np.diff(np.sort(self.azimuth_deg % 360))
        return float(np.median(steps[steps > 0])) if steps.any() else 1.0


def check_extent(rays: int, gates: int) -> None:
    if rays > MAX_RAYS or gates > MAX_GATES:
        raise InputError(f"{rays:,} rays of {gates:,} gates is over the limit of {MAX_RAYS:,} of {MAX_GATES:,}")


def padded(rays: Sequence[np.ndarray]) -> np.ndarray:
    dbz = np.full((len(rays), max(map(len, rays))), np.nan, np.float32)
    for row, ray in zip(dbz, rays, strict=True):
        row[: len(ray)] = ray
    return dbz


def stated_site(latitude: float, longitude: float) -> Site | None:
    """Headers that were never filled in hold zeros or a marker such as -999999."""
    if abs(latitude) <= 90 and abs(longitude) <= 360 and (latitude or longitude):
        return round(float(latitude), 5), round((float(longitude) + 180) % 360 - 180, 5)
    return None
