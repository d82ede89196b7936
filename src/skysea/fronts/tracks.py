"""The same front from scan to scan, and its motion. Only earlier scans are used, as in a forecast."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import count

import numpy as np
import shapely

from skysea.fronts.front import Front, smoothed

MAX_GAP_S = 1200
_SHORTEST_BASE_S, _FASTEST_M_S = 100, 35.0
_FEWEST_POINTS, _SLACK_KM, _SURPRISE_M_S, _LARGEST_TURN_DEG = 4, 1.5, 7.0, 40


@dataclass(frozen=True)
class _Sighting:
    time: datetime
    front: Front


class Tracks:
    """Takes one radar's scans in order of time. Radars can share `numbers`."""

    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        self._numbers = numbers or count(1)
        self._seen: list[_Sighting] = []

    def add(self, time: datetime, fronts: list[Front]) -> None:
        """Sets each front's track and velocity. A front that has broken up gives its track to all its pieces."""
        self._seen = [old for old in self._seen if 0 < (time - old.time).total_seconds() <= MAX_GAP_S]
        for front in fronts:
            fits = [(old, _speeds(front, old.front, (time - old.time).total_seconds())) for old in self._seen]
            known = [(old, speeds) for old, speeds in fits if np.isfinite(speeds).sum() >= _FEWEST_POINTS]
            if not known:
                front.track = next(self._numbers)
                continue
            front.track = max(known, key=lambda fit: _likeness(front, *fit))[0].front.track
            bases = [
                ((time - old.time).total_seconds(), speeds) for old, speeds in known if old.front.track == front.track
            ]
            if max(seconds for seconds, _ in bases) >= _SHORTEST_BASE_S:
                front.velocity_m_s = _combined(bases)[:, None] * front.normals
        self._seen += [_Sighting(time, front) for front in fronts]


def _speeds(new: Front, old: Front, seconds: float) -> np.ndarray:
    """Each point's speed along its normal, if it can have come from the old line; else NaN."""
    path = shapely.LineString(old.line_km)
    shares = shapely.line_locate_point(path, shapely.points(new.line_km), normalized=True)
    feet = shapely.get_coordinates(shapely.line_interpolate_point(path, shares, normalized=True))
    nearest, normals = np.rint(shares * (len(old.line_km) - 1)).astype(int), new.normals
    moved, slack = new.line_km - feet, 1000 * _SLACK_KM / seconds
    speeds = 1000 * (moved * normals).sum(axis=1) / seconds
    fits = (
        (shares > 1e-6) & (shares < 1 - 1e-6) & (1000 * np.linalg.norm(moved, axis=1) / seconds <= _FASTEST_M_S + slack)
    )
    fits &= np.abs((normals * old.normals[nearest]).sum(axis=1)) >= np.cos(np.radians(_LARGEST_TURN_DEG))
    if old.velocity_m_s is not None:
        fits &= np.abs(speeds - (old.velocity_m_s[nearest] * normals).sum(axis=1)) <= _SURPRISE_M_S + slack
    return np.where(fits, speeds, np.nan)


def _likeness(new: Front, old: _Sighting, speeds: np.ndarray) -> tuple[datetime, float]:
    """The latest sighting, and of those the one that explains the most of the line with the least surprise."""
    expected = 0 if old.front.velocity_m_s is None else new.normals @ old.front.velocity_m_s.mean(axis=0)
    return old.time, float(np.nansum(1 / (1 + np.abs(speeds - expected))))


def _combined(bases: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """A speed over a longer time is that much more exact. Points without one take their neighbours'."""
    weights = np.array([seconds**2 * np.isfinite(speeds) for seconds, speeds in bases])
    sums, totals = (weights * np.nan_to_num([speeds for _, speeds in bases])).sum(axis=0), weights.sum(axis=0)
    known = np.flatnonzero(totals)
    return smoothed(np.interp(np.arange(len(totals)), known, sums[known] / totals[known]))
