"""One map to its eddies."""

from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from skysea.eddies.classical import ClosedContours
from skysea.eddies.conversion import eddies_of
from skysea.eddies.eddies import Eddies
from skysea.eddies.models import load_model
from skysea.eddies.reading import Reading, SeaLevel, open_sea_level
from skysea.eddies.render import Chart
from skysea.eddies.scene import Scene
from skysea.eddies.seamap import SeaMap
from skysea.errors import InputError
from skysea.vision.boxes import SCORE
from skysea.vision.loading import Reloading, find_model
from skysea.vision.model_folder import model_record, preprocessing_of

_WRAP_DEG = 6


class EddyDetector(Reloading):
    """Loads its model once; call it on each map. `limits` are settings of `ClosedContours`."""

    def __init__(self, model: str | Path = "contours", reading: Reading | None = None, **limits: float) -> None:
        self.reading, self.limits = reading or Reading(), limits
        if model != "contours" and not Path(model).is_dir():
            raise InputError(f"the model {model} is neither a folder nor 'contours'")
        self.folder = None if model == "contours" else find_model(model, "eddies")
        self.record: dict[str, Any] = model_record(self.folder) if self.folder else {"architecture": "ClosedContours"}
        if isinstance(self.model, ClosedContours):
            self.record["arguments"] = asdict(self.model)
        elif limits:
            raise InputError(f"a network has no {', '.join(limits)}: those are settings of the contour detector")
        self.chart = preprocessing_of(self.folder, Chart) if self.folder else Chart()

    @cached_property
    def model(self) -> Any:
        model: Any = load_model(self.folder) if self.folder else ClosedContours()
        return replace(model, **self.limits) if isinstance(model, ClosedContours) else model

    def __call__(self, data: str | Path | xr.Dataset | xr.DataArray) -> Eddies:
        """The eddies of a file or xarray object that holds one map."""
        if isinstance(data, str | Path):
            with open_sea_level(Path(data), self.reading) as maps:
                return self.find(_only_map(maps))
        return self.find(_only_map(SeaLevel(data, self.reading)))

    def find(self, sea: SeaMap) -> Eddies:
        if isinstance(self.model, ClosedContours):
            return self.model.find(sea)
        wide, extra = sea.widened(_WRAP_DEG)
        scene = Scene(wide, self.chart(wide))
        prediction = self.model(scene)
        east = prediction.boxes[:, 0] / scene.pixels_per_degree - extra * sea.grid.lon_step
        kept = (prediction.boxes[:, SCORE] >= prediction.threshold) & (east >= 0) & (east < sea.grid.span[0])
        return eddies_of(prediction.boxes[np.flatnonzero(kept)], wide, scene.pixels_per_degree)


def _only_map(maps: SeaLevel) -> SeaMap:
    if len(maps.times) != 1:
        raise InputError(f"there are {len(maps.times)} maps; select one time, or use detect_eddies")
    return maps.load(0)
