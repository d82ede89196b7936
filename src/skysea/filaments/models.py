"""Filament models from their folders."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from skysea.errors import InputError
from skysea.vision.loading import load
from skysea.vision.model_folder import model_folder

SHIPPED = Path(__file__).parent / "shipped"

_CLASSICAL = {"EmptyMask": "skysea.filaments.classical", "Threshold": "skysea.filaments.classical"}
_NETWORKS = {
    "CompactNet": "skysea.filaments.compact",
    "VNet": "skysea.filaments.vnet",
    "UNet": "skysea.vision.unet",
    "ResNetUNet": "skysea.vision.unet",
}


def find_model(name_or_folder: str | Path) -> Path:
    shipped = sorted(folder.name for folder in SHIPPED.glob("*/"))
    if name_or_folder in shipped:
        return SHIPPED / name_or_folder
    if not Path(name_or_folder).is_dir():
        raise InputError(f"the model {name_or_folder} is neither a folder nor one of {', '.join(shipped)}")
    return model_folder(Path(name_or_folder))


def load_model(folder: Path, /) -> Callable[[np.ndarray], np.ndarray]:
    """A function from a preprocessed frame to each pixel's probability of being a filament."""
    return load(folder, "filaments", _CLASSICAL, _NETWORKS, "skysea.vision.segmentation:predict")
