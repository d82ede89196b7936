"""Charts to label in Labelme: blank, or with the detector's drafts."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from skysea.catalogue.drafts import Draft, check_empty, shape
from skysea.catalogue.inputs import list_inputs
from skysea.eddies.eddies import Eddies
from skysea.eddies.reading import NETCDF_SUFFIXES, Reading, open_sea_level
from skysea.eddies.regions import as_dataset, netcdf_bytes
from skysea.eddies.render import Chart
from skysea.eddies.scene import CLASSES, write_chart
from skysea.eddies.seamap import SeaMap
from skysea.errors import InputError
from skysea.files import write_bytes
from skysea.vision.images import encoded


def draft(sea: SeaMap, eddies: Eddies) -> Draft:
    """The chart, and beside it the map itself, which is what training reads."""
    chart = Chart()
    image, shapes = chart(sea), []
    for outline, is_high, score in zip(eddies.outlines, eddies.anticyclonic.tolist(), eddies.score, strict=True):
        points = (sea.grid.to_chart(outline) * chart.pixels_per_degree).astype(np.float32)
        shapes.append(shape(CLASSES[is_high], "polygon", cv2.approxPolyDP(points, 0.2, True)[:, 0], score))
    return Draft(encoded(image[..., ::-1], ".png"), image.shape[:2], shapes, {".nc": netcdf_bytes(as_dataset(sea))})


def draw_maps(inputs: list[str], out: Path, reading: Reading) -> int:
    """Save each map as a NetCDF file of its own, beside a chart to label. Returns their number."""
    sources, count = list_inputs(inputs, NETCDF_SUFFIXES), 0
    check_empty(out)
    for number, source in enumerate(sources):
        for index, sea in maps_in(Path(source), reading):
            name = f"{number:04}_{Path(source).stem}_{index:04}"
            write_chart(out / f"{name}.png", Chart()(sea))
            write_bytes(out / f"{name}.nc", netcdf_bytes(as_dataset(sea)))
            count += 1
    return count


def maps_in(path: Path, reading: Reading, every: int = 1, single: bool = False) -> Iterator[tuple[int, SeaMap]]:
    try:
        with open_sea_level(path, reading) as maps:
            if single and len(maps.times) > 1:
                raise InputError("one Labelme file cannot label several maps; part them with `skysea draw eddies`")
            for index in range(0, len(maps.times), every):
                yield index, maps.load(index)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
