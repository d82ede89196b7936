"""The `preprocess` stage for fronts."""

import shutil
from dataclasses import replace
from pathlib import Path

from pydantic import PositiveFloat
from tqdm import tqdm

from skysea.files import read_json
from skysea.fronts import kabx
from skysea.fronts.grid import Grid, MapSize
from skysea.fronts.outlines import masks_of, read_outlines, write_outlines
from skysea.fronts.reading import read_sweep
from skysea.vision.images import read_picture, write_picture
from skysea.vision.samples import Sample, read_index

_FEWEST_PIXELS = 4


def prepare(raw: Path, out: Path, /, size: MapSize, pixel_km: PositiveFloat) -> list[Sample]:
    """A scan, or a grey PNG map that is centred on the radar, to the model's map. Outlines come in km."""
    grid, samples = Grid(size, pixel_km), []
    for sample in tqdm(read_index(raw), "preprocess", leave=False, disable=None):
        source = raw / sample.image
        if source.suffix == ".png":
            grey = read_picture(source)
            is_event = sample.split == kabx.SPLIT
            step_km = kabx.GRID.pixel_km if is_event else read_json(source.with_suffix(".json"))["pixel_km"]
            image = grid.from_raster(grey, step_km, (grey.shape[1] / 2, grey.shape[0] / 2))[0]
        else:
            image = grid.from_sweep(read_sweep(source))[0]
        outlines = [grid.to_pixels(outline) for outline in read_outlines(raw / sample.label)]
        samples.append(replace(sample, image=f"maps/{sample.name}.png"))
        write_picture(out / samples[-1].image, image)
        write_outlines(out / sample.label, [one for one in outlines if masks_of([one], size).sum() >= _FEWEST_PIXELS])
        if sample.split == kabx.SPLIT:
            shutil.copyfile(kabx.labels_file(raw, sample), kabx.labels_file(out, sample))
    return samples
