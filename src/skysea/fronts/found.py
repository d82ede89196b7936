"""What every model makes of a map: scored boxes, and the line of the front in each."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from skysea.vision import boxed
from skysea.vision.spine import bridged, normals_of, spine_pixels

MATCHING_IOU = 0.3
_SHORTEST_PX, _SHORTEST_BRANCH_PX = 8, 20
_GAP_PX, _FADED_SHARE = 8, 0.5
_ACROSS_PX = np.linspace(-4, 4, 17)


@dataclass(frozen=True)
class Found(boxed.Found):
    trace: Callable[[int], list[np.ndarray]]
    """A box's line, and any branches, as (x, y) from the map's corner."""

    def lines(self, threshold: float | None = None) -> list[tuple[float, np.ndarray]]:
        """With their scores, best first."""
        kept = np.flatnonzero(self.boxes[:, 4] >= (threshold or self.threshold))
        ranked = sorted(kept.tolist(), key=lambda index: -self.boxes[index, 4])
        return [(float(self.boxes[index, 4]), line) for index in ranked for line in self.trace(index)]


def from_strength(strength: np.ndarray, least: float, threshold: float, full_length_px: float = 18) -> Found:
    """Each connected stretch of a map of values from 0 to 1. Its score grows with its strength and its length."""
    mask = strength > least
    count, regions, extents, _ = cv2.connectedComponentsWithStats(bridged(mask, _GAP_PX))
    boxes, pixels = [], []
    for number, (left, top, width, height) in enumerate(extents[1:count, :4].tolist(), 1):
        part = np.s_[top : top + height, left : left + width]
        xy = np.argwhere(mask[part] & (regions[part] == number))[:, ::-1] + (left, top)
        if (length := np.hypot(*np.ptp(xy, axis=0))) >= _SHORTEST_PX:
            peak = np.quantile(strength[xy[:, 1], xy[:, 0]], 0.7)
            boxes.append([*xy.min(axis=0), *xy.max(axis=0) + 1, peak**2 * np.tanh(length / full_length_px)])
            pixels.append(xy)
    return Found(np.reshape(boxes, (-1, 5)), threshold, lambda index: _branches(pixels[index], strength))


def line_in_box(strength: np.ndarray, box: np.ndarray) -> list[np.ndarray]:
    """The strongest path from one short side of a box to the other, for models that give no connected line."""
    (left, top), (right, bottom) = np.floor(box[:2]).astype(int), np.ceil(box[2:4]).astype(int)
    is_tall = bottom - top > right - left
    part = strength[top:bottom, left:right] if is_tall else strength[top:bottom, left:right].T
    if len(part) < _SHORTEST_PX:
        return [np.array([(left, top), (right, bottom)], float)]
    across = np.arange(part.shape[1])
    swerve = 0.05 * np.square(across[:, None] - across) + 1e-3 * np.abs(across - across.mean())
    totals, origins = part[0], []
    for row in part[1:]:
        origins.append((options := totals - swerve).argmax(axis=1))
        totals = row + options.max(axis=1)
    path = [totals.argmax()]
    for origin in reversed(origins):
        path.insert(0, origin[path[0]])
    points = np.column_stack([path, np.arange(len(part))])[
        np.linspace(1, len(part) - 2, len(part) // 5 + 1).astype(int)
    ]
    return [_centred((points if is_tall else points[:, ::-1]) + np.array([left, top], float), strength)]


def _branches(xy: np.ndarray, strength: np.ndarray) -> list[np.ndarray]:
    """The longest path through the pixels, then the same for each long piece that it leaves out."""
    spine = spine_pixels(xy, _GAP_PX)
    lines, rest = [_trimmed(_centred(spine, strength), strength)], np.zeros(strength.shape, np.uint8)
    rest[xy[:, 1], xy[:, 0]] = 1
    width = len(xy) / np.linalg.norm(np.diff(spine, axis=0), axis=1).sum()
    cv2.polylines(rest, [np.rint(spine).astype(np.int32)], False, 0, round(min(width, 12)) + 6)
    count, regions, extents, _ = cv2.connectedComponentsWithStats(bridged(rest > 0))
    for number in range(1, count):
        if np.hypot(*extents[number, 2:4]) >= _SHORTEST_BRANCH_PX + 6:
            lines += _branches(np.argwhere((regions == number) & (rest > 0))[:, ::-1], strength)
    return lines


def _trimmed(line: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Without the ends where the ridge has faded, or the round caps that labels have."""
    path = shapely.LineString(line)
    points = shapely.get_coordinates(shapely.line_interpolate_point(path, np.arange(path.length)))
    along = cv2.remap(strength, (points[None] - 0.5).astype(np.float32), None, cv2.INTER_LINEAR)[0]
    first, last = np.flatnonzero(along >= _FADED_SHARE * along.max())[[0, -1]]
    return points[first + 1 : last] if last - first > _SHORTEST_PX else line


def _centred(line: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Each point, given as a pixel's number, moves sideways to the middle of the ridge."""
    for _ in range(2):
        normal = normals_of(np.gradient(line, axis=0))
        places = (line[:, None] + _ACROSS_PX[:, None] * normal[:, None]).astype(np.float32)
        weights = cv2.remap(strength, places, None, cv2.INTER_LINEAR) ** 2
        line = line + normal * (weights @ _ACROSS_PX / (weights.sum(axis=1) + 1e-6))[:, None]
    return line + 0.5
