"""The paper's multi-scale rotated anchors, and which of them answer for which box."""

from dataclasses import dataclass
from itertools import product

import numba
import numpy as np

from skysea.vision.boxes import SQUARE, convex_iou, polygons, scratch, turned_into

STRIDES = np.array([8, 16, 32, 64, 128])
POSITIVE_IOU, NEGATIVE_IOU = 0.5, 0.4
_TIE = 1e-9
_LARGEST_LOG_SCALE = 4.0


@dataclass(frozen=True)
class Anchors:
    """Anchors are numbered by level, row, column and then shape."""

    bases: list[float]
    scales: list[float]
    ratios: list[float]
    angles: list[float]

    @property
    def per_cell(self) -> int:
        return len(self.scales) * len(self.ratios) * len(self.angles)

    def count(self, side: int) -> int:
        return int((cells_across(side) ** 2).sum()) * self.per_cell

    def shapes(self) -> np.ndarray:
        """Boxes at the origin: (levels, per cell, 5)."""
        scale, ratio, angle = np.array(list(product(self.scales, self.ratios, self.angles)), float).T
        side = np.array(self.bases)[:, None] * scale
        return np.stack(np.broadcast_arrays(0.0, 0.0, side / np.sqrt(ratio), side * np.sqrt(ratio), angle), axis=-1)

    def boxes(self, numbers: np.ndarray, side: int) -> np.ndarray:
        """The numbered anchors of a square image."""
        cells = cells_across(side)
        firsts = np.cumsum([0, *cells**2])
        cell, shape = np.divmod(numbers, self.per_cell)
        level = np.searchsorted(firsts, cell, side="right") - 1
        row, column = np.divmod(cell - firsts[level], cells[level])
        boxes = self.shapes()[level, shape]
        boxes[:, :2] = (np.column_stack([column, row]) + 0.5) * STRIDES[level, None]
        return boxes

    def assign(self, truth: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The positive anchors, each one's box, and the anchors that are neither positive nor negative.

        As in RetinaNet, each box also gets its best anchors, however poor, if it is centred in the image.
        """
        shapes, truth = self.shapes(), np.ascontiguousarray(truth[:, :5], float)
        corners = polygons(shapes.reshape(-1, 5)).reshape(*shapes.shape[:2], *SQUARE.shape)
        ious, owners, forced = _best_boxes(truth, polygons(truth), shapes, corners, cells_across(side), side)
        near = np.flatnonzero(owners >= 0)
        is_positive = (ious[near] >= POSITIVE_IOU) | forced[near]
        return near[is_positive], owners[near[is_positive]], near[~is_positive & (ious[near] >= NEGATIVE_IOU)]


def cells_across(side: int) -> np.ndarray:
    return -(-side // STRIDES)


def encode(boxes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The offsets that the network regresses. A box is first written with the angle nearest its anchor's."""
    boxes = turned_into(boxes[:, :5], anchors[:, 4] - 45)
    shift = (boxes[:, :2] - anchors[:, :2]) / np.sqrt(anchors[:, 2:3] * anchors[:, 3:4])
    return np.column_stack([shift, np.log(boxes[:, 2:4] / anchors[:, 2:4]), np.radians(boxes[:, 4] - anchors[:, 4])])


def decode(offsets: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """With four offsets, as from the horizontal model, boxes keep their anchors' angles."""
    centres = anchors[:, :2] + offsets[:, :2] * np.sqrt(anchors[:, 2:3] * anchors[:, 3:4])
    sides = anchors[:, 2:4] * np.exp(np.minimum(offsets[:, 2:4], _LARGEST_LOG_SCALE))
    return turned_into(np.column_stack([centres, sides, anchors[:, 4] + np.degrees(offsets[:, 4:].sum(axis=1))]))


@numba.njit(cache=True)
def _best_boxes(
    truth: np.ndarray, outlines: np.ndarray, shapes: np.ndarray, corners: np.ndarray, cells: np.ndarray, side: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    total = (cells**2).sum() * shapes.shape[1]
    ious, owners, forced = np.zeros(total), np.full(total, -1, np.int32), np.zeros(total, np.bool_)
    in_image = (truth[:, 0] >= 0) & (truth[:, 0] < side) & (truth[:, 1] >= 0) & (truth[:, 1] < side)
    floor = NEGATIVE_IOU
    for index in range(len(truth)):
        least = NEGATIVE_IOU
        numbers, overlaps = _overlaps(truth[index], outlines[index], shapes, corners, cells, least)
        while in_image[index] and not numbers and least > 1e-4:
            least /= 2
            numbers, overlaps = _overlaps(truth[index], outlines[index], shapes, corners, cells, least)
        floor, best = min(floor, least), max(overlaps) if numbers else 0.0
        for k, number in enumerate(numbers):
            forced[number] |= in_image[index] and overlaps[k] >= best - _TIE
            if overlaps[k] > ious[number]:
                ious[number], owners[number] = overlaps[k], index
    # A poor best anchor goes to whichever box overlaps it most, which the search above may have passed over.
    for index in range(len(truth) if floor < NEGATIVE_IOU else 0):
        numbers, overlaps = _overlaps(truth[index], outlines[index], shapes, corners, cells, floor)
        for k, number in enumerate(numbers):
            if overlaps[k] > ious[number]:
                ious[number], owners[number] = overlaps[k], index
    return ious, owners, forced


@numba.njit(cache=True)
def _overlaps(
    box: np.ndarray, outline: np.ndarray, shapes: np.ndarray, corners: np.ndarray, cells: np.ndarray, least: float
) -> tuple[list[int], list[float]]:
    """The anchors whose IoU with a box is `least` or more. Cheap upper bounds spare nearly all the clipping."""
    numbers, overlaps = [], []
    moved, kept, clipped = np.empty((4, 2)), scratch(4), scratch(4)
    x, y, width, height, angle = box
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    first = 0
    for level, stride in enumerate(STRIDES):
        for shape in range(shapes.shape[1]):
            other_width, other_height = shapes[level, shape, 2], shapes[level, shape, 3]
            needed = least * (width * height + other_width * other_height) / (1 + least)
            if min(width * height, other_width * other_height) < needed:
                continue
            # The anchor's extent along the box's own axes.
            turn = np.radians(shapes[level, shape, 4] - angle)
            along = other_width * abs(np.cos(turn)) + other_height * abs(np.sin(turn))
            across = other_width * abs(np.sin(turn)) + other_height * abs(np.cos(turn))
            most_along, most_across = min(width, along), min(height, across)
            if most_along * most_across < needed:
                continue
            reach = np.hypot((width + along) / 2 - needed / most_across, (height + across) / 2 - needed / most_along)
            for row in range(max(0, int((y - reach) / stride)), min(cells[level], int((y + reach) / stride) + 1)):
                for column in range(
                    max(0, int((x - reach) / stride)), min(cells[level], int((x + reach) / stride) + 1)
                ):
                    dx, dy = (column + 0.5) * stride - x, (row + 0.5) * stride - y
                    shared_along = min(most_along, (width + along) / 2 - abs(dx * cos + dy * sin))
                    shared_across = min(most_across, (height + across) / 2 - abs(dy * cos - dx * sin))
                    if shared_along <= 0 or shared_along * shared_across < needed:
                        continue
                    for k in range(4):
                        moved[k, 0], moved[k, 1] = (
                            corners[level, shape, k, 0] + x + dx,
                            corners[level, shape, k, 1] + y + dy,
                        )
                    iou = convex_iou(moved, outline, kept, clipped)
                    if iou >= least:
                        numbers.append((first + row * cells[level] + column) * shapes.shape[1] + shape)
                        overlaps.append(iou)
        first += cells[level] ** 2
    return numbers, overlaps
