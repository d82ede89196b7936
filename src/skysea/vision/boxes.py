"""Rotated boxes.

A box is a row (x, y, width, height, angle), which may go on with (class, score). Pixel (0, 0) covers
0 to 1 in x and y, and y runs down. The angle, in degrees within [-90, 0), turns the width from the x
axis towards the y axis, so a negative one is counter-clockwise on screen. torchvision's has the other sign.
"""

import numba
import numpy as np

CLASS, SCORE = 5, 6
SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def circle(points: int) -> np.ndarray:
    """The unit shape that gives each box's inscribed ellipse."""
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)]) / 2


def turned_into(boxes: np.ndarray, lowest: float | np.ndarray = -90.0) -> np.ndarray:
    """The same rectangles, written with angles from `lowest` to 90 degrees more."""
    quarters = np.floor((boxes[:, 4] - lowest) / 90)
    result = boxes.copy()
    result[:, 4] -= 90 * quarters
    result[:, 2:4] = np.where(quarters[:, None] % 2 == 1, boxes[:, 3:1:-1], boxes[:, 2:4])
    return result


def polygons(boxes: np.ndarray, unit: np.ndarray = SQUARE) -> np.ndarray:
    """A unit shape, stretched, turned and moved onto each box: (boxes, points, 2)."""
    x, y, width, height, angle = boxes[:, :5].T[..., None]
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    along, across = width * unit[:, 0], height * unit[:, 1]
    return np.stack([x + along * cos - across * sin, y + along * sin + across * cos], axis=-1)


def upright(boxes: np.ndarray) -> np.ndarray:
    """The tightest unrotated boxes around the inscribed ellipses."""
    cos, sin = np.cos(np.radians(boxes[:, 4])), np.sin(np.radians(boxes[:, 4]))
    result = boxes.copy()
    result[:, 2] = np.hypot(boxes[:, 2] * sin, boxes[:, 3] * cos)
    result[:, 3] = np.hypot(boxes[:, 2] * cos, boxes[:, 3] * sin)
    result[:, 4] = -90
    return result


def box_of_cells(xy: np.ndarray) -> np.ndarray:
    """The box around the moment ellipse of unit cells centred on `xy`."""
    offsets = xy - xy.mean(axis=0)
    return _box_of_moments(xy.mean(axis=0), offsets.T @ offsets / len(xy) + np.eye(2) / 12)


def box_of_outline(xy: np.ndarray) -> np.ndarray:
    """The box around the moment ellipse of a polygon, summed over the triangles that its sides span."""
    origin = xy.mean(axis=0)
    a = xy - origin
    b = np.concatenate([a[1:], a[:1]])
    areas = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
    shares = areas / areas.sum()
    centre = shares @ (a + b) / 3
    second = sum(corner.T * shares @ corner for corner in (a, b, a + b)) / 12
    return _box_of_moments(origin + centre, second - np.outer(centre, centre))


def _box_of_moments(centre: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    (xx, xy), (_, yy) = covariance
    mean, half_difference = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    sides = 4 * np.sqrt([mean + half_difference, max(mean - half_difference, 0)])
    return turned_into(np.array([[*centre, *sides, np.degrees(np.arctan2(2 * xy, xx - yy)) / 2]]))[0]


def iou_matrix(first: np.ndarray, second: np.ndarray, unit: np.ndarray = SQUARE) -> np.ndarray:
    """Intersection over union of each box in `first` with each in `second`."""
    return _iou_matrix(polygons(first, unit), polygons(second, unit))


def suppress(boxes: np.ndarray, threshold: float) -> np.ndarray:
    """Rotated NMS within each class: the boxes that no better one overlaps by more than `threshold`."""
    ranked = boxes[np.argsort(-boxes[:, SCORE], kind="stable")]
    return ranked[_survivors(polygons(ranked), np.ascontiguousarray(ranked[:, CLASS]), threshold)]


@numba.njit(cache=True, inline="always")
def _area(points: np.ndarray, count: int) -> float:
    total = 0.0
    for i in range(count):
        j = i - 1 if i else count - 1
        total += points[j, 0] * points[i, 1] - points[i, 0] * points[j, 1]
    return total / 2


@numba.njit(cache=True, error_model="numpy")
def convex_iou(first: np.ndarray, second: np.ndarray, kept: np.ndarray, clipped: np.ndarray) -> float:
    """Clip one polygon by each side of the other (Sutherland and Hodgman 1974). The last two are scratch."""
    count = len(first)
    for i in range(count):
        kept[i, 0], kept[i, 1] = first[i, 0], first[i, 1]
    for side in range(len(second)):
        x, y = second[side - 1, 0], second[side - 1, 1]
        dx, dy = second[side, 0] - x, second[side, 1] - y
        size, last_x, last_y = 0, kept[count - 1, 0], kept[count - 1, 1]
        last_depth = dx * (last_y - y) - dy * (last_x - x)
        for i in range(count):
            next_x, next_y = kept[i, 0], kept[i, 1]
            depth = dx * (next_y - y) - dy * (next_x - x)
            if (depth >= 0) != (last_depth >= 0):
                part = last_depth / (last_depth - depth)
                clipped[size, 0], clipped[size, 1] = (
                    last_x + part * (next_x - last_x),
                    last_y + part * (next_y - last_y),
                )
                size += 1
            if depth >= 0:
                clipped[size, 0], clipped[size, 1] = next_x, next_y
                size += 1
            last_x, last_y, last_depth = next_x, next_y, depth
        if size < 3:
            return 0.0
        count = size
        for i in range(count):
            kept[i, 0], kept[i, 1] = clipped[i, 0], clipped[i, 1]
    areas = _area(first, len(first)), _area(second, len(second))
    shared = min(_area(kept, count), *areas)
    return shared / (areas[0] + areas[1] - shared) if shared > 0 else 0.0


@numba.njit(cache=True)
def scratch(points: int) -> np.ndarray:
    """Room for a clipped polygon, with some to spare for rounding on sides that coincide."""
    return np.empty((16 * points, 2))


@numba.njit(cache=True)
def _bounds(shapes: np.ndarray) -> np.ndarray:
    bounds = np.empty((len(shapes), 4))
    for i, shape in enumerate(shapes):
        bounds[i] = shape[:, 0].min(), shape[:, 1].min(), shape[:, 0].max(), shape[:, 1].max()
    return bounds


@numba.njit(cache=True, inline="always")
def _meet(a: np.ndarray, i: int, b: np.ndarray, j: int) -> bool:
    return a[i, 0] < b[j, 2] and b[j, 0] < a[i, 2] and a[i, 1] < b[j, 3] and b[j, 1] < a[i, 3]


@numba.njit(cache=True)
def _iou_matrix(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    ious, a, b = np.zeros((len(first), len(second))), _bounds(first), _bounds(second)
    kept, clipped = scratch(first.shape[1]), scratch(first.shape[1])
    for i in range(len(first)):
        for j in range(len(second)):
            if _meet(a, i, b, j):
                ious[i, j] = convex_iou(first[i], second[j], kept, clipped)
    return ious


@numba.njit(cache=True)
def _survivors(ranked: np.ndarray, classes: np.ndarray, threshold: float) -> np.ndarray:
    alive, bounds, kept, clipped = np.ones(len(ranked), np.bool_), _bounds(ranked), scratch(4), scratch(4)
    for i in range(len(ranked)):
        if alive[i]:
            for j in range(i + 1, len(ranked)):
                if alive[j] and classes[i] == classes[j] and _meet(bounds, i, bounds, j):
                    alive[j] = convex_iou(ranked[i], ranked[j], kept, clipped) <= threshold
    return alive
