"""Surface currents from the slope of the sea."""

import numba
import numpy as np

from skysea.eddies.seamap import KM_PER_DEGREE, SeaMap

GRAVITY, EARTH_ROTATION = 9.81, 7.2921e-5
EQUATORIAL_BAND_DEG = 2.5


def geostrophic_velocity(sea: SeaMap) -> tuple[np.ndarray, np.ndarray]:
    """The paper's equation 1, u = -(g/f) dh/dy and v = (g/f) dh/dx, in m/s on the sphere.

    NaN on land, at the poles, and near the equator, where f vanishes and the balance does not hold.
    """
    lat = sea.grid.lat[:, None]
    lat = np.where((np.abs(lat) >= EQUATORIAL_BAND_DEG) & (np.abs(lat) < 89.9), np.radians(lat), np.nan)
    factor = GRAVITY / (2 * EARTH_ROTATION * np.sin(lat)) / (1000 * KM_PER_DEGREE)
    height = np.pad(sea.height_m, ((2, 2), (0, 0)), constant_values=np.nan)
    edges = {"mode": "wrap"} if sea.grid.is_periodic else {"constant_values": np.nan}
    height = np.pad(height, ((0, 0), (2, 2)), **edges)
    u = _slope(height, 1, 0) * (-factor / sea.grid.lat_step)
    v = _slope(height, 0, 1) * (factor / (sea.grid.lon_step * np.cos(lat)))
    return u, v


@numba.njit(cache=True)
def _slope(padded: np.ndarray, down: int, right: int) -> np.ndarray:
    """The change per cell: to fourth order in the open sea, and from the cells that there are near a coast."""
    slope = np.full((padded.shape[0] - 4, padded.shape[1] - 4), np.nan)
    for r in range(2, padded.shape[0] - 2):
        for c in range(2, padded.shape[1] - 2):
            before, here, after = padded[r - down, c - right], padded[r, c], padded[r + down, c + right]
            if np.isnan(here):
                continue
            far = padded[r + 2 * down, c + 2 * right] - padded[r - 2 * down, c - 2 * right]
            for estimate in ((8 * (after - before) - far) / 12, (after - before) / 2, after - here, here - before):
                if not np.isnan(estimate):
                    slope[r - 2, c - 2] = estimate
                    break
    return slope
