"""A map through any of the networks, to its fronts."""

from functools import cache, partial
from typing import Any

import cv2
import numpy as np

from skysea.fronts.found import MATCHING_IOU, Found, from_strength, line_in_box
from skysea.vision.running import output_of

_LEAST_PROBABILITY = 0.3
_CONTRAST_PX, _CONTRAST_GREYS = 3.0, 12
_ALONG_BEAM_PX = (-27, -20, -13, -6, 6, 13, 20, 27)


def layers_of(image: np.ndarray, radar: np.ndarray) -> np.ndarray:
    """Reflectivity; its local contrast; and that contrast's mean along the beam, which shows spokes.

    Contrast saturates, or the edges of echoes would drown a front of a few dB. No echo is zero, as padding is.
    """
    grey = image.astype(np.float32)
    contrast = np.tanh((grey - cv2.GaussianBlur(grey, (0, 0), _CONTRAST_PX)) / _CONTRAST_GREYS)
    y, x = np.indices(image.shape, np.float32)
    east, south = x + np.float32(0.5 - radar[0]), y + np.float32(0.5 - radar[1])
    east, south = np.array([east, south]) / np.maximum(cv2.magnitude(east, south), 1)
    along = sum(cv2.remap(contrast, x + step * east, y + step * south, cv2.INTER_NEAREST) for step in _ALONG_BEAM_PX)
    return np.stack([grey / 64, contrast, along / 4])


def threshold_of(network: Any) -> Any:
    """A view of the buffer in which a network keeps its least score."""
    return network.merging[0, 2:] if hasattr(network, "merging") else network.threshold


def predict(network: Any, image: np.ndarray, pixel_km: float = 1.0) -> Found:
    threshold = threshold_of(network).item()
    found = output_of(network, layers_of(image, np.array(image.shape[::-1]) / 2))
    if not hasattr(network, "merging"):
        return from_strength(found, _LEAST_PROBABILITY, threshold)
    if isinstance(found, dict):
        boxes = np.column_stack([found["boxes"], found["scores"]]).astype(float)
        return Found(boxes, threshold, lambda index: line_in_box(found["masks"][index, 0], boxes[index]))
    return _traced(found, image, threshold, pixel_km)


def _traced(candidates: np.ndarray, image: np.ndarray, threshold: float, pixel_km: float) -> Found:
    """A box has no line, so the thin-line filter lends it one. No other model waits for these imports."""
    from skysea.fronts.classical import ThinLines
    from skysea.vision.corners import keep_best
    from skysea.vision.merging import candidates_in

    boxes = keep_best(candidates_in(candidates, image.shape), MATCHING_IOU)
    strength = cache(partial(ThinLines(pixel_km).strength, image))
    return Found(boxes, threshold, lambda index: line_in_box(strength(), boxes[index]))
