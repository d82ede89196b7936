"""From a detector's many candidates to one box for each object."""

from functools import partial
from typing import Any, Literal

import numpy as np

from skysea.vision.boxed import Found
from skysea.vision.corners import fuse, keep_best
from skysea.vision.masks import centred
from skysea.vision.running import output_of

Merge = Literal["nms", "wbf", "wbf_best"]
LEAST_SCORE = 0.005
_MERGERS: dict[str, Any] = {"nms": keep_best, "wbf": fuse, "wbf_best": partial(fuse, best_score=True)}


def candidates(network: Any, image: np.ndarray) -> np.ndarray:
    return candidates_in(output_of(network, centred(image)[None]), image.shape)


def candidates_in(found: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    boxes = found[found[:, 4] >= LEAST_SCORE].astype(float)
    boxes[:, :4] = np.clip(boxes[:, :4], 0, np.tile(shape[::-1], 2))
    return boxes[(boxes[:, 2:4] > boxes[:, :2]).all(axis=1)]


def predict(network: Any, image: np.ndarray, merge: Merge = "nms", floor: float | None = 0.0) -> Found:
    """Boxes under `floor`, or for None under the threshold, are not merged. Only average precision needs them."""
    # With each cluster's best score, WBF ranks as NMS does, and so takes its settings.
    iou, least, threshold = network.merging[int(merge == "wbf")].tolist()
    least = max(least, threshold if floor is None else floor)
    return Found(merged(candidates(network, image), merge, iou, least), threshold)


def merged(boxes: np.ndarray, merge: str, iou: float, least: float) -> np.ndarray:
    return _MERGERS[merge](boxes[boxes[:, 4] >= least], iou)
