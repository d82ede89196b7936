"""Colour images as square 8-bit RGB arrays, and sets of them with their classes."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from skysea.files import read_json, write_bytes
from skysea.vision.images import mark_of, marked_png, read_picture
from skysea.vision.samples import read_index

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
CONTACT_SHEET = "contact-sheet.jpg"
_MARK = "synthetic: made by skysea, not observed"


def read_photo(path: Path, size: int) -> np.ndarray:
    return squared(read_picture(path, cv2.IMREAD_COLOR_RGB), size)


def squared(pixels: np.ndarray, size: int) -> np.ndarray:
    """The middle square."""
    rows, columns = pixels.shape[:2]
    side = min(rows, columns)
    middle = pixels[(rows - side) // 2 : (rows + side) // 2, (columns - side) // 2 : (columns + side) // 2]
    return cv2.resize(middle, (size, size), interpolation=cv2.INTER_AREA if side >= size else cv2.INTER_CUBIC)


def write_photo(path: Path, pixels: np.ndarray, synthetic: bool = False) -> None:
    write_bytes(path, marked_png(pixels, _MARK if synthetic else ""))


def is_synthetic(path: Path) -> bool:
    return mark_of(path) == _MARK


@dataclass(frozen=True)
class Photos:
    images: np.ndarray
    labels: np.ndarray
    captures: list[str]
    """Images that are not independent of each other share one."""

    def balanced(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Images and labels, with the classes taking turns."""
        present = rng.permutation(np.unique(self.labels))
        labels = np.sort(np.resize(present, count))
        chosen = [
            rng.choice(np.flatnonzero(self.labels == label), np.sum(labels == label)) for label in np.sort(present)
        ]
        return self.images[np.concatenate(chosen)], labels


def read_classes(prepared: Path) -> list[str]:
    return read_json(prepared / "dataset.json")["network"]["classes"]


def read_photos(prepared: Path, split: str) -> Photos:
    classes, samples = read_classes(prepared), read_index(prepared, split)
    images = np.load(prepared / "images.npy", "r")[[int(sample.image) for sample in samples]]
    labels = np.array([classes.index(sample.label) for sample in samples])
    return Photos(images, labels, [sample.name.partition("/")[0] for sample in samples])


def contact_sheet(rows: list[tuple[str, np.ndarray]], tile_px: int = 96) -> np.ndarray:
    """A titled row for each set of images, in BGR."""
    longest = max(len(images) for _, images in rows)
    sheet = np.full((len(rows), tile_px + 22, max(longest * (tile_px + 2), 300), 3), 255, np.uint8)
    for strip, (title, images) in zip(sheet, rows, strict=True):
        cv2.putText(strip, title, (2, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0, 0, 0), 1, cv2.LINE_AA)
        for index, image in enumerate(images):
            strip[20:-2, (left := index * (tile_px + 2)) : left + tile_px] = squared(image, tile_px)[..., ::-1]
    return np.vstack(list(sheet))
