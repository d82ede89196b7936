"""One rule for every model: a detection is its upright box, and matches a front whose box it overlaps enough."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from skysea.fronts import kabx
from skysea.fronts.colours import coloured
from skysea.fronts.found import Found
from skysea.fronts.grid import GREYS_PER_DB, Grid, prepared_grid
from skysea.fronts.outlines import masks_of, read_outlined
from skysea.vision.box_evaluator import BoxEvaluator
from skysea.vision.box_metrics import box_scores
from skysea.vision.corners import around_masks
from skysea.vision.samples import Sample

_FOUND, _MISSED, _LINE = (255, 255, 255), (0, 255, 255), (255, 0, 255)  # BGR
_FLANK_KM = 3


@dataclass(frozen=True)
class Truth:
    boxes: np.ndarray
    """Corners, and the front's contrast in dB."""
    grid: Grid
    event: kabx.Labels | None


@dataclass(frozen=True)
class FrontEvaluator:
    threshold: Annotated[float, Field(gt=0, le=1)] | None
    """For all but average precision. None takes each model's own, which was chosen in validation."""
    min_iou: Annotated[float, Field(gt=0, le=1)]
    faint_below_db: PositiveFloat
    strong_from_db: PositiveFloat

    legend = "Test maps: white boxes are true fronts found, orange ones false, and yellow ones missed."
    gallery_columns = 5

    def read(self, folder: Path, sample: Sample) -> tuple[np.ndarray, Truth]:
        image, outlines = read_outlined(folder, sample)
        grid, masks = prepared_grid(folder), masks_of(outlines, len(image))
        boxes = np.column_stack([around_masks(masks), [contrast_db(image, mask, grid.pixel_km) for mask in masks]])
        return image, Truth(boxes, grid, kabx.read_labels(folder, sample) if sample.split == kabx.SPLIT else None)

    def count(self, image: np.ndarray, found: Found, truth: Truth) -> dict[str, Any]:
        counts = self._by_boxes.count(image, found, truth.boxes)
        if truth.event:
            counts |= truth.event.count(kabx.drawn([truth.grid.to_km(line) for _, line in found.lines(self.threshold)]))
        return counts

    def picture(self, image: np.ndarray, found: Found, truth: Truth) -> np.ndarray:
        self._by_boxes.draw(picture := coloured(image), found, truth.boxes, _FOUND, _MISSED)
        cv2.polylines(picture, [line.astype(np.int32) for _, line in found.lines(self.threshold)], False, _LINE)
        return np.pad(picture, ((1, 1), (1, 1), (0, 0)), constant_values=96)

    @property
    def _by_boxes(self) -> BoxEvaluator:
        return BoxEvaluator(self.threshold, self.min_iou, self.faint_below_db, self.strong_from_db)

    def timed(self, image: np.ndarray) -> np.ndarray:
        return image


def contrast_db(image: np.ndarray, mask: np.ndarray, pixel_km: float) -> float:
    """The brightest third of a labelled front, above the mean of the 3 km around it."""
    around = cv2.dilate(mask, np.ones((2 * round(_FLANK_KM / pixel_km) + 1,) * 2, np.uint8)) > mask
    return float(np.quantile(image[mask > 0], 5 / 6) - (image[around].mean() if around.any() else 0)) / GREYS_PER_DB


def front_scores(counts: Mapping[str, Any], /) -> dict[str, Any]:
    """The paper's three rates are shares of the true fronts; FAR is a share of the detections."""
    scores: dict[str, Any] = {}
    with np.errstate(invalid="ignore", divide="ignore"):
        if "tp" in counts:
            tp, fp, fn = counts["tp"], counts["fp"], counts["fn"]
            scores = box_scores(counts) | {"pod": np.divide(tp, tp + fn), "miss_rate": np.divide(fn, tp + fn)}
            scores |= {
                "false_rate": np.where(tp + fn > 0, np.divide(fp, tp + fn), np.nan),
                "false_fronts": np.add(fp, 0.0),
            }
            scores |= {"far": np.divide(fp, tp + fp), "csi": np.divide(tp, tp + fp + fn)}
        if "scans_hit" in counts:
            scores |= {"scans_hit": counts["scans_hit"], "in_band": np.divide(counts["line_in_band"], counts["line"])}
            scores["line_found"] = np.divide(counts["labelled_found"], counts["labelled"])
    return scores
