"""Prepared samples for segmentation: an 8-bit frame whose background is mid-grey, and its mask."""

from pathlib import Path
from typing import Any

import numpy as np

from skysea.vision.images import read_picture
from skysea.vision.running import output_of
from skysea.vision.samples import Sample, read_index

GREY = 128


def centred(pixels: np.ndarray) -> np.ndarray:
    """A frame as networks take it."""
    return (pixels.astype(np.float32) - GREY) / 32


def predict(network: Any, frame: np.ndarray) -> np.ndarray:
    """Each pixel's probability, for a network in evaluation mode."""
    return output_of(network, centred(frame)[None])


def read_pair(folder: Path, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    return read_picture(folder / sample.image), read_picture(folder / sample.label) > 0


def read_pairs(folder: Path, split: str) -> list[tuple[np.ndarray, np.ndarray]]:
    return [read_pair(folder, sample) for sample in read_index(folder, split)]
