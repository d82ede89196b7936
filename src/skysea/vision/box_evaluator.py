"""Scoring upright boxes of one class."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from skysea.vision.box_metrics import average_precision, best_threshold, match, ranked_counts
from skysea.vision.boxed import Found, read_boxed
from skysea.vision.corners import as_rotated
from skysea.vision.samples import Sample

Colour = tuple[int, int, int]
_FOUND, _MISSED, _FALSE = (115, 230, 0), (255, 170, 40), (0, 120, 255)  # BGR


def matches(boxes: np.ndarray, truth: np.ndarray, min_iou: float = 0.5) -> np.ndarray:
    return match(as_rotated(boxes), as_rotated(truth), min_iou)


def ap_and_threshold(pairs: Iterable[tuple[np.ndarray, np.ndarray]], min_iou: float = 0.5) -> tuple[float, float]:
    """The average precision of (boxes, truth) pairs, and the score from which F1 is best."""
    each = [(boxes[:, 4], matches(boxes, truth, min_iou) >= 0, len(truth)) for boxes, truth in pairs]
    scores, hits = (np.concatenate([parts[index] for parts in each]) for index in (0, 1))
    count = sum(parts[2] for parts in each)
    precision = np.nan_to_num(average_precision(**ranked_counts(scores, hits), true_count=count))
    return float(precision), best_threshold(scores, hits, count)[0]


def draw_boxes(picture: np.ndarray, boxes: np.ndarray, colour: Colour) -> None:
    for left, top, right, bottom in np.rint(boxes[:, :4]).astype(int).tolist():
        cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), colour, max(1, len(picture) // 400))


@dataclass(frozen=True)
class BoxEvaluator:
    threshold: Annotated[float, Field(gt=0, le=1)] | None
    """For all but average precision. None takes each model's own, which was chosen in validation."""
    min_iou: Annotated[float, Field(gt=0, le=1)]
    faint_below_snr: PositiveFloat
    strong_from_snr: PositiveFloat

    legend = "Test images: green boxes are true ones found, orange ones false, and blue ones missed."
    gallery_columns = 5

    def read(self, folder: Path, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        return read_boxed(folder, sample)

    def count(self, image: np.ndarray, found: Found, truth: np.ndarray) -> dict[str, Any]:
        owners, kept = matches(found.boxes, truth, self.min_iou), self._kept(found)
        counts: dict[str, Any] = ranked_counts(found.boxes[:, 4], owners >= 0) | {"fp": np.sum(owners[kept] < 0)}
        is_found, snr = np.isin(np.arange(len(truth)), owners[kept]), truth[:, 4]
        faint, strong = snr < self.faint_below_snr, snr >= self.strong_from_snr
        medium = (snr >= self.faint_below_snr) & ~strong
        bands = {"": np.ones(len(truth), bool), "_faint": faint, "_medium": medium, "_strong": strong}
        for suffix, member in bands.items():
            counts |= {f"tp{suffix}": np.sum(member & is_found), f"fn{suffix}": np.sum(member & ~is_found)}
        return counts

    def picture(self, image: np.ndarray, found: Found, truth: np.ndarray) -> np.ndarray:
        picture = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        self.draw(picture, found, truth, _FOUND, _MISSED)
        return np.pad(picture, ((1, 1), (1, 1), (0, 0)))

    def draw(self, picture: np.ndarray, found: Found, truth: np.ndarray, hit: Colour, missed: Colour) -> None:
        boxes = found.boxes[self._kept(found)]
        owners = matches(boxes, truth, self.min_iou)
        draw_boxes(picture, truth[~np.isin(np.arange(len(truth)), owners)], missed)
        draw_boxes(picture, boxes[owners >= 0], hit)
        draw_boxes(picture, boxes[owners < 0], _FALSE)

    def timed(self, image: np.ndarray) -> np.ndarray:
        return image

    def _kept(self, found: Found) -> np.ndarray:
        return found.boxes[:, 4] >= (self.threshold or found.threshold)
