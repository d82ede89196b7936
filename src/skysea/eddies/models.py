"""Eddy models from their folders."""

from collections.abc import Callable
from pathlib import Path

from skysea.eddies.scene import Prediction, Scene
from skysea.vision.loading import load

_CLASSICAL = {"ClosedContours": "skysea.eddies.classical"}
_NETWORKS = {"RetinaNet": "skysea.eddies.retinanet"}


def load_model(folder: Path, /) -> Callable[[Scene], Prediction]:
    return load(folder, "eddies", _CLASSICAL, _NETWORKS, "skysea.eddies.retinanet:predict")
