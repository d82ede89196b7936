"""A thin-line filter in the manner of MIGFA (Delanoy and Troxel 1993): oriented templates on reflectivity."""

from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from skysea.fronts.found import MATCHING_IOU, Found, from_strength
from skysea.fronts.grid import GREYS_PER_DB, ZERO_DBZ_GREY, prepared_grid
from skysea.fronts.outlines import HALF_WIDTH_KM, boxes_of, read_split
from skysea.vision.box_evaluator import ap_and_threshold
from skysea.vision.samples import at_most
from skysea.vision.tuning import one_at_a_time

_ANGLES = np.linspace(0, np.pi, 12, endpoint=False)
_SPOKE_DEG = 8
_CHOICES = {
    "full_length_km": (18.0, 40.0, 80.0),
    "roughness": (0.0, 0.05, 0.15, 0.3),
    "least": (0.3, 0.45, 0.6, 0.75),
    "length_km": (11.0, 15.0, 21.0, 29.0),
    "flank_km": (2.5, 3.5, 5.0),
    "floor_dbz": (-33.0, -15.0, -5.0),
    "ceiling_dbz": (18.0, 24.0, 30.0),
    "cap_db": (2.0, 4.0, 8.0),
}


@dataclass(frozen=True)
class ThinLines:
    pixel_km: float = 1.0
    length_km: float = 15.0
    flank_km: float = 3.5
    """How far to each side the echo must be weaker."""
    floor_dbz: float = -15.0
    ceiling_dbz: float = 30.0
    roughness: float = 0.0
    """What a line loses for each dB by which its pixels differ along it, as those of clutter do."""
    cap_db: float = 4.0
    """No pixel counts for more, so that a chain of bright specks is not a line."""
    least: float = 0.6
    full_length_km: float = 18.0
    """Shorter lines score less."""
    threshold: float = 0.5
    tuning_maps: int = 150

    parameter_count = len(_CHOICES) + 1

    def __call__(self, image: np.ndarray) -> Found:
        found = from_strength(self.strength(image), self.least, self.threshold, self.full_length_km / self.pixel_km)
        found.boxes[:, :4] += np.array([-1, -1, 1, 1]) * (HALF_WIDTH_KM - 1) / self.pixel_km
        return found

    def strength(self, image: np.ndarray) -> np.ndarray:
        """From 0 to 1: how far a line stands above the higher of its flanks, at its best angle."""
        dbz = np.maximum((image.astype(np.float32) - ZERO_DBZ_GREY) / GREYS_PER_DB, np.float32(self.floor_dbz))
        dbz = cv2.GaussianBlur(dbz, (0, 0), 0.7 / self.pixel_km)
        best = np.zeros_like(dbz)
        for angle, is_oblique in zip(_ANGLES, _off_the_beam(image.shape), strict=True):
            step = self.flank_km / self.pixel_km * np.array([-np.sin(angle), np.cos(angle)])
            flanks = (_moved(dbz, side * step) for side in (-1, 1))
            ridge = np.clip((dbz - np.maximum(*flanks)) / np.float32(self.cap_db), -1, 1) * (dbz < self.ceiling_dbz)
            if self.roughness:
                onward = _moved(dbz, 2 / self.pixel_km * np.array([np.cos(angle), np.sin(angle)]))
                ridge -= np.float32(self.roughness) * np.abs(dbz - onward)
            best = np.maximum(
                best, cv2.filter2D(ridge, -1, _stroke(self.length_km / self.pixel_km, angle)) * is_oblique
            )
        return best

    def tune(self, data: Path) -> tuple[dict[str, Any], float]:
        """The best settings on the training split; then the threshold in validation."""
        training = at_most(read_split(data, "train"), self.tuning_maps)
        start = replace(self, pixel_km=prepared_grid(data).pixel_km)
        best = one_at_a_time(start, _CHOICES, lambda model: model._scored(training)[0])
        score, threshold = best._scored(read_split(data, "val"))
        return asdict(best) | {"threshold": threshold}, score

    def _scored(self, samples: list[Any]) -> tuple[float, float]:
        pairs = ((self(image).boxes, boxes_of(outlines, len(image))) for image, outlines in samples)
        return ap_and_threshold(pairs, MATCHING_IOU)


def _moved(image: np.ndarray, step: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(image, np.column_stack([np.eye(2), step]), image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


@cache
def _stroke(length_px: float, angle: float) -> np.ndarray:
    y, x = np.mgrid[(reach := slice(-round(length_px / 2), round(length_px / 2) + 1)), reach]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    weights = np.maximum(1 - np.abs(across), 0) * (np.abs(along) <= length_px / 2)
    return (weights / weights.sum()).astype(np.float32)


@cache
def _off_the_beam(shape: tuple[int, int]) -> list[np.ndarray]:
    """Interference and blockage run along the beam, so lines that point at the radar do not count."""
    y, x = np.indices(shape) + 0.5 - np.array(shape)[:, None, None] / 2
    return [np.abs(np.sin(np.arctan2(y, x) - angle)) > np.sin(np.radians(_SPOKE_DEG)) for angle in _ANGLES]
