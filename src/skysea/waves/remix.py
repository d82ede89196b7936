"""The compact model's training samples, changed in ways that leave a difference of frames a plausible one."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from skysea.vision.augment import Share
from skysea.vision.boxed import Boxed
from skysea.vision.detection import Detection
from skysea.waves.alterations import Affine
from skysea.waves.projection import as_grey, from_grey

_TURN = Affine(zoom=0.15, rotate_deg=180)
_MOST_BLEND_RAD = 0.8


@dataclass(frozen=True)
class Remix(Detection):
    turned: Share = 0.0
    blended: Share = 0.0
    """The share of samples that take on a wave-free one's noise and cloud, so that neither can be learned by heart."""

    def drawing(self, samples: list[Boxed]) -> Callable[[int, np.random.Generator], Boxed]:
        quiet = [image for image, boxes in samples if not len(boxes)]

        def draw(index: int, rng: np.random.Generator) -> Boxed:
            image, boxes = samples[index]
            if rng.random() < self.turned:
                image, boxes = _TURN.alter(image, boxes, rng, cv2.INTER_CUBIC)
            mixed = from_grey(image)
            if quiet and rng.random() < self.blended:
                angle, other = rng.uniform(-1, 1) * _MOST_BLEND_RAD, quiet[rng.integers(len(quiet))]
                # Weights on a circle keep the noise at its level.
                mixed = float(np.cos(angle)) * mixed + float(np.sin(angle)) * np.rot90(
                    from_grey(other), int(rng.integers(4))
                )
            return as_grey(mixed if rng.integers(2) else -mixed), boxes

        return draw
