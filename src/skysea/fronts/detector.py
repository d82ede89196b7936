"""A scan to its fronts."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from skysea.errors import InputError
from skysea.fronts.exchange import sweep_of
from skysea.fronts.front import Front, evenly_spaced
from skysea.fronts.grid import Grid, as_grey
from skysea.fronts.models import load_model
from skysea.fronts.reading import read_sweep
from skysea.fronts.sweep import Site, Sweep
from skysea.vision.loading import Reloading, find_model
from skysea.vision.model_folder import preprocessing_of

_FARTHEST_KM, _EDGE_KM, _LOW_ENOUGH_DEG = 480, 4, 1.05


@dataclass
class Scan:
    image: np.ndarray
    """The map that the model saw."""
    usable_fraction: float
    fronts: list[Front]
    has_echo: bool
    time: datetime | None = None
    station: str = ""
    site: Site | None = None
    elevation_deg: float | None = None
    notes: list[str] = field(default_factory=list)


class FrontDetector(Reloading):
    def __init__(
        self, model: str | Path = "compact", threshold: float | None = None, range_km: float | None = None
    ) -> None:
        """The threshold, and how far the map reaches east, west, north and south, are by default the model's own."""
        if threshold is not None and not 0 < threshold <= 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {threshold}")
        if range_km is not None and not 0 < range_km <= _FARTHEST_KM:
            raise InputError(f"the range must lie between 0 and {_FARTHEST_KM} km, not {range_km}")
        self.folder, self.threshold = find_model(model, "fronts"), threshold
        _, self.grid = self.model, preprocessing_of(self.folder, Grid)  # A wrong folder is refused now.
        if range_km:
            self.grid = replace(self.grid, size=32 * math.ceil(range_km / self.grid.pixel_km / 16))

    @cached_property
    def model(self) -> Any:
        return load_model(self.folder)

    def __call__(self, scan: Any, pixel_km: float | None = None) -> Scan:
        """A file, a `Sweep`, or a DataArray of dBZ over azimuth and range in metres.

        With `pixel_km`, an array of dBZ whose first row is north and whose middle is the radar. NaN is no echo.
        """
        if pixel_km is not None:
            if np.ndim(scan) != 2 or not pixel_km > 0:
                raise InputError("a map needs two dimensions, and pixels larger than zero")
            grey = as_grey(np.ma.filled(np.ma.asarray(scan, np.float32), np.nan))
            return self._search(*self.grid.from_raster(grey, pixel_km, (grey.shape[1] / 2, grey.shape[0] / 2)))
        if isinstance(scan, np.ndarray):
            raise InputError("give an array's pixel_km")
        sweep = (
            read_sweep(scan) if isinstance(scan, str | Path) else scan if isinstance(scan, Sweep) else sweep_of(scan)
        )
        if np.isfinite(sweep.dbz).all() and not np.ptp(sweep.dbz):
            raise InputError("the sweep has one value everywhere")
        found = self._search(*self.grid.from_sweep(sweep))
        if sweep.elevation_deg > _LOW_ENOUGH_DEG:
            found.notes.append(f"the lowest sweep is at {sweep.elevation_deg:.1f} degrees, above all but near fronts")
        return replace(
            found, time=sweep.time, station=sweep.station, site=sweep.site, elevation_deg=sweep.elevation_deg
        )

    def _search(self, image: np.ndarray, seen: np.ndarray) -> Scan:
        inside_km = self.grid.pixel_km * cv2.distanceTransform(np.pad(seen, 1).view(np.uint8), cv2.DIST_L2, 3)
        fronts = []
        for score, line in self.model(image).lines(self.threshold):
            columns, rows = np.clip(line[[0, -1]].astype(int) + 1, 0, len(inside_km) - 1).T
            is_cut = bool(inside_km[rows, columns].min() <= _EDGE_KM)
            fronts.append(Front(evenly_spaced(self.grid.to_km(line)), score, is_cut))
        has_echo = bool(image.any())  # Without any, a front could not have been seen.
        return Scan(
            image, float(seen.mean()), fronts, has_echo, notes=[] if has_echo else ["the sweep holds no echo at all"]
        )
