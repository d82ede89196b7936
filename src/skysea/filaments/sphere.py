"""Between pixels and the solar surface.

A surface point is a unit vector in Stonyhurst axes: x to the west, y to the north pole, z towards
the central meridian. Longitude is positive to the west.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from skysea.filaments.disk import Disk
from skysea.filaments.ephemeris import AU_IN_SOLAR_RADII, SOLAR_RADIUS_MM

RowOrder = Literal["top-down", "bottom-up"]


@dataclass(frozen=True)
class View:
    """How an image shows the Sun, once it is displayed with its rows in `row_order`."""

    p_angle_deg: float = 0.0
    """Solar north, counter-clockwise from up."""
    b0_deg: float = 0.0
    mirrored: bool = False
    """With north turned up, west is on the left."""
    row_order: RowOrder = "top-down"
    distance_radii: float = AU_IN_SOLAR_RADII

    def to_surface(self, disk: Disk, xy: np.ndarray) -> np.ndarray:
        """The surface points under pixels. Pixels off the disk fall on the limb."""
        sky = (xy - (disk.x, disk.y)) @ self._pixel_to_sky().T / disk.radius
        sky /= np.maximum(np.linalg.norm(sky, axis=-1, keepdims=True), 1)
        # Follow each line of sight from the observer to the sphere (Thompson 2006, A&A 449, 791).
        distance = self.distance_radii
        sight = np.concatenate([sky, np.full_like(sky[..., :1], -np.sqrt(distance**2 - 1))], axis=-1)
        sight /= np.linalg.norm(sight, axis=-1, keepdims=True)
        nearest = -distance * sight[..., 2:]
        reach = nearest - np.sqrt(np.maximum(nearest**2 - distance**2 + 1, 0))
        return (reach * sight + (0, 0, distance)) @ self._tilt().T

    def mu(self, points: np.ndarray) -> np.ndarray:
        """The cosine of the angle between the vertical and the line of sight; negative behind the limb."""
        towards = points @ self._tilt()[:, 2]
        distance = self.distance_radii
        return (distance * towards - 1) / np.sqrt(distance**2 - 2 * distance * towards + 1)

    def pixel_areas_mm2(self, disk: Disk, points: np.ndarray) -> np.ndarray:
        """The surface that a pixel covers at each point, foreshortening included."""
        depth = (self.distance_radii - points @ self._tilt()[:, 2]) / self.distance_radii
        outermost = np.sqrt(1 / disk.radius)  # Half a pixel inside the limb.
        return (SOLAR_RADIUS_MM * depth / disk.radius) ** 2 / np.maximum(self.mu(points), outermost)

    def _pixel_to_sky(self) -> np.ndarray:
        """From (column, row) steps to (west, north) on the sky."""
        cos, sin = np.cos(np.radians(self.p_angle_deg)), np.sin(np.radians(self.p_angle_deg))
        west = np.array([cos, sin]) * (-1 if self.mirrored else 1)
        return np.array([west, [-sin, cos]]) * (1, 1 if self.row_order == "bottom-up" else -1)

    def _tilt(self) -> np.ndarray:
        cos, sin = np.cos(np.radians(self.b0_deg)), np.sin(np.radians(self.b0_deg))
        return np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])


def lat_lon(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y, z = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(y, np.hypot(x, z))), np.degrees(np.arctan2(x, z))


def from_lat_lon(lat_deg: np.ndarray | float, lon_deg: np.ndarray | float) -> np.ndarray:
    lat, lon = np.broadcast_arrays(np.radians(lat_deg), np.radians(lon_deg))
    return np.stack([np.cos(lat) * np.sin(lon), np.sin(lat), np.cos(lat) * np.cos(lon)], axis=-1)


def west_and_north(point: np.ndarray) -> np.ndarray:
    """The two unit vectors along the surface at a point, as rows."""
    west = np.cross((0, 1, 0), point)
    west /= np.linalg.norm(west)
    return np.stack([west, np.cross(point, west)])


def rotated(points: np.ndarray, days: np.ndarray | float) -> np.ndarray:
    """Points carried by the differential rotation of magnetic features (Howard et al. 1990), seen from the Earth."""
    lat, lon = lat_lon(points)
    sine_squared = points[..., 1] ** 2
    sidereal = 14.326 - 2.119 * sine_squared - 1.832 * sine_squared**2
    return from_lat_lon(lat, lon + (sidereal - 0.9856) * days)
