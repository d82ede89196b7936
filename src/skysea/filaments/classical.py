"""The two rows that need no network: thresholding and the empty mask."""

from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from skysea.vision.masks import centred, read_pairs
from skysea.vision.pixel_metrics import pooled_f1
from skysea.vision.samples import at_most

_MAX_TUNING_FRAMES = 60


@dataclass(frozen=True)
class EmptyMask:
    """Finds nothing, and so shows what accuracy is worth when filaments are rare."""

    parameter_count = 0

    def __call__(self, frame: np.ndarray) -> np.ndarray:
        return np.zeros(frame.shape, np.float32)

    def tune(self, data: Path) -> tuple[dict[str, Any], float]:
        """The best settings on the training split, and their validation F1."""
        return {}, 0.0


@dataclass(frozen=True)
class Threshold(EmptyMask):
    """Dark regions of the smoothed frame that are large enough and have a darker core."""

    blur_px: float = 0.7
    depth: float = 1.0
    core_depth: float = 1.5
    min_area_px: int = 20

    parameter_count = 4

    def __call__(self, frame: np.ndarray) -> np.ndarray:
        darkness = -cv2.GaussianBlur(centred(frame), (0, 0), self.blur_px)
        regions, areas, deepest = _regions(darkness, self.depth)
        kept = (areas >= self.min_area_px) & (deepest >= self.core_depth)
        probability = 1 / (1 + np.exp(4 * (self.depth - darkness)))
        return np.where(kept[regions] | (regions == 0), probability, np.float32(0))

    def tune(self, data: Path) -> tuple[dict[str, Any], float]:
        pairs = read_pairs(data, "train")
        pairs = at_most(pairs, _MAX_TUNING_FRAMES)
        labelled = sum(int(mask.sum()) for _, mask in pairs)
        scores = {}
        for blur in (0.4, 0.7, 1.0, 1.4):
            darkness = [-cv2.GaussianBlur(centred(frame), (0, 0), blur) for frame, _ in pairs]
            for depth in np.arange(4, 17) / 10:
                columns = []
                for image, (_, mask) in zip(darkness, pairs, strict=True):
                    regions, areas, deepest = _regions(image, depth)
                    columns.append([areas, deepest, np.bincount(regions[mask], minlength=len(areas))])
                areas, deepest, hits = np.hstack(columns)
                for core, area in product(depth + np.arange(9) / 5, (1, 3, 5, 10, 15, 20, 30, 40, 60)):
                    kept = (areas >= area) & (deepest >= core)
                    candidate = Threshold(blur, float(depth), round(float(core), 2), area)
                    scores[candidate] = 2 * hits[kept].sum() / max(areas[kept].sum() + labelled, 1)
        best = max(scores, key=scores.__getitem__)
        return asdict(best), pooled_f1((best(frame) > 0.5, mask) for frame, mask in read_pairs(data, "val"))


def _regions(darkness: np.ndarray, depth: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Numbered dark regions, with each one's area and greatest darkness; both are 0 for the background."""
    dark = darkness > depth
    count, regions = cv2.connectedComponents(dark.view(np.uint8))
    numbers, deepest = regions[dark], np.zeros(count, np.float32)
    np.maximum.at(deepest, numbers, darkness[dark])
    return regions, np.bincount(numbers, minlength=count), deepest
