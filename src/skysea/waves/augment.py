"""The `augment` stages for waves: many times the training split, by one method, with a gallery and FID."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, PositiveInt
from tqdm import trange

from skysea.vision.box_evaluator import draw_boxes
from skysea.vision.boxed import read_split, read_stack, write_stack
from skysea.vision.images import write_picture
from skysea.vision.likeness import inception_features, likeness
from skysea.vision.samples import read_index
from skysea.waves.alterations import Draw

_GALLERY_IMAGES = 6


def add_samples(
    prepared: Path,
    out: Path,
    checkpoint: Path,
    /,
    method: Callable[[Path, Path], Draw],
    multiple: PositiveInt,
    fid_network: str | None = None,
    fid_images: Annotated[int, Field(ge=8)] = 530,
) -> dict[str, tuple[float, float]]:
    """Pasting and both GANs draw the same random numbers, so their images can be compared one by one."""
    features = fid_network and inception_features(fid_network)  # Before any training, in case it cannot be had.
    samples, rng = read_split(prepared, "train"), np.random.default_rng(0)
    draw, count = method(prepared, checkpoint), multiple * len(samples)
    write_stack(
        out, (draw(rng) for _ in trange(count, desc="draw", leave=False, disable=None)), count, len(samples[0][0])
    )
    made = read_stack(out)
    write_picture(out / "gallery.jpg", np.hstack([_marked(*sample) for sample in made[:_GALLERY_IMAGES]]))
    if not features:
        return {}
    chosen = np.unique(np.linspace(0, len(samples) - 1, fid_images).astype(int))
    groups = np.array([sample.group for sample in read_index(prepared, "train")])[chosen].tolist()
    real, added = [samples[index][0] for index in chosen], [image for image, _ in made[: len(chosen)]]
    return likeness(features(real), groups, features(added))


def _marked(image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    picture = cv2.cvtColor(np.array(image), cv2.COLOR_GRAY2BGR)
    draw_boxes(picture, boxes, (0, 230, 255))
    return np.pad(picture, ((1, 1), (1, 1), (0, 0)))
