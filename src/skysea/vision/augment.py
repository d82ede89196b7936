"""Random training crops of a grey image and its mask."""

from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, NonNegativeFloat

from skysea.vision.masks import GREY, centred

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Augmentation:
    """Flips and quarter turns, unless a crop is to be upright, and the rest as set."""

    rotate: Share = 0.0
    """The share of crops turned by any angle, and zoomed."""
    zoom: NonNegativeFloat = 0.0
    """The largest change of scale, as a natural logarithm."""
    gain: NonNegativeFloat = 0.0
    """The largest change of contrast, as a natural logarithm."""
    degrade: Share = 0.0
    """The share of crops given another instrument's blur and noise."""
    blur_px: NonNegativeFloat = 0.0
    noise: NonNegativeFloat = 0.0

    def crop(
        self,
        image: np.ndarray,
        mask: np.ndarray,
        centre: np.ndarray,
        side: int,
        rng: np.random.Generator,
        upright: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """An 8-bit frame's crop around `centre` (x, y), centred on zero, and each pixel's share of mask."""
        angle, scale = int(rng.integers(4)) * np.pi / 2, 1.0
        if rng.random() < self.rotate:
            angle, scale = rng.uniform(0, 2 * np.pi), np.exp(rng.uniform(-self.zoom, self.zoom))
        cos, sin = np.cos(angle), np.sin(angle)
        linear = scale * np.array([[cos, -sin], [sin, cos]]) * (rng.choice([-1, 1]), 1)
        if upright:
            linear = np.eye(2)
        # Between pixels, so that quarter turns land on the grid and blur nothing.
        to_source = np.column_stack([linear, centre - 0.5 - linear.sum(1) * (side - 1) / 2])
        size, inverse = (side, side), cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(image, to_source, size, flags=cv2.INTER_CUBIC | inverse, borderValue=GREY)
        target = cv2.warpAffine(mask * np.uint8(255), to_source, size, flags=cv2.INTER_LINEAR | inverse)
        return self._restyle(centred(crop), rng), target / np.float32(255)

    def _restyle(self, crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        gain = np.exp(rng.uniform(-self.gain, self.gain))
        if rng.random() < self.degrade:
            blur = rng.uniform(0, self.blur_px)
            crop = cv2.GaussianBlur(crop, (0, 0), max(blur, 0.1))
            crop += rng.uniform(0, self.noise) * rng.standard_normal(crop.shape, np.float32)
            gain *= 1 + 0.3 * blur  # Preprocessing stretches a blurred image further.
        return crop * np.float32(gain)
