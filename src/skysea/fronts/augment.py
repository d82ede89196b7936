"""The paper's augmentation: flips, rotation, crops, noise and brightness, with the polygons moved alike.

The stage stores each added sample's recipe, not its pixels, which would take 25 GB at the paper's size.
"""

from dataclasses import asdict, dataclass, fields
from pathlib import Path

import cv2
import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from skysea.files import read_csv, write_csv
from skysea.fronts.colours import coloured
from skysea.fronts.grid import GREYS_PER_DB
from skysea.fronts.outlines import Outlined, read_outlined
from skysea.vision.images import write_picture
from skysea.vision.samples import read_index

_GALLERY_IMAGES = 6


@dataclass(frozen=True)
class Recipe:
    sample: int
    mirrored: bool = False
    angle_deg: float = 0.0
    zoom: float = 1.0
    """Above one, the map is cropped."""
    brightness_db: float = 0.0
    noise_db: float = 0.0

    def apply(self, sample: Outlined, centre: np.ndarray, side: int, rng: np.random.Generator) -> Outlined:
        """A square around `centre`, which is (x, y) in the original."""
        cos, sin = np.cos(np.radians(self.angle_deg)), np.sin(np.radians(self.angle_deg))
        linear = self.zoom * np.array([[cos, -sin], [sin, cos]]) * (-1 if self.mirrored else 1, 1)
        shift = side / 2 - linear @ np.rint(centre)
        # The nearest pixel keeps the speckle, which tells clear air from rain.
        between_centres = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
        image = cv2.warpAffine(sample[0], between_centres, (side, side), flags=cv2.INTER_NEAREST)
        change = self.brightness_db + self.noise_db * rng.standard_normal(image.shape, np.float32)
        # Pixels that are mostly without echo change little.
        grey = image + np.float32(GREYS_PER_DB) * change * np.minimum(image / np.float32(40), 1)
        return np.clip(np.rint(grey), 0, 255).astype(np.uint8), [outline @ linear.T + shift for outline in sample[1]]


def add_samples(
    prepared: Path,
    out: Path,
    checkpoint: Path,
    /,
    multiple: PositiveInt,
    zoom: NonNegativeFloat,
    brightness_db: NonNegativeFloat,
    noise_db: NonNegativeFloat,
) -> None:
    """The last three are the largest changes; `zoom` is a natural logarithm."""
    samples, rng = read_index(prepared, "train"), np.random.default_rng(0)
    recipes = [
        Recipe(
            number % len(samples),
            bool(rng.integers(2)),
            round(rng.uniform(0, 360), 2),
            round(float(np.exp(rng.uniform(-zoom, zoom))), 3),
            round(rng.uniform(-brightness_db, brightness_db), 2),
            round(max(0.0, rng.uniform(-noise_db, noise_db)), 2),
        )
        for number in range(multiple * len(samples))
    ]
    write_csv(out / "recipes.csv", [field.name for field in fields(Recipe)], map(asdict, recipes))
    pictures = []
    for recipe in recipes[:_GALLERY_IMAGES]:
        sample = read_outlined(prepared, samples[recipe.sample])
        image, outlines = recipe.apply(sample, np.full(2, len(sample[0]) / 2), len(sample[0]), rng)
        pictures.append(cv2.polylines(coloured(image), [one.astype(np.int32) for one in outlines], True, (255, 0, 255)))
    write_picture(out / "gallery.jpg", np.hstack(pictures))


def read_recipes(augmented: Path, originals: int) -> list[Recipe]:
    """The originals, and the added samples if the run has any."""
    rows = read_csv(augmented / "recipes.csv") if (augmented / "recipes.csv").exists() else []
    added = (
        Recipe(int(sample), mirrored == "True", *map(float, rest)) for sample, mirrored, *rest in map(dict.values, rows)
    )
    return [*map(Recipe, range(originals)), *added]
