"""Boxes for the images in a user's folder, from Labelme, YOLO or COCO files."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from skysea.errors import InputError
from skysea.files import files_under, read_json, read_lines
from skysea.vision.corners import around
from skysea.vision.faults import Faults
from skysea.vision.labels import chosen_labels, read_shapes
from skysea.vision.pairing import is_labelme, pair_up

Named = list[tuple[str, np.ndarray]]
Size = tuple[int, int]
_NOT_LABELS = {"classes.txt", "labels.txt", "train.txt", "val.txt", "valid.txt", "test.txt", "notes.json"}


def read_box_labels(
    folder: Path, images: list[Path], size_of: Callable[[Path], Size], wanted: list[str] | None, faults: Faults
) -> dict[Path, np.ndarray]:
    """The corners of each labelled image's boxes, in its own pixels. `size_of` gives columns and rows."""
    entries, single = list[tuple[Path, Path, Size, Named]](), []
    for file in files_under(folder):
        name = file.name.lower()
        if name.endswith((".json", ".txt")) and name not in _NOT_LABELS and not name.startswith(("readme", "licen")):
            with faults.about(file):
                if is_labelme(file) and isinstance(document := read_json(file), dict) and "images" in document:
                    entries += [(file, *entry) for entry in _coco(file, document, images, faults)]
                else:
                    single.append(file)
    for image, file in pair_up(folder, images, single, faults).items():
        with faults.about(file):
            entries.append((file, image, *(_labelme(file) if is_labelme(file) else _yolo(file, size_of(image)))))
    found: dict[Path, Named] = {}
    for file, image, size, boxes in entries:
        with faults.about(image):
            faults.check_size(image, size_of(image)[::-1], file, size[::-1])
        if found.setdefault(image, boxes) is not boxes:
            faults.append(f"{image} is labelled twice, once in {file}; keep one")
    if not found and not faults:
        raise InputError(f"{folder} holds no Labelme, YOLO or COCO labels")
    kept: set[str] = set()
    with faults.about(folder):
        kept = chosen_labels({label for boxes in found.values() for label, _ in boxes}, wanted)
    return {
        image: np.reshape([box for label, box in boxes if label in kept], (-1, 4)) for image, boxes in found.items()
    }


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


def _coco(file: Path, document: Any, images: list[Path], faults: Faults) -> list[tuple[Path, Size, Named]]:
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
            if len(found := exact or by_name[named.name]) == 1:
                entries.append((found[0], (int(entry["width"]), int(entry["height"])), boxes[entry["id"]]))
            else:
                faults.append(f"{file}: {named} " + (f"fits both {found[0]} and {found[1]}" if found else "is missing"))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not a COCO file: {error!r}") from error
    return entries
