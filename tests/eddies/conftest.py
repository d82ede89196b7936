import numpy as np
import pytest

from skysea.eddies.regions import as_dataset
from skysea.eddies.seamap import Grid, SeaMap
from skysea.eddies.simulate import eddy_field


@pytest.fixture(scope="session")
def ocean():
    def make(eddies, west=150, east=210, south=-45, north=45, step=0.25):
        """`eddies` are (lon, lat, sigma in km, height in m): Gaussians that are round on the sphere."""
        grid = Grid(
            south + step / 2, west + step / 2, step, step, round((north - south) / step), round((east - west) / step)
        )
        lon, lat, sigma, height = np.array(eddies, float).T
        side = 3.2 * sigma / 111.195
        boxes = np.column_stack(
            [grid.to_chart(np.column_stack([lon, lat])), side / np.cos(np.radians(lat)), side, 0 * lat]
        )
        return SeaMap(eddy_field(grid, boxes, height).round(4), grid)

    return make


@pytest.fixture(scope="session")
def pacific(ocean):
    """A high and a low in each hemisphere; one lies across the date line."""
    eddies = [(160, 30, 60, 0.2), (179.9, 35, 70, -0.15), (200, -30, 50, 0.1), (170, -38, 45, -0.25)]
    return as_dataset(ocean(eddies)).expand_dims(time=[np.datetime64("2020-03-01", "ns")])
