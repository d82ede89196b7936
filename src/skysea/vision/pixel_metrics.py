"""Scores of predicted masks. Counts add up over frames and groups; scores come from their sums."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from skysea.vision.masks import GREY, read_pair
from skysea.vision.samples import Sample

BANDS = ("small", "medium", "large", "faint", "strong")
_FOUND, _MISSED, _FALSE = (115, 200, 0), (255, 140, 40), (0, 120, 255)  # BGR


def confusion(predicted: np.ndarray, truth: np.ndarray) -> dict[str, int]:
    tp = int(np.count_nonzero(predicted & truth))
    fp, fn = int(np.count_nonzero(predicted)) - tp, int(np.count_nonzero(truth)) - tp
    return {"tp": tp, "fp": fp, "fn": fn, "tn": truth.size - tp - fp - fn}


def pooled_f1(pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> float:
    """F1 over all the pixels of (predicted, truth) pairs."""
    total: Counter[str] = Counter()
    for predicted, truth in pairs:
        total.update(confusion(predicted, truth))
    return float(np.nan_to_num(pixel_scores(total)["f1"]))


def pixel_scores(counts: Mapping[str, int | np.ndarray], /) -> dict[str, np.ndarray]:
    """The paper's four scores, and recall in each band. A score with nothing to divide by is NaN."""
    tp, fp, fn, tn = (counts[name] for name in ("tp", "fp", "fn", "tn"))
    ratios = {
        "accuracy": (tp + tn, tp + fp + fn + tn),
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "f1": (2 * tp, 2 * tp + fp + fn),
    }
    ratios |= {f"recall_{band}": (counts[f"{band}_found"], counts[band]) for band in BANDS if band in counts}
    with np.errstate(invalid="ignore"):
        return {name: np.divide(*ratio) for name, ratio in ratios.items()}


@dataclass(frozen=True)
class MaskEvaluator:
    threshold: Annotated[float, Field(gt=0, lt=1)]
    small_below_px: PositiveInt
    large_from_px: PositiveInt
    faint_below_levels: PositiveFloat
    """A labelled object is faint if its mean is within this many grey levels of the background."""

    legend = "Each pair is a test frame and its result: green found, blue missed, orange false."
    gallery_columns = 2

    def read(self, folder: Path, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        return read_pair(folder, sample)

    def count(self, frame: np.ndarray, probability: np.ndarray, truth: np.ndarray) -> dict[str, int]:
        predicted = probability > self.threshold
        objects = cv2.connectedComponents(truth.astype(np.uint8))[1][truth] - 1
        area, found = np.bincount(objects), np.bincount(objects, predicted[truth])
        faint = np.abs(np.bincount(objects, frame[truth]) / area - GREY) < self.faint_below_levels
        small, large = area < self.small_below_px, area >= self.large_from_px
        counts = confusion(predicted, truth)
        for band, member in zip(BANDS, (small, ~small & ~large, large, faint, ~faint), strict=True):
            counts |= {band: int(area[member].sum()), f"{band}_found": int(found[member].sum())}
        return counts

    def timed(self, frame: np.ndarray) -> np.ndarray:
        return frame

    def picture(self, frame: np.ndarray, probability: np.ndarray, truth: np.ndarray) -> np.ndarray:
        predicted = probability > self.threshold
        plain = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
        marked = plain.copy()
        marked[truth], marked[predicted], marked[predicted & truth] = _MISSED, _FALSE, _FOUND
        return np.hstack([plain, marked])
