"""Sea level on a regular grid of latitude and longitude."""

from dataclasses import dataclass, replace

import numpy as np

EARTH_RADIUS_KM = 6371.0
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


@dataclass(frozen=True)
class Grid:
    """Rows run north and columns east, from the centre of the first cell. Longitudes run on past 180."""

    south: float
    west: float
    lat_step: float
    lon_step: float
    rows: int
    columns: int

    @property
    def lat(self) -> np.ndarray:
        return self.south + self.lat_step * np.arange(self.rows)

    @property
    def lon(self) -> np.ndarray:
        return self.west + self.lon_step * np.arange(self.columns)

    @property
    def is_periodic(self) -> bool:
        return abs(self.columns * self.lon_step - 360) < self.lon_step / 2

    @property
    def corner(self) -> np.ndarray:
        """The (longitude, latitude) of the outer north-western corner."""
        return np.array([self.west - self.lon_step / 2, self.south + (self.rows - 0.5) * self.lat_step])

    @property
    def span(self) -> np.ndarray:
        return np.array([self.columns * self.lon_step, self.rows * self.lat_step])

    def to_chart(self, lon_lat: np.ndarray) -> np.ndarray:
        """Degrees east and south of the corner: a chart's pixels, at one pixel a degree."""
        return (lon_lat - self.corner) * (1, -1)

    def from_chart(self, xy: np.ndarray) -> np.ndarray:
        return xy * (1, -1) + self.corner


@dataclass(frozen=True)
class SeaMap:
    height_m: np.ndarray
    """NaN on land, under ice and in gaps."""
    grid: Grid

    def sample(self, values: np.ndarray, lon_lat: np.ndarray) -> np.ndarray:
        """A field on this map's grid, interpolated at points; NaN beyond the grid."""
        from scipy.ndimage import map_coordinates

        grid = self.grid
        rows, columns = (lon_lat[..., 1] - grid.south) / grid.lat_step, (lon_lat[..., 0] - grid.west) / grid.lon_step
        return map_coordinates(values, [rows, columns], order=1, cval=np.nan)

    def widened(self, degrees: float) -> tuple["SeaMap", int]:
        """A map that goes round the world, with columns repeated at both ends; and how many at each."""
        if not self.grid.is_periodic:
            return self, 0
        extra = round(degrees / self.grid.lon_step)
        grid = replace(
            self.grid, west=self.grid.west - extra * self.grid.lon_step, columns=self.grid.columns + 2 * extra
        )
        return SeaMap(np.pad(self.height_m, ((0, 0), (extra, extra)), "wrap"), grid), extra


def signed(lon: np.ndarray) -> np.ndarray:
    """Longitudes, or differences of them, from -180 up to 180."""
    return (lon + 180) % 360 - 180
