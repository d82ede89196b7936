"""The output of `ingest` for eddies: a NetCDF map and its boxes for each region and time."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import xarray as xr

from skysea.eddies.scene import write_boxes
from skysea.eddies.seamap import SeaMap
from skysea.files import write_bytes
from skysea.vision.samples import Sample
from skysea.vision.tiles import boxes_within

_FEWEST_CELLS, _LEAST_SEA = 12, 0.1


@dataclass(frozen=True)
class Region:
    """An independent group. It reaches east from `west`, across the date line if need be."""

    name: str
    west: float
    east: float
    south: float
    north: float


def cut_region(sea: SeaMap, boxes: np.ndarray, region: Region) -> tuple[SeaMap, np.ndarray] | None:
    """Boxes are in degrees on the map's chart. None if the region holds next to no sea."""
    grid = sea.grid
    east = (grid.lon - region.west + 1e-6) % 360
    columns = np.flatnonzero(east < (region.east - region.west) % 360)
    columns = columns[np.argsort(east[columns])]
    rows = np.flatnonzero((grid.lat >= region.south - 1e-6) & (grid.lat < region.north - 1e-6))
    height = sea.height_m[np.ix_(rows, columns)]
    if min(height.shape) < _FEWEST_CELLS or np.isfinite(height).mean() < _LEAST_SEA:
        return None
    part = replace(grid, south=grid.lat[rows[0]], west=grid.lon[columns[0]], rows=len(rows), columns=len(columns))
    left, top = grid.to_chart(part.corner)
    boxes = boxes.copy()
    boxes[:, 0] = (boxes[:, 0] - left + 30) % 360 - 30
    return SeaMap(height, part), boxes_within(boxes, 0, top, *part.span)


def as_dataset(sea: SeaMap) -> xr.Dataset:
    axes = {"latitude": (sea.grid.lat, "degrees_north"), "longitude": (sea.grid.lon, "degrees_east")}
    coordinates = {name: (name, values, {"units": units}) for name, (values, units) in axes.items()}
    return xr.Dataset({"sla": (list(axes), sea.height_m, {"units": "m"})}, coordinates)


def netcdf_bytes(data: xr.Dataset) -> bytes:
    return bytes(data.to_netcdf(format="NETCDF3_CLASSIC", engine="scipy"))  # The same bytes each time.


def add_sample(out: Path, name: str, group: str, split: str, data: xr.Dataset, boxes: np.ndarray) -> Sample:
    sample = Sample(name, group, split, f"maps/{name}.nc", f"boxes/{name}.csv")
    write_bytes(out / sample.image, netcdf_bytes(data))
    write_boxes(out / sample.label, boxes)
    return sample
