"""The line along the middle of a long, thin object."""

import cv2
import numpy as np
from skimage.graph import MCP_Geometric


def bridged(mask: np.ndarray, gap_px: int = 4) -> np.ndarray:
    """Thin objects break into pieces. Growing the mask joins those up to an even number of pixels apart."""
    return cv2.dilate(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (gap_px + 1, gap_px + 1)))


def normals_of(steps: np.ndarray) -> np.ndarray:
    """The unit vector across each step along a line."""
    return steps[:, ::-1] * (-1, 1) / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)


def spine_pixels(xy: np.ndarray, gap_px: int = 4) -> np.ndarray:
    """The path along the middle between the two ends that are furthest apart, so barbs do not count."""
    origin = xy.min(axis=0) - gap_px // 2
    columns, rows = (xy - origin).T
    body = np.zeros((rows.max() + gap_px // 2 + 1, columns.max() + gap_px // 2 + 1), np.uint8)
    body[rows, columns] = 1
    detour = np.where(bridged(body, gap_px), 3.0, -1.0)  # Gaps can be crossed at a price; negative costs cannot.
    walker = MCP_Geometric(np.where(body, 1.0, detour))
    ends = [(rows[0], columns[0])]
    for _ in range(2):
        furthest = walker.find_costs(ends[-1:])[0][rows, columns].argmax()
        ends.append((rows[furthest], columns[furthest]))

    depth = cv2.distanceTransform(body, cv2.DIST_L2, 5).astype(float)
    walker = MCP_Geometric(np.where(body, 1 / np.maximum(depth, 1) ** 2, detour))
    walker.find_costs([ends[1]], [ends[2]])
    path = np.array(walker.traceback(ends[2]), float)[:, ::-1] + origin
    if len(path) < 2:
        return path + np.array([[-0.5, 0], [0.5, 0]])
    # Steps of several pixels iron out the staircase, which would add up to 8% to the length.
    step = max(4.0, 2.5 * depth.max())
    path = path[np.rint(np.linspace(0, len(path) - 1, max(2, round(len(path) / step) + 1))).astype(int)]
    for end, inner in ((0, 1), (-1, -2)):  # Out to the edge of each end pixel.
        outwards = path[end] - path[inner]
        path[end] += 0.5 * outwards / np.linalg.norm(outwards)
    return path
