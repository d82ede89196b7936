"""One image through a network. A shipped one runs in OpenCV, since torch takes longer to load than most jobs last."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from skysea.vision.model_folder import read_weights

GRAPH = "network.onnx"


class ExportedNetwork:
    """What `scripts/ship.py` made of the weights beside it."""

    def __init__(self, folder: Path) -> None:
        self._graph = cv2.dnn.readNetFromONNX(np.fromfile(folder / GRAPH, np.uint8))
        vars(self).update({name: value for name, value in read_weights(folder).items() if "." not in name})

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        self._graph.setInput(batch)
        return self._graph.forward()


def output_of(network: Any, layers: np.ndarray) -> Any:
    """Each pixel's probability, or a detector's scored boxes, or a dictionary of boxes and masks."""
    if isinstance(network, ExportedNetwork):
        return network(layers[None])
    from skysea.vision.inference import torch_output

    return torch_output(network, layers)
