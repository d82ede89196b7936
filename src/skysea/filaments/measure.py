"""A filament's position, area, spine and tilt on the solar surface."""

from dataclasses import dataclass

import numpy as np

from skysea.filaments.disk import Disk
from skysea.filaments.ephemeris import SOLAR_RADIUS_MM
from skysea.filaments.sphere import View, west_and_north
from skysea.vision.spine import spine_pixels


@dataclass(frozen=True)
class Shape:
    centre: np.ndarray
    """The surface point under the centre of area."""
    area_mm2: float
    length_mm: float
    tilt_deg: float
    """The long axis against the parallel, from -90 to 90; positive if the western end is further north."""
    spine: np.ndarray
    """Surface points from end to end."""


def measure(xy: np.ndarray, disk: Disk, view: View) -> Shape:
    """`xy` lists the pixels of one filament, whose pieces `bridged` joins."""
    points = view.to_surface(disk, xy)
    areas = view.pixel_areas_mm2(disk, points)
    centre = areas @ points
    centre /= np.linalg.norm(centre)
    spine = view.to_surface(disk, spine_pixels(xy))
    length = SOLAR_RADIUS_MM * np.linalg.norm(np.diff(spine, axis=0), axis=1).sum()
    return Shape(centre, float(areas.sum()), float(length), tilt_deg(points, areas, centre), spine)


def tilt_deg(points: np.ndarray, areas: np.ndarray, centre: np.ndarray) -> float:
    west, north = west_and_north(centre) @ points.T
    return float(np.degrees(np.arctan2(2 * areas @ (west * north), areas @ (west**2 - north**2))) / 2)
