"""Simulated sea level with known eddies, written as an altimetry product."""

from pathlib import Path
from typing import Annotated

import numpy as np
import xarray as xr
from pydantic import Field, PositiveInt
from scipy.ndimage import gaussian_filter

from skysea.eddies.regions import add_sample, as_dataset
from skysea.eddies.seamap import Grid, SeaMap
from skysea.vision.boxes import turned_into
from skysea.vision.samples import Sample, split_in_turn

_OUTLINE_SIGMAS = 1.6
_DRIFT_DEG_PER_DAY = 0.05


def eddy_field(grid: Grid, boxes: np.ndarray, amplitudes_m: np.ndarray) -> np.ndarray:
    """Gaussian highs and lows, whose boxes, in degrees on the chart, reach 1.6 sigma each way."""
    x, y = np.moveaxis(grid.to_chart(np.stack(np.meshgrid(grid.lon, grid.lat), axis=-1)), -1, 0)
    height = np.zeros(x.shape)
    for (centre_x, centre_y, width, length, angle), amplitude in zip(boxes[:, :5], amplitudes_m, strict=True):
        offset = ((x - centre_x + 180) % 360 - 180 + 1j * (y - centre_y)) * np.exp(-1j * np.radians(angle))
        height += amplitude * np.exp(
            -2 * _OUTLINE_SIGMAS**2 * ((offset.real / width) ** 2 + (offset.imag / length) ** 2)
        )
    return height


def random_eddies(grid: Grid, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Boxes with classes that do not overlap, and signed amplitudes from 1 to 25 cm."""
    boxes = np.empty((0, 6))
    for _ in range(round(grid.span.prod() / 2)):
        side, stretch = np.exp(rng.uniform(np.log([1.0, 1.0]), np.log([2.6, 1.7])))
        box = np.r_[rng.uniform(0, grid.span), side * stretch, side / stretch, rng.uniform(0, 180), rng.integers(2)]
        if (np.linalg.norm(boxes[:, :2] - box[:2], axis=1) > 0.55 * (boxes[:, 2] + box[2])).all():
            boxes = np.vstack([boxes, box])
    return turned_into(boxes), (2 * boxes[:, 5] - 1) * np.exp(rng.uniform(np.log(0.01), np.log(0.25), len(boxes)))


def write_dataset(
    out: Path, /, seas: Annotated[int, Field(ge=3)], maps_per_sea: PositiveInt, cells: Annotated[int, Field(ge=24)]
) -> list[Sample]:
    """Each sea is one group: its weekly maps show the same eddies, drifting west."""
    samples = []
    for index in range(seas):
        rng = np.random.default_rng(index)
        south = rng.choice([-1, 1]) * rng.integers(20, 45) - cells / 8
        grid = Grid(south + 0.125, rng.integers(0, 340) + 0.125, 0.25, 0.25, cells, cells)
        boxes, amplitudes = random_eddies(grid, rng)
        land = _smooth(grid, 12, rng) > 1.6
        for week in range(maps_per_sea):
            moved = np.subtract(boxes, [7 * week * _DRIFT_DEG_PER_DAY, 0, 0, 0, 0, 0])
            columns, rows = np.clip(moved[:, :2].T / 0.25, 0, cells - 1).astype(int)
            at_sea = ~land[::-1][rows, columns]
            height = eddy_field(grid, moved[at_sea], amplitudes[at_sea])
            height += 0.03 * _smooth(grid, 25, rng) + 0.003 * _smooth(grid, 2, rng)  # Large scales, and mapping error.
            data = _as_product(SeaMap(np.where(land, np.nan, height), grid), np.datetime64("2020-01-01") + 7 * week)
            samples.append(
                add_sample(out, f"sea{index}_week{week}", f"sea{index}", split_in_turn(index), data, moved[at_sea])
            )
    return samples


def _as_product(sea: SeaMap, day: np.datetime64) -> xr.Dataset:
    """Packed integers with a fill value, and a time axis."""
    data = as_dataset(sea).expand_dims(time=[day.astype("datetime64[ns]")])
    data["sla"].encoding = {"dtype": "int32", "scale_factor": 1e-4, "_FillValue": -2147483647}
    data["time"].encoding = {"units": "days since 1950-01-01", "dtype": "float64"}
    return data


def _smooth(grid: Grid, scale_cells: float, rng: np.random.Generator) -> np.ndarray:
    field = gaussian_filter(rng.standard_normal((grid.rows, grid.columns)), scale_cells)
    return (field - field.mean()) / field.std()
