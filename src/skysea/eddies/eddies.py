"""The eddies of one map."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Eddies:
    """One entry for each eddy in every field; docs/detect-eddies.md defines them."""

    anticyclonic: np.ndarray
    """A high, whichever the hemisphere."""
    lon: np.ndarray
    lat: np.ndarray
    radius_km: np.ndarray
    amplitude_m: np.ndarray
    speed_m_s: np.ndarray
    score: np.ndarray
    cut: np.ndarray
    outlines: list[np.ndarray]
    """(longitude, latitude) points, anticlockwise. Longitudes, `lon` too, run on as the map's grid does."""
    too_small: int = 0
    """How many were left out for their size alone."""

    def __len__(self) -> int:
        return len(self.lon)
