"""Positions against sunpy, and shapes against analytic cases."""

from datetime import UTC, datetime, timedelta

import astropy.units as u
import numpy as np
import pytest
import sunpy.map
from astropy.coordinates import angular_separation
from astropy.io import fits
from astropy.utils import iers
from sunpy.coordinates import sun as sunpy_sun
from sunpy.sun.models import differential_rotation

from skysea.filaments.disk import Disk
from skysea.filaments.ephemeris import SOLAR_RADIUS_MM, ephemeris
from skysea.filaments.measure import measure
from skysea.filaments.orientation import Orientation
from skysea.filaments.simulate import curve
from skysea.filaments.sphere import View, from_lat_lon, lat_lon, rotated

iers.conf.auto_download = False
pytestmark = pytest.mark.filterwarnings("ignore")
DISK = Disk(250.3, 261.7, 240)
TIME = datetime(2021, 9, 10, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("days", range(0, 16000, 1777))
def test_ephemeris(days):
    time = datetime(1980, 2, 3, 4, tzinfo=UTC) + timedelta(days)
    ours = ephemeris(time)
    assert ours.p_deg == pytest.approx(sunpy_sun.P(time).deg, abs=0.02)
    assert ours.b0_deg == pytest.approx(sunpy_sun.B0(time).deg, abs=0.01)
    assert ours.l0_deg == pytest.approx(sunpy_sun.L0(time).deg, abs=0.05)
    assert ours.distance_radii == pytest.approx(sunpy_sun.earth_distance(time).to_value(u.R_sun), rel=2e-4)


def sunpy_positions(header, xy):
    observer = {
        "HGLT_OBS": sunpy_sun.B0(TIME).deg,
        "HGLN_OBS": 0,
        "DSUN_OBS": sunpy_sun.earth_distance(TIME).to_value("m"),
    }
    solar_map = sunpy.map.Map(np.zeros((512, 512)), header | observer)
    points = solar_map.pixel_to_world(*(xy.T * u.pix)).heliographic_stonyhurst
    return points.lat.deg, points.lon.deg


def wcs_header(disk, angle, signs=(1, 1), form="CROTA2"):
    scale = sunpy_sun.angular_radius(TIME).to_value("arcsec") / disk.radius
    header = {"DATE-OBS": "2021-09-10T09:30:00", "CRPIX1": disk.x + 1, "CRPIX2": disk.y + 1, "CRVAL1": 0, "CRVAL2": 0}
    header |= {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN", "CUNIT1": "arcsec", "CUNIT2": "arcsec"}
    header |= {"CDELT1": signs[0] * scale, "CDELT2": signs[1] * scale}
    if form == "CROTA2":
        return header | {"CROTA2": angle}
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    matrix = np.array([[cos, -sin], [sin, cos]]) * (np.array(signs)[:, None] * scale if form == "CD" else 1)
    return header | {f"{form}{i + 1}_{j + 1}": matrix[i, j] for i in (0, 1) for j in (0, 1)}


@pytest.mark.parametrize("form", ["CROTA2", "PC", "CD"])
@pytest.mark.parametrize("signs", [(1, 1), (-1, 1), (1, -1), (-1, -1)])
@pytest.mark.parametrize("angle", [0, 23.5, -140])
def test_positions_under_any_header(form, signs, angle):
    header = wcs_header(DISK, angle, signs, form)
    xy = np.random.default_rng(0).uniform(-160, 160, (50, 2)) + np.array([DISK.x, DISK.y])
    view, complete, assumed = Orientation().view(header, TIME)
    assert complete and not assumed
    np.testing.assert_allclose(lat_lon(view.to_surface(DISK, xy)), sunpy_positions(header, xy), atol=0.02)


@pytest.mark.parametrize(("angle", "signs"), [(0, (1, 1)), (35, (1, 1)), (-110, (-1, 1)), (20, (1, -1))])
def test_the_catalogue_of_a_turned_or_mirrored_file(sun, photograph, detector, tmp_path, angle, signs):
    disk = Disk(312, 282, 258)
    header = wcs_header(disk, angle, signs)
    fits.writeto(
        tmp_path / "a.fits", photograph(600, disk, Orientation().view(header, TIME)[0])[0], fits.Header(header)
    )
    found = sorted(detector(tmp_path / "a.fits").filaments, key=lambda filament: filament.lat)
    ours = np.array([(filament.lat, filament.lon) for filament in found]).T
    np.testing.assert_allclose(ours, sunpy_positions(header, np.array([(f.x, f.y) for f in found])), atol=0.6)
    true = np.array(sorted(lat_lon(filament.points[25]) for filament in sun.filaments)).T
    arcs = angular_separation(*np.radians(ours)[::-1], *np.radians(true)[::-1])
    assert np.degrees(arcs).max() < 0.5


@pytest.mark.parametrize(
    ("change", "orientation"),
    [
        (np.rot90, Orientation(p_angle_deg=90)),
        (np.fliplr, Orientation(mirrored=True)),
        (np.flipud, Orientation(row_order="bottom-up")),
        (np.transpose, Orientation(p_angle_deg=90, mirrored=True)),
    ],
)
def test_options_undo_what_was_done_to_a_picture(change, orientation):
    picture = np.zeros((101, 101))
    picture[30, 80] = 1
    disk = Disk(50, 50, 50)
    upright = Orientation().view({}, TIME)[0].to_surface(disk, np.array([80, 30]))
    assert (upright[:2] > 0).all()  # North-west.
    changed = orientation.view({}, TIME)[0].to_surface(disk, np.argwhere(change(picture))[0, ::-1])
    np.testing.assert_allclose(changed, upright, atol=1e-9)


def test_celestial_north_up():
    # P runs from celestial north towards the east, which is counter-clockwise on the sky.
    p = sunpy_sun.P(TIME).deg
    equatorial = {"CTYPE1": "RA---TAN", "CDELT1": -1e-3, "CDELT2": 1e-3}
    for view, _, _ in (Orientation("ephemeris").view({}, TIME), Orientation().view(equatorial, TIME)):
        assert (view.p_angle_deg, view.mirrored) == (pytest.approx(p, abs=0.02), False)
    assert Orientation("ephemeris", mirrored=True).view({}, TIME)[0].p_angle_deg == pytest.approx(-p, abs=0.02)
    assert not Orientation("ephemeris", b0_deg=0).view({}, None)[1]


def test_plain_header_keywords_are_used_and_their_reading_recorded():
    view, complete, assumed = Orientation().view({"SOLAR_P": 12.5, "SOLAR_B0": -3, "ROWORDER": "TOP-DOWN"}, None)
    assert (view.p_angle_deg, view.b0_deg, view.row_order, complete) == (12.5, -3, "top-down", True)
    assert any("P angle" in note for note in assumed)


def test_rotation_is_sunpys():
    lat = np.arange(-60, 61, 15)
    expected = differential_rotation(3 * u.day, lat * u.deg, model="howard", frame_time="synodic").deg
    np.testing.assert_allclose(lat_lon(rotated(from_lat_lon(lat, 0), 3)), [lat, expected], atol=0.05)


def pixels_near(points, reach, disk, view):
    xy = np.argwhere(disk.distances((512, 512)) < disk.radius)[:, ::-1]
    return xy[(view.to_surface(disk, xy) @ points.T).max(axis=1) > np.cos(reach)]


@pytest.mark.parametrize(("lat", "lon"), [(0, 0), (30, -40), (-20, 62)])
def test_a_cap_has_its_area_wherever_it_lies(lat, lon):
    view = View(p_angle_deg=20, b0_deg=-6)
    shape = measure(pixels_near(from_lat_lon(lat, lon)[None], 0.1, DISK, view), DISK, view)
    assert shape.area_mm2 == pytest.approx(2 * np.pi * (1 - np.cos(0.1)) * SOLAR_RADIUS_MM**2, rel=0.01)
    np.testing.assert_allclose(lat_lon(shape.centre), (lat, lon), atol=0.06)


@pytest.mark.parametrize("tilt", [-70, -22.5, 0, 45, 85])
@pytest.mark.parametrize("lon", [0, 45])
def test_length_and_tilt_of_an_arc(tilt, lon):
    view = View(p_angle_deg=-15, b0_deg=5, mirrored=True)
    arc = np.vstack([curve(from_lat_lon(20, lon), tilt + turn, 0.15, np.zeros(60)) for turn in (0, 180)])
    shape = measure(pixels_near(arc, 0.008, DISK, view), DISK, view)
    assert shape.length_mm == pytest.approx((0.3 + 2 * 0.008) * SOLAR_RADIUS_MM, rel=0.03)
    assert shape.tilt_deg == pytest.approx(tilt, abs=1)


def test_the_spine_follows_bends_and_ignores_barbs():
    bend = curve(from_lat_lon(0, 0), 0, 0.4, np.full(100, 0.03))
    barb = curve(bend[50], 0, 0.05, np.zeros(20))
    shape = measure(pixels_near(np.vstack([bend, barb]), 0.008, DISK, View()), DISK, View())
    assert shape.length_mm == pytest.approx((0.4 + 2 * 0.008) * SOLAR_RADIUS_MM, rel=0.04)
