"""Generators and classifiers from their folders."""

from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.vision.loading import load
from skysea.vision.model_folder import read_description

_REFERENCES = {"Blur": "skysea.clouds.references"}
_GENERATORS = dict.fromkeys(("Gan", "Wgan", "Cgan", "Dcgan"), "skysea.clouds.rivals")
_GENERATORS |= {"SauNetDcgan": "skysea.clouds.sau_net", "CompactGan": "skysea.clouds.compact"}
_CLASSIFIERS = {"SkyClassifier": "skysea.clouds.classifier"}


def load_generator(folder: Path, /) -> Any:
    """A function from (labels, seed images, random numbers) to images. It has `needs_images`."""
    if read_description(folder).architecture in _CLASSIFIERS:
        raise InputError(f"{folder} holds a classifier, not a generator")
    model = load(folder, "clouds", _REFERENCES, _GENERATORS, "skysea.clouds.generators:generate")
    if hasattr(model, "network"):
        model.needs_images = model.network.needs_images
    return model


def load_classifier(folder: Path, /) -> Any:
    """A function from images to each class's probability."""
    if read_description(folder).architecture in _REFERENCES | _GENERATORS:
        raise InputError(f"{folder} holds a generator, not a classifier")
    return load(folder, "clouds", {}, _CLASSIFIERS, "skysea.clouds.classifier:probabilities")


def classes_and_size(folder: Path) -> tuple[list[str], int]:
    """Of a model that is fit to use."""
    description = read_description(folder)
    if fault := description.provenance.get("fault"):
        raise InputError(f"the training of {folder} {fault}")
    classes = description.arguments["classes"]
    if any(not name or name.startswith(".") or Path(name).name != name for name in classes):
        raise InputError(f"{folder} has a class whose name cannot be a folder's")
    return classes, description.arguments["size"]
