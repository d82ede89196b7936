"""Wave models from their folders."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from skysea.vision.boxed import Found
from skysea.vision.loading import load
from skysea.vision.merging import Merge

_CLASSICAL = {"SpectralPeaks": "skysea.waves.classical"}
_NETWORKS = {
    "CompactNet": "skysea.waves.compact",
    "YoloV5": "skysea.vision.yolo",
    "YoloV3": "skysea.vision.yolo",
    "RetinaNet": "skysea.vision.rcnn",
    "FasterRCNN": "skysea.vision.rcnn",
}


def load_model(folder: Path, /, merge: Merge = "nms", floor: float | None = 0.0) -> Callable[[np.ndarray], Found]:
    return load(folder, "waves", _CLASSICAL, _NETWORKS, "skysea.vision.merging:predict", merge=merge, floor=floor)
