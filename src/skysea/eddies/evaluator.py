"""Scoring eddy boxes on a map."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from skysea.eddies.scene import LEAST_SCORE, Prediction, Scene, read_scene
from skysea.eddies.seamap import SeaMap
from skysea.vision.box_metrics import match
from skysea.vision.boxes import SCORE, circle, polygons, upright
from skysea.vision.samples import Sample

_ELLIPSE = circle(24)
_FRAME_PX = 600


@dataclass(frozen=True)
class EddyEvaluator:
    threshold: Annotated[float, Field(ge=LEAST_SCORE, le=1)] | None = None
    """None takes each model's own, which was chosen in validation."""
    min_iou: Annotated[float, Field(gt=0, le=1)] = 0.4
    margin_deg: NonNegativeFloat = 0.75
    """Eddies centred this near a map's edge are cut by it, and count neither way."""
    elongated_from: PositiveFloat = 1.8
    weak_below_m: PositiveFloat = 0.02

    legend = "Test maps: white boxes are true eddies found, magenta ones false, and black ellipses missed."
    gallery_columns = 2

    def read(self, folder: Path, sample: Sample) -> tuple[Scene, np.ndarray]:
        return read_scene(folder, sample)

    def count(self, scene: Scene, prediction: Prediction, truth: np.ndarray) -> dict[str, int]:
        """On the model's own kind of box, and on the common footing of the boxes' inscribed ellipses."""
        boxes, counted = self._kept(prediction), self._inside(scene, truth)
        own = match(boxes, truth if prediction.is_rotated else upright(truth), self.min_iou)
        common = match(boxes, truth, self.min_iou, _ELLIPSE)
        elongated = truth[:, 2:4].max(axis=1) >= self.elongated_from * truth[:, 2:4].min(axis=1)
        weak = _relief(scene, truth) < self.weak_below_m
        bands = {"": (own, True), "_common": (common, True), "_elongated": (common, elongated)}
        bands |= {"_round": (common, ~elongated), "_weak": (common, weak), "_strong": (common, ~weak)}
        counts: dict[str, int] = {}
        for suffix, (matches, member) in bands.items():
            found = np.isin(np.arange(len(truth)), matches)[counted & member]
            counts |= {f"tp{suffix}": int(found.sum()), f"fn{suffix}": int((~found).sum())}
            if member is True:
                counts[f"fp{suffix}"] = int(((matches < 0) & self._inside(scene, boxes)).sum())
        return counts

    def outcomes(self, scene: Scene, prediction: Prediction, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        """For choosing a threshold: the score of each box that counts, whether it hit, and the number of eddies."""
        boxes, counted = prediction.boxes, self._inside(scene, truth)
        matches = match(boxes, truth if prediction.is_rotated else upright(truth), self.min_iou)
        counts = np.where(matches >= 0, np.append(counted, False)[matches], self._inside(scene, boxes))
        return boxes[counts, SCORE], matches[counts] >= 0, int(counted.sum())

    def picture(self, scene: Scene, prediction: Prediction, truth: np.ndarray) -> np.ndarray:
        boxes = self._kept(prediction)
        matches = match(boxes, truth if prediction.is_rotated else upright(truth), self.min_iou)
        missed = ~np.isin(np.arange(len(truth)), matches) & self._inside(scene, truth)
        false = (matches < 0) & self._inside(scene, boxes)
        picture = np.zeros((_FRAME_PX, _FRAME_PX, 3), np.uint8)
        part = scene.image[:_FRAME_PX, :_FRAME_PX, ::-1]
        picture[: part.shape[0], : part.shape[1]] = part
        drawn = [polygons(boxes[matches >= 0]), polygons(boxes[false]), polygons(truth[missed], _ELLIPSE)]
        for shapes, colour in zip(drawn, [(255, 255, 255), (255, 0, 255), (0, 0, 0)], strict=True):
            cv2.polylines(picture, shapes.astype(np.int32), True, colour, 2, cv2.LINE_AA)
        return picture

    def timed(self, scene: Scene) -> Scene:
        """The paper's frame: one tile, from the north-western corner."""
        image, grid = scene.image[:_FRAME_PX, :_FRAME_PX], scene.sea.grid
        rows, columns = np.rint(np.divide(image.shape[:2], scene.image.shape[:2]) * (grid.rows, grid.columns)).astype(
            int
        )
        grid = replace(grid, south=grid.lat[-rows], rows=rows, columns=columns)
        return Scene(SeaMap(scene.sea.height_m[-rows:, :columns], grid), image)

    def _kept(self, prediction: Prediction) -> np.ndarray:
        threshold = prediction.threshold if self.threshold is None else self.threshold
        return prediction.boxes[prediction.boxes[:, SCORE] >= threshold]

    def _inside(self, scene: Scene, boxes: np.ndarray) -> np.ndarray:
        margin = self.margin_deg * scene.pixels_per_degree
        return ((boxes[:, :2] >= margin) & (boxes[:, :2] <= np.array(scene.image.shape[1::-1]) - margin)).all(axis=1)


def _relief(scene: Scene, boxes: np.ndarray) -> np.ndarray:
    """How far each box's centre stands above or below its ellipse."""
    points = np.concatenate([boxes[:, None, :2], polygons(boxes, _ELLIPSE)], axis=1) / scene.pixels_per_degree
    heights = scene.sea.sample(scene.sea.height_m, scene.sea.grid.from_chart(points))
    return np.abs(np.ma.masked_invalid(heights[:, 1:] - heights[:, :1]).mean(axis=1)).filled(0)
