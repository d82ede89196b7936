"""The `preprocess` and `augment` stages for eddies."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from tqdm import tqdm

from skysea.eddies.reading import Reading, open_sea_level
from skysea.eddies.render import Chart
from skysea.eddies.scene import Scene, read_boxes, read_scene, scaled, write_boxes, write_chart, write_scene
from skysea.errors import InputError
from skysea.vision.samples import Sample, read_index, write_index
from skysea.vision.tiles import tiles


def prepare(
    raw: Path,
    out: Path,
    /,
    pixels_per_degree: PositiveInt,
    colour_scale_m: PositiveFloat,
    contour_step_m: PositiveFloat,
    arrow_spacing_px: Annotated[int, Field(ge=4)],
) -> list[Sample]:
    """Draw each map, and put its boxes in the chart's pixels."""
    chart = Chart(pixels_per_degree, colour_scale_m, contour_step_m, arrow_spacing_px)
    samples = []
    for sample in tqdm(read_index(raw), "preprocess", leave=False, disable=None):
        with open_sea_level(raw / sample.image, Reading()) as maps:
            sea = maps.load(0)
        samples.append(replace(sample, image=f"charts/{sample.name}.png"))
        write_scene(out, samples[-1], Scene(sea, chart(sea)), scaled(read_boxes(raw / sample.label), pixels_per_degree))
    return samples


def gaussian_noise(image: np.ndarray, variance: float, rng: np.random.Generator) -> np.ndarray:
    """The variance is on a scale of 0 to 1."""
    noise = rng.standard_normal(image.shape, np.float32) * np.float32(255 * np.sqrt(variance))
    return np.clip(np.rint(image + noise), 0, 255).astype(np.uint8)


def augment(
    prepared: Path,
    out: Path,
    checkpoint: Path,
    /,
    tile_px: Annotated[int, Field(ge=160)],
    overlap_px: NonNegativeInt,
    noise_variance: NonNegativeFloat,
) -> None:
    """Tiles of the training split, doubled by noise if there is any."""
    if overlap_px >= tile_px:
        raise InputError("augment.overlap_px must be less than augment.tile_px")
    samples: list[Sample] = []
    rng = np.random.default_rng(0)
    for sample in tqdm(read_index(prepared, "train"), "augment", leave=False, disable=None):
        scene, boxes = read_scene(prepared, sample)
        for noisy in (False, True) if noise_variance else (False,):
            for tile, within in tiles(scene.image, boxes, tile_px, overlap_px):
                if not tile.any():  # All land.
                    continue
                name = f"{sample.name}_{len(samples)}"
                samples.append(replace(sample, name=name, image=f"{name}.png", label=f"{name}.csv"))
                write_chart(out / f"{name}.png", gaussian_noise(tile, noise_variance, rng) if noisy else tile)
                write_boxes(out / f"{name}.csv", within)
    write_index(out, samples)
    print(f"{len(samples)} tiles")
