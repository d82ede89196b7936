"""Binary masks from mask pictures and Labelme files."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from skimage.draw import disk, polygon2mask

from skysea.errors import InputError
from skysea.files import read_json
from skysea.vision.images import read_picture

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


def read_labelme(path: Path, names: list[str] | None = None) -> np.ndarray:
    """The union of the file's shapes, or of those whose label is in `names`."""
    document = read_json(path)
    try:
        mask = np.zeros((int(document["imageHeight"]), int(document["imageWidth"])), bool)
        for shape in document["shapes"]:
            if names is None or shape["label"] in names:
                mask |= _rasterise(shape, mask.shape)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a Labelme file: {error!r}") from error
    return mask


def labelme_names(path: Path) -> set[str]:
    return {shape["label"] for shape in read_json(path)["shapes"]}


def _rasterise(shape: dict[str, Any], size: tuple[int, ...]) -> np.ndarray:
    # Labelme measures from the corner of the first pixel; arrays from its centre.
    points = np.array(shape["points"], float)[:, ::-1] - 0.5
    mask = np.zeros(size, np.uint8)
    match shape.get("shape_type") or "polygon":
        case "polygon":
            return polygon2mask(size, points)
        case "rectangle":
            (top, left), (bottom, right) = points.min(axis=0), points.max(axis=0)
            return polygon2mask(size, [(top, left), (top, right), (bottom, right), (bottom, left)])
        case "circle":
            mask[disk(points[0], np.linalg.norm(points[1] - points[0]), shape=size)] = 1
        case "line" | "linestrip":
            width = max(1, round(LINE_WIDTH_SHARE * min(size)) - 1)
            cv2.polylines(mask, [np.rint(points[:, ::-1]).astype(np.int32)], False, 1, width)
        case other:
            raise InputError(f"cannot use a {other!r} shape; draw polygons, rectangles, circles or lines")
    return mask > 0
