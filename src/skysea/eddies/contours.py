"""The outermost closed contour around each peak, in compiled loops.

The criteria are those of Chelton et al. (2011) and Mason et al. (2014). Instead of drawing every
contour of the map, each peak is flooded downwards, which walks its own branch of the component tree.
Arrays have a border of NaN, and cells are addressed by flat index.
"""

import heapq
import math
from typing import NamedTuple

import numba
import numpy as np

_OFF_LEVEL = 1e-9  # Packed data often equals a level exactly.
_CLEAR_OF_NODES = 0.02  # A vertex on a grid node could make an outline touch itself.
COLUMNS = ("row", "column", "area_km2", "amplitude_m", "speed_m_s", "shape_error", "cut", "points")


class Limits(NamedTuple):
    step_m: float
    min_amplitude_m: float
    min_area_km2: float
    max_area_km2: float
    max_shape_error: float


def closed_contours(
    height: np.ndarray, speed: np.ndarray, widths_km: np.ndarray, length_km: float, margin: int, limits: Limits
) -> tuple[np.ndarray, np.ndarray, int]:
    """A row of `COLUMNS` for each high, their outlines' (column, row) points, and how many were too small.

    `widths_km` has each row's cell width. Peaks within `margin` columns of the sides are passed over.
    """
    stride, is_peak = height.shape[1], _peaks(height).ravel()
    peaks = np.flatnonzero(is_peak)
    peaks = peaks[(peaks % stride >= margin) & (peaks % stride < stride - margin)]
    # Outlines never overlap, and each point lies between two cells. Only the memory used is ever touched.
    rows, points = np.zeros((len(peaks), len(COLUMNS))), np.empty((4 * height.size, 3))
    scratch = np.zeros(height.size, np.int32), np.empty(height.size)
    sizes = widths_km, length_km, widths_km * length_km
    used, too_small = _search(
        height.ravel(), speed.ravel(), stride, peaks, is_peak, *sizes, limits, *scratch, rows, points
    )
    return rows[rows[:, -1] > 0], points[:used, :2].copy(), too_small


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _search(
    flat: np.ndarray,
    speeds: np.ndarray,
    stride: int,
    peaks: np.ndarray,
    is_peak: np.ndarray,
    widths_km: np.ndarray,
    length_km: float,
    cell_areas: np.ndarray,
    limits: Limits,
    owner: np.ndarray,
    joins: np.ndarray,
    rows: np.ndarray,
    points: np.ndarray,
) -> tuple[int, int]:
    used = too_small = 0
    for index in range(len(peaks)):
        peak, outline = peaks[index], points[used:]
        floor, count, at_land = _flood(flat, stride, peak, is_peak, owner, joins, cell_areas, limits)
        outermost = math.ceil((floor - _OFF_LEVEL) / limits.step_m)
        for number in range(outermost, math.floor((flat[peak] - limits.min_amplitude_m) / limits.step_m + 1e-6) + 1):
            level = number * limits.step_m + _OFF_LEVEL
            while count and joins[count - 1] <= level:
                count -= 1
            size, enclosed = _trace(flat, speeds, stride, peak, level, outline)
            if enclosed != count:  # There is a hollow inside.
                continue
            area, column, row = _area_and_centroid(outline[:size])
            width_km = widths_km[int(row)] + row % 1 * (widths_km[int(row) + 1] - widths_km[int(row)])
            area *= width_km * length_km
            if area < limits.min_area_km2:
                too_small += 1
                break
            error = shape_error(outline[:size], width_km, length_km)
            if area > limits.max_area_km2 or not error <= limits.max_shape_error:
                continue
            fastest, inner = np.nan, outline[size:]
            for above in range(number, math.ceil((flat[peak] - _OFF_LEVEL) / limits.step_m)):
                ring = inner[: _trace(flat, speeds, stride, peak, above * limits.step_m + _OFF_LEVEL, inner)[0]]
                mean = _mean_along(ring, width_km, length_km)
                if mean > fastest or (np.isnan(fastest) and mean >= 0):
                    fastest = mean
                    _, column, row = _area_and_centroid(ring)
            cut = 1.0 if at_land and number == outermost else 0.0
            for k, value in enumerate((row, column, area, flat[peak] - level, fastest, error, cut, float(size))):
                rows[index, k] = value
            used += size
            break
    return used, too_small


@numba.njit(cache=True)
def _peaks(height: np.ndarray) -> np.ndarray:
    """Cells that no neighbour exceeds. Of equal neighbours, the first is the peak."""
    is_peak = np.zeros(height.shape, np.bool_)
    for r in range(1, height.shape[0] - 1):
        for c in range(1, height.shape[1] - 1):
            h = height[r, c]
            if np.isnan(h) or height[r, c - 1] >= h or height[r, c + 1] > h:
                continue
            beaten = False
            for k in (c - 1, c, c + 1):
                beaten |= height[r - 1, k] >= h or height[r + 1, k] > h
            is_peak[r, c] = not beaten
    return is_peak


@numba.njit(cache=True)
def _flood(
    flat: np.ndarray,
    stride: int,
    peak: int,
    is_peak: np.ndarray,
    owner: np.ndarray,
    joins: np.ndarray,
    cell_areas: np.ndarray,
    limits: Limits,
) -> tuple[float, int, bool]:
    """The lowest level that encloses this peak alone, the cells flooded, and whether land stopped it.

    `joins` gets the level below which each flooded cell is inside.
    """
    top = level = flat[peak]
    floor, area, count = -np.inf, 0.0, 0
    heap = [(-top, peak)]
    while True:
        depth, cell = heapq.heappop(heap)
        if owner[cell] == peak:
            continue
        level, here = min(level, -depth), flat[cell]
        if level <= floor:
            return floor, count, False
        area += cell_areas[cell // stride]
        if here > top or (here == top and cell < peak and is_peak[cell]) or area > 1.2 * limits.max_area_km2:
            return level, count, False
        if np.isnan(flat[cell - 1] + flat[cell + 1] + flat[cell - stride] + flat[cell + stride]):
            return level, count, True
        if is_peak[cell] and cell != peak:  # A lesser peak is let in until it would be an eddy itself.
            floor = max(floor, min(level, here - limits.min_amplitude_m + 2 * _OFF_LEVEL))
        owner[cell], joins[count] = peak, level
        count += 1
        for side, turn in ((1, stride), (stride, -1), (-1, -stride), (-stride, 1)):
            if owner[cell + side] != peak:
                heapq.heappush(heap, (-flat[cell + side], cell + side))
            corner = cell + side + turn
            saddle = _saddle(flat, cell, side, turn)
            if owner[corner] != peak and min(flat[corner], saddle) > max(flat[cell + side], flat[cell + turn]):
                heapq.heappush(heap, (-min(flat[corner], saddle), corner))


@numba.njit(cache=True, inline="always")
def _saddle(flat: np.ndarray, cell: int, side: int, turn: int) -> float:
    """Diagonal neighbours are connected above the mean of their square, as in marching squares."""
    return ((flat[cell] + flat[cell + side + turn]) + (flat[cell + side] + flat[cell + turn])) / 4


@numba.njit(cache=True, error_model="numpy")
def _trace(
    flat: np.ndarray, speeds: np.ndarray, stride: int, peak: int, level: float, out: np.ndarray
) -> tuple[int, int]:
    """Write a contour's (column, row, speed) points, anticlockwise. Returns their number, and the cells inside."""
    start = peak
    while flat[start + 1] > level:
        start += 1
    cell, right, up, size, enclosed = start, 1, 0, 0, 0
    while True:
        side, turn = right + up * stride, right * stride - up
        row, column = divmod(cell, stride)
        part = (flat[cell] - level) / (flat[cell] - flat[cell + side])
        part = min(max(part, _CLEAR_OF_NODES), 1 - _CLEAR_OF_NODES)
        out[size, 0], out[size, 1] = column + part * right, row + part * up
        out[size, 2] = speeds[cell] + part * (speeds[cell + side] - speeds[cell])
        size += 1
        enclosed += right * column + (right > 0)
        ahead = flat[cell + turn] > level
        if flat[cell + side + turn] > level and (ahead or _saddle(flat, cell, side, turn) > level):
            cell, right, up = cell + side + turn, up, -right
        elif ahead:
            cell += turn
        else:
            right, up = -up, right
        if cell == start and right == 1:
            return size, enclosed


@numba.njit(cache=True, error_model="numpy")
def _area_and_centroid(ring: np.ndarray) -> tuple[float, float, float]:
    double_area = x = y = 0.0
    for k in range(len(ring)):
        x0, y0, x1, y1 = (
            ring[k - 1, 0] - ring[0, 0],
            ring[k - 1, 1] - ring[0, 1],
            ring[k, 0] - ring[0, 0],
            ring[k, 1] - ring[0, 1],
        )
        cross = x0 * y1 - x1 * y0
        double_area, x, y = double_area + cross, x + (x0 + x1) * cross, y + (y0 + y1) * cross
    return double_area / 2, ring[0, 0] + x / (3 * double_area), ring[0, 1] + y / (3 * double_area)


@numba.njit(cache=True, error_model="numpy")
def _mean_along(ring: np.ndarray, width_km: float, length_km: float) -> float:
    total = distance = 0.0
    for k in range(len(ring)):
        step = np.sqrt(
            ((ring[k, 0] - ring[k - 1, 0]) * width_km) ** 2 + ((ring[k, 1] - ring[k - 1, 1]) * length_km) ** 2
        )
        total, distance = total + step * (ring[k, 2] + ring[k - 1, 2]) / 2, distance + step
    return total / distance


@numba.njit(cache=True, error_model="numpy")
def shape_error(ring: np.ndarray, width_km: float, length_km: float) -> float:
    """The area between an outline and its least-squares circle, as a share of the circle's."""
    count, x0, y0 = len(ring), 0.0, 0.0
    for k in range(count):
        x0, y0 = x0 + ring[k, 0] / count, y0 + ring[k, 1] / count
    xx = xy = yy = xs = ys = 0.0
    for k in range(count):
        x, y = (ring[k, 0] - x0) * width_km, (ring[k, 1] - y0) * length_km
        xx, xy, yy, xs, ys = xx + x * x, xy + x * y, yy + y * y, xs + x * (x * x + y * y), ys + y * (x * x + y * y)
    east, north = (xs * yy - ys * xy) / (2 * (xx * yy - xy * xy)), (ys * xx - xs * xy) / (2 * (xx * yy - xy * xy))
    radius = math.sqrt((xx + yy) / count + east * east + north * north)

    area = shared = last_x = last_y = last_pull = 0.0
    for k in range(-1, count):
        x, y = (ring[k, 0] - x0) * width_km - east, (ring[k, 1] - y0) * length_km - north
        pull = min(1.0, radius / math.sqrt(x * x + y * y))  # Points outside the circle move onto it.
        triangle = (last_x * y - x * last_y) / 2
        area, shared = area + triangle, shared + triangle * last_pull * pull
        last_x, last_y, last_pull = x, y, pull
    return 1 + (area - 2 * shared) / (math.pi * radius**2)
