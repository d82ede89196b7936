"""A front as a line in km east and north of the radar, and where it is going."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from skysea.vision.spine import normals_of

HORIZON_MIN = 60
_STEP_KM, _SMOOTHING_KM = 2.0, 8.0


def evenly_spaced(line_km: np.ndarray) -> np.ndarray:
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(line_km, axis=0), axis=1))])
    wanted = np.linspace(0, along[-1], max(2, round(along[-1] / _STEP_KM) + 1))
    return np.column_stack([np.interp(wanted, along, axis) for axis in line_km.T])


def smoothed(values: np.ndarray) -> np.ndarray:
    """Along a front, over enough of it that its lobes do not count."""
    return gaussian_filter1d(values, _SMOOTHING_KM / _STEP_KM, axis=0, mode="nearest")


@dataclass
class Front:
    line_km: np.ndarray
    """A point about every 2 km."""
    score: float
    cut: bool = False
    """It ends at the edge of the map, or of what the radar saw."""
    track: int | None = None
    velocity_m_s: np.ndarray | None = None
    """Of each point, east and north. Only motion across a line can be seen."""

    @property
    def length_km(self) -> float:
        return float(np.linalg.norm(np.diff(self.line_km, axis=0), axis=1).sum())

    @property
    def middle_km(self) -> np.ndarray:
        return (self.line_km[len(self.line_km) // 2] + self.line_km[(len(self.line_km) - 1) // 2]) / 2

    @property
    def normals(self) -> np.ndarray:
        return normals_of(smoothed(np.gradient(self.line_km, axis=0)))

    @property
    def speed_m_s(self) -> float | None:
        return None if self.velocity_m_s is None else float(np.linalg.norm(self.velocity_m_s, axis=1).mean())

    @property
    def direction_deg(self) -> float | None:
        """Towards, clockwise from north."""
        if self.velocity_m_s is None or not self.velocity_m_s.any():
            return None
        return float(np.degrees(np.arctan2(*self.velocity_m_s.mean(axis=0))) % 360)

    def ahead_km(self, minutes: float) -> np.ndarray | None:
        return None if self.velocity_m_s is None else self.line_km + self.velocity_m_s * minutes * 0.06

    def arrival_min(self, place_km: np.ndarray) -> float | None:
        """When the line, going on as it is, passes over a place; None if not within the hour."""
        if self.velocity_m_s is None:
            return None
        minutes = np.arange(HORIZON_MIN + 1.0)
        lines = self.line_km + self.velocity_m_s * 0.06 * minutes[:, None, None] - place_km
        starts, steps = lines[:, :-1], np.diff(lines, axis=1)
        sides = starts[..., 0] * steps[..., 1] - starts[..., 1] * steps[..., 0]
        minute, piece = np.nonzero((sides[:-1] <= 0) != (sides[1:] <= 0))
        part = sides[minute, piece] / (sides[minute, piece] - sides[minute + 1, piece])
        start, step = (x[minute, piece] + part[:, None] * np.diff(x, axis=0)[minute, piece] for x in (starts, steps))
        along = -(start * step).sum(axis=1) / (step * step).sum(axis=1)
        times = (minute + part)[(along >= -0.01) & (along <= 1.01)]
        return float(times.min()) if len(times) else None
