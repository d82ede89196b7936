"""The same filament from frame to frame, under differential rotation."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count

import numpy as np

from skysea.filaments.sphere import rotated

MAX_GAP_DAYS = 3.5
_GATE_DEG, _GATE_DEG_PER_DAY = 2.5, 1.0
_SPINE_POINTS = 16


class Tracks:
    """Takes one instrument's frames in order of time. Instruments can share `numbers`."""

    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        self._numbers = numbers or count(1)
        self._latest: dict[int, tuple[datetime, np.ndarray]] = {}

    def add(self, time: datetime, spines: Sequence[np.ndarray]) -> list[int]:
        """Each spine's track number."""
        even = [_resampled(spine) for spine in spines]
        ages = {track: (time - seen).total_seconds() / 86400 for track, (seen, _) in self._latest.items()}
        live = {track: last for track, last in self._latest.items() if ages[track] <= MAX_GAP_DAYS}
        matched: dict[int, int] = {}
        if live and even:
            from scipy.optimize import linear_sum_assignment

            days = np.array([[ages[track]] for track in live])
            costs = _costs(rotated(np.array([spine for _, spine in live.values()]), days), np.array(even), days)
            pairs = zip(*linear_sum_assignment(costs), strict=True)
            matched = {column: list(live)[row] for row, column in pairs if costs[row, column] < 0}
        tracks = [matched.get(column) or next(self._numbers) for column in range(len(even))]
        self._latest = live | {track: (time, spine) for track, spine in zip(tracks, even, strict=True)}
        return tracks


def _costs(expected: np.ndarray, spines: np.ndarray, days: np.ndarray) -> np.ndarray:
    """For each expected spine: negative for those near enough to it, and the lower the more alike; else zero."""
    cosines = np.tensordot(expected, spines, (2, 2))
    nearest = np.array([cosines.max(axis=1), cosines.max(axis=3).swapaxes(1, 2)])
    apart = np.degrees(np.arccos(np.clip(nearest, -1, 1))).mean(axis=3)
    # Filaments grow, break and cross the limb, so it is enough that one spine lies along the other.
    near = apart.min(axis=0) < _GATE_DEG + _GATE_DEG_PER_DAY * days
    return np.where(near, -1 / (1 + apart.mean(axis=0) + 0.5 * days), 0)


def _resampled(spine: np.ndarray) -> np.ndarray:
    along = np.linspace(0, len(spine) - 1, _SPINE_POINTS)
    points = np.column_stack([np.interp(along, np.arange(len(spine)), axis) for axis in spine.T])
    return points / np.linalg.norm(points, axis=1, keepdims=True)
