"""Grey 8-bit images with upright boxes: how the pipeline stores them, and what detectors make of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skysea.files import read_csv, whole_file, write_csv
from skysea.vision.images import read_picture
from skysea.vision.samples import Sample, read_index

Boxed = tuple[np.ndarray, np.ndarray]
_COLUMNS = ("left", "top", "right", "bottom", "snr")


@dataclass(frozen=True)
class Found:
    boxes: np.ndarray
    """Corners and score, down to scores that matter only to average precision."""
    threshold: float
    """The score that gave the best F1 in validation."""


def within(boxes: np.ndarray, size: int) -> np.ndarray:
    """Boxes cut to a square image, without those that have mostly left it."""
    cut = np.clip(boxes[:, :4], 0, size)
    areas = [(box[:, 2:4] - box[:, :2]).prod(axis=1) for box in (cut, boxes)]
    return cut[areas[0] > areas[1] / 4]


def read_corners(path: Path) -> np.ndarray:
    """True boxes, each with its signal-to-noise ratio, or NaN."""
    return np.array([[row[name] or "nan" for name in _COLUMNS] for row in read_csv(path)], float).reshape(-1, 5)


def write_corners(path: Path, boxes: np.ndarray) -> None:
    write_csv(path, _COLUMNS, (dict(zip(_COLUMNS, box, strict=False)) for box in boxes.round(5).tolist()))


def read_boxed(folder: Path, sample: Sample) -> Boxed:
    return read_picture(folder / sample.image), read_corners(folder / sample.label)


def read_split(folder: Path, split: str) -> list[Boxed]:
    return [read_boxed(folder, sample) for sample in read_index(folder, split)]


def write_stack(folder: Path, samples: Iterable[Boxed], count: int, size: int) -> None:
    """Thousands of added samples go into two files, which DVC checks at once."""
    numbered, header = [], {"descr": "|u1", "fortran_order": False, "shape": (count, size, size)}
    # Not through a memory map, which on a full disk ends the process without a word.
    with whole_file(folder / "images.npy") as partial, partial.open("wb") as images:
        np.lib.format.write_array_header_1_0(images, header)
        for index, (image, boxes) in enumerate(samples):
            images.write(image.astype(np.uint8).tobytes())
            numbered.append(np.column_stack([np.full(len(boxes), index), boxes[:, :4]]))
    np.save(folder / "boxes.npy", np.vstack(numbered))


def read_stack(folder: Path) -> list[Boxed]:
    images, numbered = np.load(folder / "images.npy", "r"), np.load(folder / "boxes.npy")
    return list(
        zip(images, np.split(numbered[:, 1:], np.searchsorted(numbered[:, 0], range(1, len(images)))), strict=True)
    )
