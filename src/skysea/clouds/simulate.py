"""Patches of five kinds of sky, as class folders. Each day has its own light."""

from pathlib import Path

import cv2
import numpy as np
from pydantic import PositiveInt

from skysea.clouds.photos import write_photo
from skysea.vision.samples import Sample, split_in_turn

_SIDE = 96
_BLUE = np.array([85, 125, 180])
# The cloud's colour, how much it covers, how sharp its edges are, and the size of its cells in pixels.
_SKIES = {
    "clear": ((230, 230, 235), -4.0, 1.0, 40),
    "mackerel": ((225, 228, 235), 0.2, 1.5, 7),
    "overcast": ((95, 96, 98), 4.0, 1.5, 40),
    "cumulus": ((235, 230, 225), 0.0, 5.0, 36),
    "veil": ((200, 208, 222), 0.4, 0.5, 50),
}


def write_dataset(out: Path, /, days: PositiveInt, images_per_class: PositiveInt) -> list[Sample]:
    """`images_per_class` is for each day."""
    samples = []
    for day in range(days):
        rng, date = np.random.default_rng([6, day]), np.datetime64("2024-03-01") + day
        light = np.exp(rng.normal(0, 0.12) + rng.normal(0, 0.04, 3))
        for label, sky in _SKIES.items():
            for number in range(images_per_class):
                file = f"{label}/{date}_{number}.png"
                samples.append(Sample(f"{date}/{file}", str(date), split_in_turn(day), file, label))
                write_photo(out / file, np.clip(light * _patch(rng, *sky), 0, 255).astype(np.uint8))
    return samples


def _patch(
    rng: np.random.Generator, cloud: tuple[int, ...], cover: float, sharpness: float, cell_px: int
) -> np.ndarray:
    def field(size_px: float) -> np.ndarray:
        counts = (round(_SIDE / size_px * 2**octave) + 1 for octave in range(4))
        layers = (cv2.resize(rng.normal(size=(n, n)), (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC) for n in counts)
        return sum(layer / 2.2**octave for octave, layer in enumerate(layers))[..., None]  # type: ignore[index]

    opacity = (1 + np.tanh(sharpness / 2 * (field(cell_px * rng.uniform(0.7, 1.4)) + cover + rng.normal(0, 0.3)))) / 2
    shaded = np.array(cloud) * (1 + 0.07 * field(50))
    sky = _BLUE + rng.uniform(-12, 25) + np.linspace(-1, 1, _SIDE)[:, None] * rng.normal(0, 8)
    return (opacity * shaded + (1 - opacity) * sky) * rng.uniform(0.85, 1.1) + rng.normal(0, 1.2, (_SIDE, _SIDE, 3))
