"""The output of `ingest` for segmentation: each image's own bytes, and its labels as a binary mask."""

import shutil
from pathlib import Path

import numpy as np

from skysea.vision.images import stem, write_picture
from skysea.vision.samples import Sample


def add_sample(out: Path, name: str, group: str, split: str, image: Path, mask: np.ndarray) -> Sample:
    suffix = image.name.removeprefix(stem(image))
    sample = Sample(name, group, split, f"images/{name}{suffix}", f"masks/{name}.png")
    (out / sample.image).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(image, out / sample.image)
    write_picture(out / sample.label, mask * np.uint8(255))
    return sample
