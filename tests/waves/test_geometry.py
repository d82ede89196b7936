from datetime import UTC

import numpy as np
import pytest
from astropy import coordinates, time, units
from astropy.utils import iers
from typer.testing import CliRunner

from skysea.cli import app
from skysea.errors import InputError
from skysea.waves.calibration import fit_camera, read_stars
from skysea.waves.camera import EARTH_RADIUS_KM, layer_distance_km, van_rhijn
from skysea.waves.camera_file import read_camera
from skysea.waves.frames import write_mango
from skysea.waves.projection import Projection
from skysea.waves.screening import sun_and_moon


def test_the_layer_against_a_traced_ray():
    angle, steps = np.radians(70), np.linspace(0, 400, 400_001)
    x, y = steps * np.sin(angle), EARTH_RADIUS_KM + steps * np.cos(angle)
    height = np.hypot(x, y) - EARTH_RADIUS_KM
    at = np.searchsorted(height, 87)
    assert layer_distance_km(angle, 87) == pytest.approx((EARTH_RADIUS_KM + 87) * np.arctan2(x[at], y[at]), abs=0.01)
    assert van_rhijn(angle, 87) == pytest.approx(np.ptp(steps[abs(height - 87) < 0.5]), rel=2e-3)


def test_an_even_layer_maps_evenly(backdrop):
    camera = backdrop.camera
    zenith_angle = camera.to_sky(*np.indices((512, 512))[::-1])[1]
    frame = 300 + np.where(zenith_angle < 1.5, 1000 * van_rhijn(zenith_angle, camera.layer_km), 0)
    projection = Projection(camera, 512)
    assert projection(frame.astype(np.float32), 128)[projection.seen(128) > 0] == pytest.approx(1000, rel=0.005)


def test_real_stars_land_where_they_stand_in_the_sky(real_data):
    """No simulator takes part, so a mirror flip cannot cancel."""
    good = [
        path
        for path in real_data.glob("waves/mango/calibration/*.ini")
        if path.stem not in ("cvo-greenline", "mto-redline")
    ]
    assert len(good) == 10
    for path in good:
        camera, stars = read_camera(path), read_stars(path.with_name(f"starcal-{path.stem}.txt"))
        fit = fit_camera(stars, size_px=camera.size_px, layer_km=camera.layer_km)
        assert not fit.strays
        assert max(np.sqrt(np.mean(stars.misses_px(each) ** 2)) for each in (camera, fit.camera)) < 2

        index, frame = np.argmin(abs(stars.zenith_angle - 0.7)), np.zeros((519, 695), np.float32)
        frame[round(stars.pixels[index, 1]), round(stars.pixels[index, 0])] = 1
        row, column = np.unravel_index(Projection(camera, 512)(frame, 512).argmax(), (512, 512))
        bearing = np.arctan2(column - 255.5, 255.5 - row)
        assert abs(np.angle(np.exp(1j * (bearing - stars.azimuth[index])), deg=True)) < 2


def test_a_misnamed_real_star_is_named_and_does_no_harm(real_data):
    fit = fit_camera(
        read_stars(real_data / "waves/mango/calibration/starcal-mto-redline.txt"), size_px=(695, 519), layer_km=250
    )
    assert (fit.strays, fit.rms_px < 2) == (["54827"], True)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("form", ["{} {} {} {} {}\n", "{},{},{},{},{}\r\n", "{0};{4};{3};{1};{2};{1}\n"])
def test_calibrate_recovers_a_camera(backdrop, tmp_path, mirrored, form):
    true, rng = backdrop.camera.model_copy(update={"mirrored": mirrored}), np.random.default_rng(0)
    azimuth, elevation = rng.uniform(0, 360, 25), rng.uniform(18, 88, 25)
    pixels = np.array(true.to_pixel(np.radians(azimuth), np.radians(90 - elevation))) + rng.normal(0, 0.3, (2, 25))
    rows = [("name", "az", "el", "x", "y"), *zip(["Alpha Cen"] * 25, azimuth, elevation, *pixels, strict=True)]
    (tmp_path / "stars.csv").write_text("\ufeff" + "".join(form.format(*row) for row in rows))
    write_mango(tmp_path / "a.hdf5", np.zeros((512, 512), np.uint16), station="abc", latitude=40.0, longitude=-100.0)
    command = f"calibrate {tmp_path}/stars.csv --frame {tmp_path}/a.hdf5 --layer-km 87 --out {tmp_path}/c.yaml".split()
    assert CliRunner().invoke(app, command).exit_code == 0
    camera = read_camera(tmp_path / "c.yaml")
    assert (camera.mirrored, camera.station, camera.site) == (mirrored, "abc", (40, -100))
    places = rng.uniform(-150, 150, (2, 100))
    assert np.array(camera.pixel_to_layer(*true.layer_to_pixel(*places))) == pytest.approx(places, abs=2)
    assert "exists" in CliRunner().invoke(app, command).output


def test_stars_that_fit_no_lens_are_refused(tmp_path):
    np.savetxt(tmp_path / "stars.txt", np.random.default_rng(0).uniform(10, [360, 90, 500, 500], (20, 4)))
    with pytest.raises(InputError, match=r"no usable camera|no fisheye"):
        fit_camera(read_stars(tmp_path / "stars.txt"), size_px=(512, 512), layer_km=87)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("layer_km", "height_km", "layer_km"),
        ("layer_km: 87.0", "layer_km: 87000", "layer_km"),
        ("size_px: [512, 512]", "size_px: [64, 64]", "zenith_px"),
        ("lens: [", "lens: [[", "cannot read"),
        ("mirrored", "layer_km: 97\nmirrored", "duplicate"),
    ],
)
def test_a_faulty_camera_file_is_named(camera_file, edit, old, new, named):
    edit(camera_file, old, new)
    with pytest.raises(InputError, match=named):
        read_camera(camera_file)


def test_the_sun_and_the_moon_against_astropy():
    rng = np.random.default_rng(0)
    times = time.Time("2005-01-01") + rng.uniform(0, 7000, 30) * units.day
    latitudes, longitudes = rng.uniform(-80, 80, 30), rng.uniform(-180, 180, 30)
    places = coordinates.EarthLocation.from_geodetic(longitudes, latitudes)
    with iers.conf.set_temp("auto_download", False):
        sun, moon = (coordinates.get_body(name, times, places) for name in ("sun", "moon"))
        heights = [body.transform_to(coordinates.AltAz(obstime=times, location=places)).alt.deg for body in (sun, moon)]
    ours = np.array(list(map(sun_and_moon, times.to_datetime(UTC), zip(latitudes, longitudes, strict=True))))
    np.testing.assert_allclose(ours[:, :2].T, heights, atol=0.5)
    assert ours[:, 2] == pytest.approx((1 - np.cos(sun.separation(moon).rad)) / 2, abs=0.02)
