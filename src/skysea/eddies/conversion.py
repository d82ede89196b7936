"""Between eddies and boxes on a chart."""

import numpy as np

from skysea.eddies.eddies import Eddies
from skysea.eddies.geostrophy import geostrophic_velocity
from skysea.eddies.scene import scaled
from skysea.eddies.seamap import KM_PER_DEGREE, Grid, SeaMap
from skysea.vision.boxes import CLASS, SCORE, box_of_outline, circle, polygons

_RINGS = np.linspace(0, 1, 7)


def boxes_of(eddies: Eddies, grid: Grid, pixels_per_degree: float = 1) -> np.ndarray:
    """The boxes around the outlines' moment ellipses, with their classes."""
    boxes = np.reshape([box_of_outline(grid.to_chart(outline)) for outline in eddies.outlines], (-1, 5))
    return np.column_stack([scaled(boxes, pixels_per_degree), eddies.anticyclonic])


def eddies_of(boxes: np.ndarray, sea: SeaMap, pixels_per_degree: float) -> Eddies:
    """Each box's inscribed ellipse stands for the outline, and smaller copies of it for the inner contours."""
    boxes = scaled(boxes, 1 / pixels_per_degree)
    outlines, centres = sea.grid.from_chart(polygons(boxes, circle(32)[::-1])), sea.grid.from_chart(boxes[:, :2])
    rings = centres[:, None, None] + _RINGS[:, None, None] * (outlines - centres[:, None])[:, None]
    anticyclonic = boxes[:, CLASS] == 1
    heights = np.ma.masked_invalid(sea.sample(sea.height_m, rings)) * np.where(anticyclonic, 1, -1)[:, None, None]
    amplitude = heights.max(axis=(1, 2)) - heights[:, -1].mean(axis=1)
    speed = (
        np.ma.masked_invalid(sea.sample(np.hypot(*geostrophic_velocity(sea)), rings[:, 1:])).mean(axis=2).max(axis=1)
    )
    lon, lat = centres.T
    radius = np.sqrt(boxes[:, 2] * boxes[:, 3] * np.cos(np.radians(lat))) / 2 * KM_PER_DEGREE
    cut = np.ma.getmaskarray(heights).sum(axis=(1, 2)) > 0
    measured = np.ma.filled(amplitude, np.nan), np.ma.filled(speed, np.nan)
    return Eddies(anticyclonic, lon, lat, radius, *measured, boxes[:, SCORE], cut, list(outlines))
