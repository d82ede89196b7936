"""A fisheye camera, and the emission layer that it looks at.

Pixels are 0-based (column, row) in the file's own order. A place on the layer is given in km east
and north of the zenith, measured along the layer.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

EARTH_RADIUS_KM = 6371.0
LOWEST_ELEVATION_DEG = 15.0
_RADII = np.linspace(0, 1.2, 1201)


class Camera(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    size_px: tuple[PositiveInt, PositiveInt]
    """Columns and rows."""
    zenith_px: tuple[float, float]
    horizon_px: PositiveFloat
    rotation_deg: float
    """How far north is turned from the direction of rising rows, towards east."""
    mirrored: bool = False
    """False if east lies counter-clockwise of north when the first row is on top, as when looking up."""
    lens: tuple[float, float, float] = (-np.pi / 2, 0.0, 0.0)
    """Elevation in radians is pi/2 + b r + c r^2 + d r^3, where r is in units of `horizon_px`."""
    layer_km: Annotated[float, Field(ge=50, le=500)]
    station: str | None = None
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[float, Field(ge=-180, le=360)] | None = None

    @model_validator(mode="after")
    def _is_a_fisheye(self) -> Self:
        if self._lens_table()[1][-1] < np.radians(90 - LOWEST_ELEVATION_DEG):
            raise ValueError(f"lens must fall steadily from the zenith to {LOWEST_ELEVATION_DEG:g} degrees")
        if not all(0 <= zenith < size for zenith, size in zip(self.zenith_px, self.size_px, strict=True)):
            raise ValueError("zenith_px lies outside size_px")
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("give both latitude and longitude, or neither")
        return self

    def to_sky(self, column: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Azimuth, clockwise from north, and zenith angle, in radians."""
        x, y = (column - self.zenith_px[0]) * self._handedness, row - self.zenith_px[1]
        azimuth = np.arctan2(x, y) - np.radians(self.rotation_deg)
        return azimuth, np.interp(np.hypot(x, y) / self.horizon_px, *self._lens_table())

    def to_pixel(self, azimuth: np.ndarray, zenith_angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        radius = self.horizon_px * np.interp(zenith_angle, *self._lens_table()[::-1])
        turn = azimuth + np.radians(self.rotation_deg)
        return self.zenith_px[0] + self._handedness * radius * np.sin(turn), self.zenith_px[1] + radius * np.cos(turn)

    def pixel_to_layer(self, column: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        azimuth, zenith_angle = self.to_sky(column, row)
        distance = layer_distance_km(zenith_angle, self.layer_km)
        return distance * np.sin(azimuth), distance * np.cos(azimuth)

    def layer_to_pixel(self, east: np.ndarray, north: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.to_pixel(np.arctan2(east, north), zenith_angle_at(np.hypot(east, north), self.layer_km))

    def pixels_per_km(self, east: float, north: float) -> np.ndarray:
        """The Jacobian there: rows are (column, row), and columns are (east, north)."""
        steps = np.array([[0.5, 0.0], [0.0, 0.5]])
        ahead, behind = (np.array(self.layer_to_pixel(*((east, north) + sign * steps).T)) for sign in (1, -1))
        return ahead - behind

    def wavelength_px(self, east: float, north: float, wavelength_km: float, direction_deg: float) -> float:
        """How many of the frame's own pixels lie between the crests of a wave there."""
        towards = np.array([np.sin(np.radians(direction_deg)), np.cos(np.radians(direction_deg))])
        return float(wavelength_km / np.linalg.norm(towards @ np.linalg.inv(self.pixels_per_km(east, north))))

    @property
    def site(self) -> tuple[float, float] | None:
        return None if self.latitude is None or self.longitude is None else (self.latitude, self.longitude)

    @property
    def _handedness(self) -> int:
        return -1 if self.mirrored else 1

    def _lens_table(self) -> tuple[np.ndarray, np.ndarray]:
        """Radii and their zenith angles, as far out as those keep growing."""
        angles = -np.polyval([*self.lens[::-1], 0], _RADII)
        end = np.argmin(np.append(np.diff(angles) > 0, False)) + 1
        return _RADII[:end], angles[:end]


def layer_distance_km(zenith_angle: np.ndarray, layer_km: float) -> np.ndarray:
    radius = EARTH_RADIUS_KM + layer_km
    return radius * (zenith_angle - np.arcsin(EARTH_RADIUS_KM / radius * np.sin(zenith_angle)))


def zenith_angle_at(distance_km: np.ndarray, layer_km: float) -> np.ndarray:
    radius = EARTH_RADIUS_KM + layer_km
    return np.arctan2(radius * np.sin(distance_km / radius), radius * np.cos(distance_km / radius) - EARTH_RADIUS_KM)


def van_rhijn(zenith_angle: np.ndarray, layer_km: float) -> np.ndarray:
    """How much brighter a thin layer looks along a slanting path than overhead."""
    return 1 / np.sqrt(1 - (EARTH_RADIUS_KM / (EARTH_RADIUS_KM + layer_km) * np.sin(zenith_angle)) ** 2)
