"""Rows that no network makes, to read the others against."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import PositiveInt


@dataclass(frozen=True)
class Blur:
    """Returns its input, shrunk by `factor` and enlarged again. A factor of one copies it."""

    factor: PositiveInt
    classes: list[str] | None = None
    size: int = 0

    parameter_count = 0
    needs_images = True

    def __call__(self, request: tuple[np.ndarray, np.ndarray, np.random.Generator]) -> np.ndarray:
        small, whole = (max(1, self.size // self.factor),) * 2, (self.size,) * 2
        shrunk = (cv2.resize(image, small, interpolation=cv2.INTER_AREA) for image in request[1])
        return np.stack([cv2.resize(image, whole, interpolation=cv2.INTER_CUBIC) for image in shrunk])

    def tune(self, data: Path) -> tuple[dict[str, Any], float]:
        return {}, 0.0
