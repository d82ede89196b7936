"""Which maps of an archive belong to one series in time."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from itertools import groupby
from typing import Any

from skysea.catalogue.jobs import Job
from skysea.eddies.map_times import MapTime
from skysea.eddies.seamap import Grid

_CELLS_IN_A_JOB, _MAPS_IN_A_JOB = 400_000, 8


@dataclass(frozen=True)
class Contents:
    """Of one file."""

    grid: Grid
    variable: str
    high_pass_km: float
    times: list[MapTime | None]


@dataclass(frozen=True)
class Map:
    source: str
    index: int
    contents: Contents

    @property
    def time(self) -> MapTime | None:
        return self.contents.times[self.index]


def in_series(files: dict[str, Contents]) -> list[list[Map]]:
    """The maps of each grid and variable, in order of time. Those without a time are a series apart."""
    series: dict[Any, list[Map]] = defaultdict(list)
    for source, contents in files.items():
        grid = tuple(round(value, 3) for value in astuple(contents.grid))
        for index, time in enumerate(contents.times):
            series[grid, contents.variable, time is None].append(Map(source, index, contents))
    return [sorted(series[key], key=lambda entry: entry.time.days if entry.time else 0) for key in sorted(series)]


def in_jobs(series: list[Map]) -> dict[Job, int]:
    """Each job and its number of maps. Small maps take less time than opening their file does, so they share jobs."""
    grid, jobs = series[0].contents.grid, {}
    most = min(_MAPS_IN_A_JOB, 1 + _CELLS_IN_A_JOB // (grid.rows * grid.columns))
    for (source, _), entries in groupby(series, lambda entry: (entry.source, entry.index // most)):
        indices = tuple(entry.index for entry in entries)
        jobs[Job((source,), indices)] = len(indices)
    return jobs
