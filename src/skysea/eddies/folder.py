"""A user's own maps: with Labelme files, or with none, to be labelled by the contour detector."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from pydantic import PositiveFloat, PositiveInt
from tqdm import tqdm

from skysea.eddies.classical import ClosedContours
from skysea.eddies.conversion import boxes_of, eddies_of
from skysea.eddies.labelling import maps_in
from skysea.eddies.reading import NETCDF_SUFFIXES, Reading
from skysea.eddies.regions import Region, add_sample, as_dataset, cut_region
from skysea.eddies.scene import CLASSES
from skysea.eddies.seamap import Grid, SeaMap
from skysea.errors import InputError
from skysea.files import files_under, write_json
from skysea.vision.boxes import box_of_outline
from skysea.vision.faults import Faults
from skysea.vision.labels import read_shapes
from skysea.vision.pairing import is_labelme, pair_up
from skysea.vision.samples import Sample
from skysea.vision.splits import split_groups

_BOX_TO_ELLIPSE = np.sqrt(3) / 2  # A rectangle's moment ellipse is wider than the rectangle.


def read_folder(
    out: Path,
    /,
    folder: str,
    block_deg: PositiveFloat,
    every: PositiveInt,
    variable: str | None,
    units: str | None,
    high_pass_km: float | None,
) -> list[Sample]:
    """Eddies outlive many maps, so the groups are fixed blocks of the globe, not times."""
    root, faults, parts = Path(folder), Faults(), []
    for path, label in tqdm(_pairs(root, faults).items(), "ingest", leave=False, disable=None):
        with faults.about(label or path):
            for index, sea in maps_in(path, Reading(variable, units, high_pass_km), every, single=bool(label)):
                boxes = _labelled_boxes(label, sea) if label else boxes_of(ClosedContours().find(sea), sea.grid)
                stem = f"{path.relative_to(root).with_suffix('').as_posix()}_{index}"
                for region in _blocks(sea.grid, block_deg):
                    if part := cut_region(sea, boxes, region):
                        name = f"{stem}_{region.name.replace(' ', '')}"
                        parts.append(add_sample(out, name, region.name, "", as_dataset(part[0]), part[1]))
    faults.report(root)
    if len({part.group for part in parts}) < 3:
        raise InputError(f"the maps cover fewer than 3 blocks of {block_deg:g} degrees; lower ingest.block_deg")
    splits = split_groups(part.group for part in parts)
    whose = "the user's own labels" if label else "an algorithm's labels (skysea's contour detector)"
    write_json(out / "source.json", {"measured_on": f"the user's own maps with {whose}"})
    return [Sample(**vars(part) | {"split": splits[part.group]}) for part in parts]


def _pairs(root: Path, faults: Faults) -> dict[Path, Path | None]:
    files = files_under(root)
    maps, labels = [path for path in files if path.suffix.lower() in NETCDF_SUFFIXES], list(filter(is_labelme, files))
    if not maps:
        raise InputError(f"{root} holds no NetCDF files")
    pairs = pair_up(root, maps, labels, faults, may_embed=False)
    faults += [f"{path} has no Labelme file; label all maps, or none" for path in maps if labels and path not in pairs]
    return {path: pairs.get(path) for path in maps if path in pairs or not labels}


def _labelled_boxes(path: Path, sea: SeaMap) -> np.ndarray:
    """The picture shows the whole map, with north up, at any scale."""
    (rows, columns), shapes = read_shapes(path)
    scales = sea.grid.span / (columns, rows)
    if abs(scales[0] / scales[1] - 1) > 0.02:
        raise InputError(f"{path} labels a picture of another shape than its map; make one with `skysea draw eddies`")
    boxes = np.zeros((len(shapes), 7))
    for box, shape in zip(boxes, shapes, strict=True):
        if not shape.is_closed or cv2.contourArea(shape.points.astype(np.float32)) == 0:
            raise InputError(f"{path}: a shape labelled {shape.label!r} encloses nothing")
        box[:5] = box_of_outline(shape.points * scales)
        box[2:4] *= _BOX_TO_ELLIPSE if shape.is_box else 1
    # For labels that name no polarity, the map knows a high from a low.
    as_low, as_high = (eddies_of(boxes + np.eye(7)[5] * high, sea, 1).amplitude_m for high in (0, 1))
    for box, shape, is_high in zip(boxes, shapes, as_high > as_low, strict=True):
        name = shape.label.strip().lower()
        box[5] = CLASSES.index(name) if name in CLASSES else is_high
    return boxes[:, :6]


def _blocks(grid: Grid, side: float) -> Iterator[Region]:
    side = 360 / max(2, round(360 / side))
    for row, column in product(np.unique(grid.lat // side), np.unique(grid.lon % 360 // side)):
        west, south = column * side, row * side
        yield Region(f"{west:g}E {abs(south):g}{'S' if south < 0 else 'N'}", west, west + side, south, south + side)
