"""The same eddy from map to map. Only live tracks are held, so memory does not grow with time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from skysea.eddies.eddies import Eddies
from skysea.eddies.map_times import MapTime
from skysea.eddies.seamap import EARTH_RADIUS_KM

_DRIFT_KM_PER_DAY = 8.0
_LARGEST_GROWTH = 3.0
_SHORTEST_PATIENCE_DAYS, _LONGEST_PATIENCE_DAYS = 3.0, 15.0


@dataclass
class Track:
    number: int
    anticyclonic: bool
    start: MapTime
    end: MapTime
    radius_km: float
    distance_km: float = 0.0
    path: list[tuple[float, float]] = field(default_factory=list)
    """(longitude, latitude) at each sighting."""

    @property
    def lifetime_days(self) -> float:
        return self.end.days - self.start.days


class Tracker:
    """Takes the maps of one grid in order of time, and hands each track to `on_end` when it is over."""

    def __init__(self, step_days: float, numbers: Iterator[int], on_end: Callable[[Track], None]) -> None:
        # Long enough to miss a map, and two of a daily series.
        self.patience_days = float(np.clip(2 * step_days, _SHORTEST_PATIENCE_DAYS, _LONGEST_PATIENCE_DAYS)) + 0.01
        self.numbers, self.on_end = numbers, on_end
        self.live: list[Track] = []

    def add(self, time: MapTime, eddies: Eddies) -> list[int]:
        """Each eddy's track number."""
        self.end_tracks(before=time.days - self.patience_days)
        matches = self._matches(time, eddies) if self.live and len(eddies) else {}
        numbers = []
        columns = (eddies.anticyclonic, eddies.radius_km, eddies.lon, eddies.lat)
        for index, (anticyclonic, radius, lon, lat) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            if (track := matches.get(index)) is None:
                self.live.append(track := Track(next(self.numbers), anticyclonic, time, time, radius))
            track.end, track.radius_km = time, radius
            track.path.append((lon, lat))
            numbers.append(track.number)
        return numbers

    def end_tracks(self, before: float = np.inf) -> None:
        for track in self.live:
            if track.end.days < before:
                self.on_end(track)
        self.live = [track for track in self.live if track.end.days >= before]

    def _matches(self, time: MapTime, eddies: Eddies) -> dict[int, Track]:
        """One centre must lie within the other eddy's radius, give or take its drift. The best pairs choose first."""
        from scipy.spatial import KDTree

        lon, lat, radius, days, anticyclonic = np.array(
            [(*t.path[-1], t.radius_km, time.days - t.end.days, t.anticyclonic) for t in self.live]
        ).T
        count = min(6, len(self.live))
        nearest = KDTree(_on_sphere(lon, lat)).query(_on_sphere(eddies.lon, eddies.lat), range(1, count + 1))
        distance, old = (values.ravel() for values in nearest)
        new = np.repeat(np.arange(len(eddies)), count)
        reach = np.maximum(radius[old], eddies.radius_km[new]) + _DRIFT_KM_PER_DAY * days[old]
        growth = np.abs(np.log(eddies.radius_km[new] / radius[old]))
        allowed = (
            (distance < reach) & (growth < np.log(_LARGEST_GROWTH)) & (anticyclonic[old] == eddies.anticyclonic[new])
        )
        cost = distance / reach + 0.3 * growth + 0.3 * days[old] / self.patience_days
        order = np.flatnonzero(allowed)[np.argsort(cost[allowed], kind="stable")]
        matches: dict[int, Track] = {}
        taken = set()
        for i, j, step_km in zip(*(values[order].tolist() for values in (new, old, distance)), strict=True):
            if i not in matches and j not in taken:
                matches[i] = self.live[j]
                self.live[j].distance_km += step_km
                taken.add(j)
        return matches


def _on_sphere(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lon), np.radians(lat)
    return EARTH_RADIUS_KM * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
