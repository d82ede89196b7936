"""Boxes for the images in a user's folder, from Labelme, YOLO or COCO files."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from skysea.errors import InputError
from skysea.files import files_under, read_json, read_lines
from skysea.vision.corners import around
from skysea.vision.labels import chosen_labels, read_shapes
from skysea.vision.pairing import pairing_key

Named = list[tuple[str, np.ndarray]]
Size = tuple[int, int]
_NOT_LABELS = {"classes.txt", "labels.txt", "train.txt", "val.txt", "valid.txt", "test.txt", "notes.json"}


def read_box_labels(
    folder: Path, images: list[Path], size_of: Callable[[Path], Size], wanted: list[str] | None
) -> dict[Path, np.ndarray]:
    """The corners of each labelled image's boxes, in its own pixels. `size_of` gives columns and rows."""
    by_key: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for image in images:
        by_key[pairing_key(image.relative_to(folder))].append(image)
    found: dict[Path, Named] = {}
    for file in files_under(folder):
        name = file.name.lower()
        if not name.endswith((".json", ".txt")) or name in _NOT_LABELS or name.startswith(("readme", "licen")):
            continue
        if name.endswith(".json") and "images" in (document := read_json(file) or {}):
            entries = _coco(file, document, images)
        else:
            image = _only(by_key.get(pairing_key(file.relative_to(folder)), []), file, "its image")
            entries = [(image, *(_labelme(file) if name.endswith(".json") else _yolo(file, size_of(image))))]
        for image, size, boxes in entries:
            if size != size_of(image):
                raise InputError(f"{image} has {size_of(image)} pixels, but {file} says {size}")
            if found.setdefault(image, boxes) is not boxes:
                raise InputError(f"{image} is labelled twice, once in {file}; keep one")
    if not found:
        raise InputError(f"{folder} holds no Labelme, YOLO or COCO labels")
    kept = chosen_labels({label for boxes in found.values() for label, _ in boxes}, wanted)
    return {
        image: np.reshape([box for label, box in boxes if label in kept], (-1, 4)) for image, boxes in found.items()
    }


def _only(images: list[Path], file: Path, what: str) -> Path:
    if len(images) != 1:
        raise InputError(
            f"{file}: {what} is missing" if not images else f"{file} fits both {images[0]} and {images[1]}"
        )
    return images[0]


def _labelme(file: Path) -> tuple[Size, Named]:
    (rows, columns), shapes = read_shapes(file)
    return (columns, rows), [(shape.label, around(shape.points)) for shape in shapes]


def _yolo(file: Path, size: Size) -> tuple[Size, Named]:
    boxes = []
    for number, cells in enumerate(map(str.split, read_lines(file)), 1):
        try:
            shares = np.array(cells[1:], float)
        except ValueError:
            shares = np.array([])
        if cells and (len(shares) != 4 or not ((shares >= 0) & (shares <= 1.01)).all()):
            raise InputError(f"{file}, line {number}: write a class, then x, y, width and height from 0 to 1")
        if cells:
            boxes.append(
                (cells[0], np.tile(size, 2) * (np.tile(shares[:2], 2) + np.outer((-1, 1), shares[2:] / 2).ravel()))
            )
    return size, boxes


def _coco(file: Path, document: Any, images: list[Path]) -> list[tuple[Path, Size, Named]]:
    by_name: dict[str, list[Path]] = defaultdict(list)
    for image in images:
        by_name[image.name].append(image)
    try:
        names = {category["id"]: str(category["name"]) for category in document["categories"]}
        boxes: dict[Any, Named] = {entry["id"]: [] for entry in document["images"]}
        for entry in document["annotations"]:
            left, top, width, height = map(float, entry["bbox"])
            boxes[entry["image_id"]].append(
                (names[entry["category_id"]], np.array([left, top, left + width, top + height]))
            )
        entries = []
        for entry in document["images"]:
            named = PureWindowsPath(entry["file_name"])  # Takes either kind of slash.
            exact = [image for image in by_name[named.name] if image == file.parent.joinpath(*named.parts)]
            image = _only(exact or by_name[named.name], file, named.name)
            entries.append((image, (int(entry["width"]), int(entry["height"])), boxes[entry["id"]]))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not a COCO file: {error!r}") from error
    return entries
