"""A trained model on disk: `model.json`, and `weights.safetensors` if it is a network."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy

from skysea.errors import InputError
from skysea.files import folder_digest, read_json, write_bytes, write_json

FORMAT_VERSION = 1
Settings = TypeVar("Settings")


@dataclass(frozen=True)
class ModelDescription:
    subject: str
    architecture: str
    """A name from the subject's own list. It is never imported, so a folder cannot run code."""
    arguments: dict[str, Any]
    preprocess: dict[str, Any]
    provenance: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION


def save_model(folder: Path, description: ModelDescription, weights: dict[str, np.ndarray]) -> None:
    if weights:
        write_bytes(folder / "weights.safetensors", safetensors.numpy.save(weights))
    write_json(folder / "model.json", asdict(description))  # Last: it is what makes the folder a model.


def model_folder(path: Path) -> Path:
    """`path` itself or, for a run of the pipeline, the seed that scored best in validation."""
    if (path / "model.json").is_file():
        return path
    seeds = sorted(file.parent for file in path.glob("seed*/model.json"))
    if not seeds:
        raise InputError(f"{path} is not a model folder: it has no model.json")
    return max(seeds, key=lambda seed: read_description(seed).provenance["validation_score"])


def read_description(folder: Path) -> ModelDescription:
    document = read_json(folder / "model.json")
    try:
        if document["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} has format version {document['format_version']}; upgrade skysea to read it")
        return ModelDescription(**document)
    except (KeyError, TypeError) as error:
        raise InputError(f"{folder / 'model.json'} does not describe a skysea model: {error}") from error


def preprocessing_of(folder: Path, kind: Callable[..., Settings]) -> Settings:
    try:
        return kind(**read_description(folder).preprocess)
    except TypeError as error:
        raise InputError(f"{folder} does not say how its model's inputs are prepared: {error}") from error


def model_record(folder: Path) -> dict[str, Any]:
    """What a catalogue's `run.json` says about its model."""
    return {"digest": folder_digest(folder)} | asdict(read_description(folder))


def read_weights(folder: Path) -> dict[str, np.ndarray]:
    try:
        return safetensors.numpy.load_file(folder / "weights.safetensors")
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot read the weights in {folder}: {error}") from error
