"""Overlapping tiles of a large image, with their boxes."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from skysea.vision.boxes import suppress


def origins(length: int, side: int, overlap: int) -> list[int]:
    """Where tiles start along an axis. The last is moved back to end at the edge."""
    last = max(length - side, 0)
    return [*range(0, last, side - overlap), last]


def cut(image: np.ndarray, boxes: np.ndarray, left: int, top: int, side: int) -> tuple[np.ndarray, np.ndarray]:
    """A square of the image, black where the image ends, and the whole boxes that may reach into it."""
    part = image[top : top + side, left : left + side]
    tile = np.zeros((side, side, *image.shape[2:]), image.dtype)
    tile[: part.shape[0], : part.shape[1]] = part
    return tile, boxes_within(boxes, left, top, side, side)


def boxes_within(boxes: np.ndarray, left: float, top: float, width: float, height: float) -> np.ndarray:
    """The boxes that may reach into a window, moved to its coordinates."""
    moved = boxes.copy()
    moved[:, :2] -= (left, top)
    reach = boxes[:, 2:4].max(axis=1, keepdims=True) / 2
    return moved[((moved[:, :2] > -reach) & (moved[:, :2] < reach + np.array([width, height]))).all(axis=1)]


def tiles(image: np.ndarray, boxes: np.ndarray, side: int, overlap: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for top, left in product(*(origins(length, side, overlap) for length in image.shape[:2])):
        yield cut(image, boxes, left, top, side)


def detect_in_tiles(
    image: np.ndarray, detect: Callable[[np.ndarray], np.ndarray], side: int, overlap: int, nms_iou: float
) -> np.ndarray:
    """Each tile answers for the centres nearer its middle than any other's, where it sees objects whole."""
    found = [np.empty((0, 7))]
    for (top, *rows), (left, *columns) in product(*(_shares(length, side, overlap) for length in image.shape[:2])):
        tile = cut(image, found[0], int(left), int(top), side)[0]
        if not tile.any():
            continue
        boxes = detect(tile)
        boxes[:, :2] += (left, top)
        low, high = np.array([columns, rows]).T
        found.append(boxes[((boxes[:, :2] >= low) & (boxes[:, :2] < high)).all(axis=1)])
    return suppress(np.vstack(found), nms_iou)


def _shares(length: int, side: int, overlap: int) -> list[tuple[float, float, float]]:
    starts = np.array(origins(length, side, overlap))
    seams = (starts[:-1] + side + starts[1:]) / 2
    # Shares overlap a little, or two estimates that straddle a seam could both be dropped.
    slack = overlap / 8
    return list(zip(starts, [0, *(seams - slack)], [*(seams + slack), length], strict=True))
