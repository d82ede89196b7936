import numpy as np
import pytest
import shapely
from scipy.ndimage import gaussian_filter, maximum_filter, zoom
from skimage.measure import find_contours

from skysea.eddies.classical import ClosedContours
from skysea.eddies.geostrophy import geostrophic_velocity
from skysea.eddies.highpass import bessel_kernel, high_pass
from skysea.eddies.render import Chart
from skysea.eddies.seamap import Grid, SeaMap

WORLD = Grid(-90, -180, 1, 1, 181, 360)


def turbulence(seed, shape=(90, 120), cells=3):
    field = gaussian_filter(np.random.default_rng(seed).standard_normal(shape), cells, mode="wrap")
    return 0.08 * field / field.std()


def test_geostrophy_on_the_sphere_across_the_date_line():
    lon, lat = np.radians(np.meshgrid(WORLD.lon, WORLD.lat))
    u, v = geostrophic_velocity(SeaMap(np.sin(5 * lon + 1) * np.cos(3 * lat), WORLD))
    defined = (np.abs(WORLD.lat) > 2.5) & (np.abs(WORLD.lat) < 90)
    assert np.isnan(u[~defined]).all() and np.isnan(v[~defined]).all()
    rows = defined & (np.abs(WORLD.lat) < 88)
    lon, lat = lon[rows], lat[rows]
    factor = 9.81 / (2 * 7.2921e-5 * np.sin(lat)) / 6.371e6
    np.testing.assert_allclose(u[rows], factor * 3 * np.sin(5 * lon + 1) * np.sin(3 * lat), atol=1e-5)
    np.testing.assert_allclose(v[rows], factor * 5 * np.cos(5 * lon + 1) * np.cos(3 * lat) / np.cos(lat), atol=1e-5)


def test_a_coast_does_not_disturb_the_current():
    grid = Grid(30, 0, 0.25, 0.25, 20, 20)
    slope = np.tile(0.01 * np.arange(20.0), (20, 1))
    coast = slope.copy()
    coast[5:12, 6:11] = np.nan
    open_sea, coastal = (geostrophic_velocity(SeaMap(height, grid))[1] for height in (slope, coast))
    np.testing.assert_allclose(coastal, np.where(np.isnan(coast), np.nan, open_sea))


@pytest.mark.parametrize("grid", [Grid(-60, -180, 0.5, 0.5, 241, 720), Grid(30, 170, 0.125, 0.125, 128, 200)])
def test_the_high_pass_is_the_direct_sum(grid):
    height = turbulence(0, (grid.rows, grid.columns)) + 0.02 * grid.lat[:, None]
    height[40:70, 20:90] = np.nan
    filtered = high_pass(SeaMap(height, grid), 500).height_m
    np.testing.assert_array_equal(np.isnan(filtered), np.isnan(height))
    lon, lat = np.radians(np.meshgrid(grid.lon, grid.lat))
    for cell in [(0, 0), (39, 50), (100, grid.columns - 1), (grid.rows - 8, 111)]:
        cosine = np.sin(lat) * np.sin(lat[cell]) + np.cos(lat) * np.cos(lat[cell]) * np.cos(lon - lon[cell])
        weights = bessel_kernel(6371 * np.arccos(np.minimum(cosine, 1)) / 500) * np.isfinite(height)
        assert filtered[cell] == pytest.approx(height[cell] - np.nansum(weights * height) / weights.sum(), abs=5e-4)


@pytest.mark.parametrize(("lat", "height"), [(35, 0.2), (35, -0.2), (-35, 0.2), (-60, -0.2)])
def test_a_gaussian_eddy(ocean, lat, height):
    sea = ocean([(10.07, lat, 70, height)], 0, 20, lat - 8, lat + 8)
    eddies = ClosedContours().find(sea)
    assert eddies.anticyclonic.tolist() == [height > 0]
    assert (eddies.lon[0], eddies.lat[0]) == pytest.approx((10.07, lat), abs=0.02)
    assert eddies.amplitude_m[0] == pytest.approx(0.2, abs=0.006)
    level = np.abs(sea.height_m).max() - eddies.amplitude_m[0]
    if level > 1e-3:
        assert eddies.radius_km[0] == pytest.approx(70 * np.sqrt(2 * np.log(0.2 / level)), rel=0.02)
    coriolis = 2 * 7.2921e-5 * np.sin(np.radians(abs(lat)))
    assert eddies.speed_m_s[0] == pytest.approx(9.81 / coriolis * 0.2 / 70e3 * np.exp(-0.5), rel=0.04)
    # Anticyclones turn clockwise in the north, and the other way in the south.
    north_side = sea.sample(geostrophic_velocity(sea)[0], np.array([[10, lat + 0.6]]))[0]
    assert (north_side > 0) == ((height > 0) == (lat > 0))


def test_on_the_equator_only_the_speed_is_unknown(ocean):
    eddies = ClosedContours().find(ocean([(10, 0.5, 50, 0.1)], 0, 20, -8, 8))
    assert len(eddies) == 1
    assert np.isnan(eddies.speed_m_s[0])
    assert eddies.lat[0] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_outlines_are_contours_around_one_peak_and_never_overlap(seed):
    height, grid = turbulence(seed), Grid(20, 0, 0.25, 0.25, 90, 120)
    height[30:45, 40:70] = np.nan
    eddies = ClosedContours().find(SeaMap(height, grid))
    assert len(eddies) > 30
    shapes = np.array([shapely.Polygon((outline - (0, 20)) / 0.25) for outline in eddies.outlines])
    assert shapely.is_valid(shapes).all() and shapely.is_ccw(shapely.get_exterior_ring(shapes)).all()
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())
    rows, columns = np.indices(height.shape)
    for shape, high, amplitude in zip(shapes, eddies.anticyclonic, eddies.amplitude_m, strict=True):
        field, inside = height if high else -height, shapely.contains_xy(shape, columns, rows)
        level = field[inside].max() - amplitude
        peaks = field == maximum_filter(np.nan_to_num(field, nan=-9), 3)
        assert np.sum(peaks & inside & (field > level + 0.004)) <= 1
        lines = shapely.MultiLineString([line[:, ::-1] for line in find_contours(field, level)])
        assert shapely.distance(shapely.points(shape.exterior.coords), lines).max() < 0.021


def test_one_field_at_three_resolutions_gives_matching_eddies():
    finest = zoom(turbulence(1, (100, 120), 3.5), 6, grid_mode=True, mode="grid-wrap")
    found = []
    for skip in (6, 3, 2):  # 1/4, 1/8 and 1/12 degree.
        height = finest[::skip, ::skip]
        found.append(ClosedContours().find(SeaMap(height, Grid(20, 0, skip / 24, skip / 24, *height.shape))))
    coarse = found[0]
    for fine in found[1:]:
        distance = np.hypot(coarse.lon[:, None] - fine.lon, coarse.lat[:, None] - fine.lat)
        paired = distance.min(axis=1) < 0.25
        assert 2 * paired.sum() / (len(coarse) + len(fine)) > 0.93
        assert np.median(np.abs(fine.radius_km[distance.argmin(axis=1)] / coarse.radius_km - 1)[paired]) < 0.03


def test_turning_the_globe_only_moves_the_eddies():
    height, grid = turbulence(2, (60, 720)), Grid(20, -180, 0.5, 0.5, 60, 720)
    plain, turned = (ClosedContours().find(SeaMap(np.roll(height, shift, 1), grid)) for shift in (0, 333))
    np.testing.assert_allclose(np.sort((plain.lon + 333 / 2) % 360), np.sort(turned.lon % 360), atol=1e-6)
    np.testing.assert_allclose(np.sort(plain.radius_km), np.sort(turned.radius_km))


def test_an_eddy_against_land_is_flagged(ocean):
    sea = ocean([(5, 30, 60, 0.2), (15, 30, 60, 0.2)], 0, 20, 22, 38)
    bowl = (
        0.002 * ((sea.grid.lon - 15) ** 2 + (sea.grid.lat[:, None] - 30) ** 2) * (sea.grid.lon > 8)
    )  # Bounds the eastern eddy.
    eddies = ClosedContours().find(SeaMap(np.where(sea.grid.lon < 3.9, np.nan, sea.height_m + bowl), sea.grid))
    assert [eddies.cut[np.abs(eddies.lon - lon).argmin()] for lon in (5, 15)] == [True, False]


def test_a_chart_has_north_up_highs_red_and_land_black(ocean):
    sea = ocean([(3, 37, 80, 0.2), (8, 32, 80, -0.2)], 0, 10, 30, 40)
    sea.height_m[:4, :4] = np.nan
    image = Chart()(sea).astype(int)
    assert image.shape == (320, 320, 3)
    redness = gaussian_filter(image[..., 0] - image[..., 2], 8)
    assert redness[96, 96] > 50 and redness[256, 256] < -50
    assert not image[-28:, :28].any()
