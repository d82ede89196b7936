"""The project's networks as finders of fronts."""

from functools import cache, partial
from typing import Annotated, Any

import cv2
import numpy as np
import torch
from pydantic import Field, PositiveInt

from skysea.fronts.classical import ThinLines
from skysea.fronts.found import MATCHING_IOU, Found, from_strength, line_in_box
from skysea.vision.compact import CompactNet
from skysea.vision.corners import keep_best
from skysea.vision.detection import candidates_in
from skysea.vision.unet import Levels, UNet

_LEAST_PROBABILITY = 0.3
_CONTRAST_PX, _CONTRAST_GREYS = 3.0, 12
_ALONG_BEAM_PX = (-27, -20, -13, -6, 6, 13, 20, 27)


class FrontUNet(UNet):
    def __init__(self, width: PositiveInt, levels: Levels, dropout: Annotated[float, Field(ge=0, lt=1)]) -> None:
        super().__init__(width, levels, dropout, inputs=3)
        self.register_buffer("threshold", torch.tensor([0.5]))


class CompactFronts(CompactNet):
    def __init__(self, widths: Annotated[list[PositiveInt], Field(min_length=2, max_length=5)]) -> None:
        super().__init__(widths, inputs=3)
        self.register_buffer("threshold", torch.tensor([0.5]))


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


def threshold_of(network: Any) -> torch.Tensor:
    """A view of the buffer in which a network keeps its least score."""
    return network.merging[0, 2:] if hasattr(network, "merging") else network.threshold


@torch.inference_mode()
def predict(network: Any, image: np.ndarray, pixel_km: float = 1.0) -> Found:
    threshold = threshold_of(network)
    layers = torch.from_numpy(layers_of(image, np.array(image.shape[::-1]) / 2))
    batch = layers[None].to(threshold.device)
    if not hasattr(network, "merging"):
        return from_strength(network(batch)[0, 0].float().sigmoid().cpu().numpy(), _LEAST_PROBABILITY, threshold.item())
    (found,) = network(batch)
    if isinstance(found, dict):
        boxes = torch.cat([found["boxes"], found["scores"][:, None]], 1).cpu().double().numpy()
        masks = found["masks"][:, 0].float().cpu().numpy()
        return Found(boxes, threshold.item(), lambda index: line_in_box(masks[index], boxes[index]))
    boxes = keep_best(candidates_in(found, image.shape), MATCHING_IOU)
    strength = cache(partial(ThinLines(pixel_km).strength, image))
    return Found(boxes, threshold.item(), lambda index: line_in_box(strength(), boxes[index]))
