"""Front models from their folders."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from skysea.fronts.found import Found
from skysea.vision.loading import load
from skysea.vision.model_folder import read_description

_CLASSICAL = {"ThinLines": "skysea.fronts.classical"}
_NETWORKS = {
    "CompactFronts": "skysea.fronts.networks",
    "FrontUNet": "skysea.fronts.networks",
    "YoloV5": "skysea.vision.yolo",
    "FasterRCNN": "skysea.vision.rcnn",
    "MaskRCNN": "skysea.vision.rcnn",
}


def load_model(folder: Path, /) -> Callable[[np.ndarray], Found]:
    pixel_km = read_description(folder).preprocess.get("pixel_km")
    return load(folder, "fronts", _CLASSICAL, _NETWORKS, "skysea.fronts.prediction:predict", pixel_km=pixel_km)
