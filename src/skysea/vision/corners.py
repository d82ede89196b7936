"""Upright boxes as rows of (left, top, right, bottom), which may go on with a score. Pixel (0, 0) covers 0 to 1."""

import numba
import numpy as np

from skysea.vision.boxes import SCORE, suppress


def as_rotated(corners: np.ndarray) -> np.ndarray:
    """The same boxes for `vision.boxes`, all of class 0."""
    low, high = corners[:, :2], corners[:, 2:4]
    angle_and_class = np.tile([-90.0, 0.0], (len(corners), 1))
    return np.column_stack([(low + high) / 2, (high - low)[:, ::-1], angle_and_class, corners[:, 4:5]])


def around(points: np.ndarray) -> np.ndarray:
    """The box of each set of (x, y) points."""
    return np.concatenate([points.min(axis=-2), points.max(axis=-2)], axis=-1)


def around_masks(masks: np.ndarray) -> np.ndarray:
    """The box of each mask in a stack. None may be empty."""
    spans = [masks.max(axis=axis) for axis in (1, 2)]
    ends = [span.shape[1] - span[:, ::-1].argmax(axis=1) for span in spans]
    return np.column_stack([*(span.argmax(axis=1) for span in spans), *ends]).astype(np.float32)


def keep_best(corners: np.ndarray, iou: float) -> np.ndarray:
    """Non-maximum suppression."""
    kept = suppress(as_rotated(corners), iou)
    centre, half = kept[:, :2], kept[:, 3:1:-1] / 2
    return np.column_stack([centre - half, centre + half, kept[:, SCORE]])


def fuse(corners: np.ndarray, iou: float, best_score: bool = False) -> np.ndarray:
    """Weighted boxes fusion (Solovyev et al. 2021): each cluster's score-weighted box, and its mean or best score."""
    fused = _fuse(np.ascontiguousarray(corners[np.argsort(-corners[:, 4], kind="stable")], float), iou, best_score)
    return fused[np.argsort(-fused[:, 4], kind="stable")]


@numba.njit(cache=True, error_model="numpy")
def _fuse(ranked: np.ndarray, least_iou: float, best_score: bool) -> np.ndarray:
    fused, members, firsts, count = np.zeros((len(ranked), 5)), np.zeros(len(ranked)), np.zeros(len(ranked)), 0
    for i in range(len(ranked)):
        left, top, right, bottom, score = ranked[i, 0], ranked[i, 1], ranked[i, 2], ranked[i, 3], ranked[i, 4]
        best, best_iou, area = count, least_iou, (right - left) * (bottom - top)
        for j in range(count):
            width = min(right, fused[j, 2]) - max(left, fused[j, 0])
            height = min(bottom, fused[j, 3]) - max(top, fused[j, 1])
            if width > 0 and height > 0:
                other = (fused[j, 2] - fused[j, 0]) * (fused[j, 3] - fused[j, 1])
                iou = width * height / (area + other - width * height)
                if iou > best_iou:
                    best, best_iou = j, iou
        count += best == count
        members[best] += 1
        firsts[best] = max(firsts[best], score)
        fused[best, 4] += score
        for side in range(4):
            fused[best, side] += (ranked[i, side] - fused[best, side]) * score / fused[best, 4]
    fused[:count, 4] = firsts[:count] if best_score else fused[:count, 4] / members[:count]
    return fused[:count]
