"""New samples from old, without a network: pasting, affine changes, and brightness and contrast."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from skysea.errors import InputError
from skysea.vision.boxed import Boxed, read_split, within
from skysea.vision.masks import GREY

Draw = Callable[[np.random.Generator], Boxed]


@dataclass(frozen=True)
class Paste:
    most_regions: PositiveInt

    def __call__(self, prepared: Path, checkpoint: Path | None = None) -> Draw:
        """Wave regions, cut from training images, at random places on wave-free ones."""
        samples = read_split(prepared, "train")
        backgrounds = [image for image, boxes in samples if not len(boxes)]
        regions = [
            image[top:bottom, left:right]
            for image, boxes in samples
            for left, top, right, bottom in np.rint(boxes[:, :4]).astype(int)
            if right > left and bottom > top
        ]
        if not backgrounds or not regions:
            raise InputError("pasting needs training images with waves, and some with none")

        def draw(rng: np.random.Generator) -> Boxed:
            image, boxes = backgrounds[rng.integers(len(backgrounds))].copy(), np.empty((0, 4))
            for index in rng.integers(len(regions), size=rng.integers(self.most_regions) + 1):
                size = np.array(regions[index].shape[::-1])
                left, top = corner = rng.integers(len(image) - size + 1)
                if not (np.minimum(boxes[:, 2:], corner + size) > np.maximum(boxes[:, :2], corner)).all(axis=1).any():
                    image[top : top + size[1], left : left + size[0]] = regions[index]
                    boxes = np.vstack([boxes, [*corner, *(corner + size)]])
            return image, boxes

        return draw


@dataclass(frozen=True)
class Affine:
    zoom: NonNegativeFloat
    """The largest change of scale, as a natural logarithm."""
    rotate_deg: Annotated[float, Field(ge=0, le=180)]

    def __call__(self, prepared: Path, checkpoint: Path) -> Draw:
        samples = read_split(prepared, "train")
        return lambda rng: self.alter(*samples[rng.integers(len(samples))], rng)

    def alter(
        self, image: np.ndarray, boxes: np.ndarray, rng: np.random.Generator, kernel: int = cv2.INTER_LANCZOS4
    ) -> Boxed:
        angle, scale = rng.uniform(-self.rotate_deg, self.rotate_deg), np.exp(rng.uniform(-self.zoom, self.zoom))
        linear = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2] * (rng.choice([-1, 1]), 1)
        middle = np.full(2, len(image) / 2)
        matrix = np.column_stack([linear, middle - 0.5 - linear @ (middle - 0.5)])
        turned = cv2.warpAffine(image, matrix, image.shape, flags=kernel, borderValue=GREY)
        # The box of the turned ellipse: that of the turned corners would grow by up to 41%.
        centres = ((boxes[:, :2] + boxes[:, 2:4]) / 2 - middle) @ linear.T + middle
        half = np.sqrt(np.square(boxes[:, 2:4] - boxes[:, :2]) @ np.square(linear).T) / 2
        return turned, within(np.hstack([centres - half, centres + half]), len(image))


@dataclass(frozen=True)
class BrightnessAndContrast:
    brightness: Annotated[float, Field(ge=0, le=1)]
    """The largest shift, as a share of mid-grey."""
    contrast: Annotated[float, Field(ge=0, lt=1)]

    def __call__(self, prepared: Path, checkpoint: Path) -> Draw:
        samples = read_split(prepared, "train")

        def draw(rng: np.random.Generator) -> Boxed:
            image, boxes = samples[rng.integers(len(samples))]
            shift, gain = 1 + rng.uniform(-1, 1, 2) * (self.brightness, self.contrast)
            levels = np.clip(np.rint(GREY * shift + gain * (np.arange(256) - GREY)), 0, 255)
            return levels.astype(np.uint8)[image], boxes

        return draw
