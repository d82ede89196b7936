"""Filament models from their folders."""

import pkgutil
from collections.abc import Callable
from pathlib import Path

import numpy as np

from skysea.errors import InputError
from skysea.vision.model_folder import model_folder, read_description, read_weights

SHIPPED = Path(__file__).parent / "shipped"

# Named, not imported, so that a classical model loads without torch.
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
    description = read_description(folder)
    name, known = description.architecture, _CLASSICAL | _NETWORKS
    if description.subject != "filaments" or name not in known:
        raise InputError(f"{folder} holds a {name} for {description.subject}, which is not a known filament model")
    try:
        model = pkgutil.resolve_name(f"{known[name]}:{name}")(**description.arguments)
        if name in _CLASSICAL:
            return model
        from skysea.vision.inference import MaskNetwork

        return MaskNetwork(model, read_weights(folder))
    except (TypeError, RuntimeError) as error:
        raise InputError(f"the files in {folder} do not fit a {name}: {str(error).splitlines()[0]}") from error
