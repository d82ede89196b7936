"""Labelled fronts: polygons, as the paper has them."""

from pathlib import Path

import cv2
import numpy as np
import shapely

from skysea.files import read_json, write_json
from skysea.vision.corners import around_masks
from skysea.vision.images import read_picture
from skysea.vision.samples import Sample, read_index

HALF_WIDTH_KM = 2.5
_SUBPIXEL_BITS = 4

Outlined = tuple[np.ndarray, list[np.ndarray]]
"""A map and its fronts' outlines, as (x, y) from its top left corner."""


def outline_of(line: np.ndarray, half_width: float = HALF_WIDTH_KM) -> np.ndarray:
    band = shapely.LineString(line).buffer(half_width, quad_segs=1).simplify(half_width / 10)
    return np.array(band.exterior.coords)[:-1]


def masks_of(outlines: list[np.ndarray], size: int) -> np.ndarray:
    masks = np.zeros((len(outlines), size, size), np.uint8)
    for mask, outline in zip(masks, outlines, strict=True):
        cv2.fillPoly(mask, [np.rint((outline - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)], 1, shift=_SUBPIXEL_BITS)
    return masks


def boxes_of(outlines: list[np.ndarray], size: int) -> np.ndarray:
    masks = masks_of(outlines, size)
    return around_masks(masks[masks.any(axis=(1, 2))]).astype(float)


def write_outlines(path: Path, outlines: list[np.ndarray]) -> None:
    write_json(path, [" ".join(f"{value:.2f}" for value in outline.ravel()) for outline in outlines])


def read_outlines(path: Path) -> list[np.ndarray]:
    return [np.array(text.split(), float).reshape(-1, 2) for text in read_json(path)]


def read_outlined(folder: Path, sample: Sample) -> Outlined:
    return read_picture(folder / sample.image), read_outlines(folder / sample.label)


def read_split(folder: Path, split: str) -> list[Outlined]:
    return [read_outlined(folder, sample) for sample in read_index(folder, split)]
