"""Filament models from their folders."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from skysea.vision.loading import load

_CLASSICAL = {"EmptyMask": "skysea.filaments.classical", "Threshold": "skysea.filaments.classical"}
_NETWORKS = {
    "CompactNet": "skysea.vision.compact",
    "VNet": "skysea.filaments.vnet",
    "UNet": "skysea.vision.unet",
    "ResNetUNet": "skysea.vision.unet",
}


def load_model(folder: Path, /) -> Callable[[np.ndarray], np.ndarray]:
    """A function from a preprocessed frame to each pixel's probability of being a filament."""
    return load(folder, "filaments", _CLASSICAL, _NETWORKS, "skysea.vision.masks:predict")
