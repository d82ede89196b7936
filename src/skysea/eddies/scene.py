"""What eddy models take and give, and how the pipeline stores it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from skysea.eddies.seamap import Grid, SeaMap
from skysea.files import read_csv, write_csv
from skysea.vision.images import read_picture, write_picture
from skysea.vision.samples import Sample

CLASSES = ("cyclonic", "anticyclonic")
LEAST_SCORE = 0.05
_BOX_COLUMNS = ("x", "y", "width", "height", "angle", "class")


@dataclass(frozen=True)
class Scene:
    sea: SeaMap
    image: np.ndarray

    @property
    def pixels_per_degree(self) -> float:
        return self.image.shape[1] / self.sea.grid.span[0]


@dataclass(frozen=True)
class Prediction:
    boxes: np.ndarray
    """In the image's pixels, with class and score."""
    threshold: float
    """The score from which the model itself would count a box."""
    is_rotated: bool = True


def scaled(boxes: np.ndarray, factor: float) -> np.ndarray:
    result = boxes.copy()
    result[:, :4] *= factor
    return result


def read_boxes(path: Path) -> np.ndarray:
    return np.array([list(row.values()) for row in read_csv(path)], float).reshape(-1, len(_BOX_COLUMNS))


def write_boxes(path: Path, boxes: np.ndarray) -> None:
    write_csv(path, _BOX_COLUMNS, (dict(zip(_BOX_COLUMNS, box, strict=False)) for box in boxes.round(4).tolist()))


def read_chart(path: Path) -> np.ndarray:
    return read_picture(path, cv2.IMREAD_COLOR_RGB)


def write_chart(path: Path, image: np.ndarray) -> None:
    write_picture(path, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))


def write_scene(folder: Path, sample: Sample, scene: Scene, boxes: np.ndarray) -> None:
    """The chart, its boxes, and beside the chart the map itself, for models that take no picture."""
    write_chart(folder / sample.image, scene.image)
    write_boxes(folder / sample.label, boxes)
    grid = scene.sea.grid
    layout = np.array([grid.south, grid.west, grid.lat_step, grid.lon_step])
    np.save((folder / sample.image).with_suffix(".grid.npy"), layout)
    np.save((folder / sample.image).with_suffix(".npy"), scene.sea.height_m)


def read_scene(folder: Path, sample: Sample) -> tuple[Scene, np.ndarray]:
    image = folder / sample.image
    height = np.load(image.with_suffix(".npy"))
    grid = Grid(*np.load(image.with_suffix(".grid.npy")).tolist(), *height.shape)
    return Scene(SeaMap(height, grid), read_chart(image)), read_boxes(folder / sample.label)
