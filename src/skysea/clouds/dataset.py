"""The `preprocess` stage for clouds.

A sample's name is `<capture>/<file>`, and its label is its class. Once prepared, its image is a row of images.npy.
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from skysea.clouds.photos import read_photo
from skysea.files import write_json
from skysea.vision.samples import Sample, folds, read_index, write_index

ImageSize = Annotated[int, Field(ge=16, le=512, multiple_of=16)]


def prepare(raw: Path, out: Path, /, size: ImageSize) -> list[Sample]:
    samples = read_index(raw)
    images = np.stack([read_photo(raw / sample.image, size) for sample in samples])
    rows = {sample.name: str(row) for row, sample in enumerate(samples)}
    for fold in folds(raw):
        write_json(
            out / fold / "dataset.json", {"network": {"classes": sorted({s.label for s in samples}), "size": size}}
        )
        write_index(out / fold, [replace(sample, image=rows[sample.name]) for sample in read_index(raw / fold)])
        np.save(out / fold / "images.npy", images)
    return read_index(out)
