"""Labels from mask pictures and Labelme files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from skimage.draw import polygon2mask

from skysea.errors import InputError
from skysea.files import read_json
from skysea.vision.boxes import circle
from skysea.vision.images import check_size, read_picture

LINE_WIDTH_SHARE = 3 / 512


def read_mask(path: Path) -> np.ndarray:
    """Any colour on black. Pixels over half the brightest count, which suits 0/1 and anti-aliased masks."""
    try:
        pixels = read_picture(path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    except (OSError, InputError) as error:
        raise InputError(f"{path} is not a readable mask: {error}") from error
    if pixels.ndim == 3:
        pixels = pixels.max(axis=2)
    top = pixels.max()
    # Unlike soft edges, numbered objects are not touched by anything brighter than half the top.
    mask = pixels > top / 2
    strays = (pixels > 0) & (cv2.dilate(mask.astype(np.uint8), np.ones((7, 7), np.uint8)) == 0)
    if top < 128 and strays.any():
        mask = pixels > 0
    if mask.mean() > 0.5:
        raise InputError(f"{path} is mostly bright; a mask shows objects bright on black")
    return mask


@dataclass(frozen=True)
class Shape:
    label: str
    points: np.ndarray
    """(x, y) from the corner of the first pixel."""
    is_closed: bool
    is_box: bool = False


def read_shapes(path: Path) -> tuple[tuple[int, int], list[Shape]]:
    """A Labelme file's (rows, columns) and its shapes, as outlines and lines."""
    document = read_json(path)
    try:
        check_size(size := (int(document["imageHeight"]), int(document["imageWidth"])))
        if min(size) < 1:
            raise InputError("its picture has no size")
        return size, list(map(_shape, document["shapes"]))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a Labelme file: {error!r}") from error


def read_labelme(path: Path, names: list[str] | None = None) -> np.ndarray:
    """The union of the file's shapes, or of those whose label is in `names`."""
    size, shapes = read_shapes(path)
    mask = np.zeros(size, np.uint8)
    for shape in (shape for shape in shapes if names is None or shape.label in names):
        centres = shape.points - 0.5
        if shape.is_closed:
            mask |= polygon2mask(size, centres[:, ::-1])
        else:
            width = max(1, round(LINE_WIDTH_SHARE * min(size)) - 1)
            cv2.polylines(mask, [np.rint(centres).astype(np.int32)], False, 1, width)
    return mask > 0


def chosen_labels(found: set[str], wanted: list[str] | None) -> set[str]:
    """All the labels if they are one but for case, and otherwise those that the user has chosen."""
    listed = ", ".join(sorted(found))
    if wanted is None and len({name.strip().lower() for name in found}) > 1:
        raise InputError(f"the files use several labels ({listed}); list those to train on in ingest.labels")
    if wanted and found and not found.issuperset(wanted):
        raise InputError(f"ingest.labels lists {', '.join(wanted)}, but the files use {listed}")
    return found if wanted is None else set(wanted)


def _shape(entry: dict[str, Any]) -> Shape:
    label, points = str(entry["label"]), np.array(entry["points"], float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise InputError(f"a {label!r} shape has a point that is not a number")
    match entry.get("shape_type") or "polygon":
        case "rectangle":
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            return Shape(label, np.array([(left, top), (right, top), (right, bottom), (left, bottom)]), True, True)
        case "circle":
            return Shape(label, points[0] + 2 * np.linalg.norm(points[1] - points[0]) * circle(64), True)
        case "rotation" | "oriented_rectangle":
            return Shape(label, points, True, True)
        case "polygon" | "line" | "linestrip" as kind:
            return Shape(label, points, kind == "polygon")
        case other:
            raise InputError(f"cannot use a {other!r} shape; draw polygons, rectangles, circles or lines")
