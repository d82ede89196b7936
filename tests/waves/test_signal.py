"""Star removal, differences and wave parameters."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest
from scipy.ndimage import median_filter

from skysea.catalogue.times import spell_starts
from skysea.files import read_csv
from skysea.waves.camera_file import read_camera
from skysea.waves.frames import Header, read_header, read_pixels
from skysea.waves.measure import measure
from skysea.waves.projection import Projection
from skysea.waves.screening import screen
from skysea.waves.sequence import Sequence
from skysea.waves.series import unbroken_runs
from skysea.waves.stars import remove_stars, star_positions


def test_stars_go_as_with_a_median_filter_and_short_waves_stay(backdrop):
    rng, stars = np.random.default_rng(0), backdrop.stars[128:384, 128:384]
    sky = 3000 + 100 * rng.standard_normal(stars.shape, np.float32)

    def left(clean):
        return cv2.GaussianBlur(clean(sky + stars) - clean(sky), (0, 0), 2).std()

    assert left(lambda frame: remove_stars(frame).sky) < left(lambda frame: median_filter(frame, 11))
    wave = 200 * np.cos(2 * np.pi * np.arange(256) / 6.3)
    assert np.mean(remove_stars(sky + stars + wave).sky * wave) / np.mean(wave**2) > 0.8


def test_hot_pixels_are_removed_and_are_not_stars():
    frame = np.random.default_rng(0).normal(3000, 100, (200, 200))
    frame[20:180:20, 20:180:20] = 30000
    field = remove_stars(frame.astype(np.uint16))
    assert (len(star_positions(field, 6)), field.sky.max() < 3600) == (0, True)


def test_screening_agrees_with_mangos_labels(real_data):
    folder, agrees = real_data / "waves/mango", []
    for row in (row for row in read_csv(folder / "sky.csv") if row["clear_sky"]):
        header, pixels = read_header(folder / row["file"]), read_pixels(folder / row["file"])
        camera = read_camera(folder / f"calibration/{header.station}-{header.channel}.ini")
        sky = screen(pixels, remove_stars(pixels), camera, header.time, header.site)
        agrees.append((not sky.reason) == (row["clear_sky"] == "Y"))
    assert len(agrees) == 42
    assert np.mean(agrees) >= 0.85


def test_a_difference_has_even_noise_and_ignores_a_change_of_exposure(backdrop):
    projection, rng = Projection(backdrop.camera, 512), np.random.default_rng(0)
    frames = [(300 + gain * backdrop.steady * rng.normal(1, 0.03, (512, 512))).astype(np.float32) for gain in (1, 2)]
    before, after = (projection.relative(projection(frame, 256)) for frame in frames)
    difference, radius = projection.in_noise_units(after - before), np.hypot(*projection.grid(256))
    for inner in (0, 80, 160):
        assert difference[(radius > inner) & (radius < inner + 80)].std() == pytest.approx(1, abs=0.1)


def test_the_real_texture_moves_and_changes(backdrop):
    sequence = Sequence(backdrop, [], np.random.default_rng(0))
    early, late = (
        sum(drift(sequence.layer, seconds) for drift in sequence.airglow)[150:350, 150:350] for seconds in (0, 600)
    )
    assert 0.1 < (late - early).std() / early.std() < 2


@pytest.mark.parametrize("seed", range(12))
def test_a_plane_wave_is_measured(seed):
    rng = np.random.default_rng(seed)
    wavelength, direction, period = rng.uniform(6, 40), rng.uniform(0, 360), rng.uniform(300, 1500)
    south, east = np.indices((130, 160))
    along = east * np.sin(np.radians(direction)) - south * np.cos(np.radians(direction))
    seconds = np.array([0, 64, 128, 194, 256])
    frames = [np.cos(2 * np.pi * (along / wavelength - t / period)) + rng.normal(0, 0.3, along.shape) for t in seconds]
    (wave,) = measure(list(np.diff(frames, axis=0)), list((seconds[1:] + seconds[:-1]) / 2), 1.0)
    assert (wave.wavelength_km, wave.period_s) == pytest.approx((wavelength, period), rel=0.04)
    assert abs((wave.direction_deg - direction + 180) % 360 - 180) < 2
    assert not wave.aliased


def test_an_aliased_speed_is_flagged_and_a_ring_has_no_direction(band):
    east, north = np.meshgrid(np.arange(-130.0, 10), np.arange(110.0, -30, -1))

    def measured(packet, cadence_s, count=3):
        frames = [packet(east, north, n * cadence_s, 1) for n in range(count + 1)]
        (wave,) = measure(list(np.diff(frames, axis=0)), [n * cadence_s for n in range(count)], 1.0)
        return wave

    assert measured(replace(band, speed_m_s=70), 240).aliased
    ring = measured(replace(band, source_km=0.0, along_km=60, across_km=60), 64)
    assert ring.direction_deg is None
    assert (ring.wavelength_km, ring.speed_m_s) == pytest.approx((24, 50), rel=0.1)
    alone = measured(band, 64, count=1)
    assert (alone.direction_deg, alone.speed_m_s, round(alone.axis_deg)) == (None, None, 115)


def test_runs_break_at_gaps_and_keep_channels_apart():
    start = datetime(2024, 1, 1, 23, 55, tzinfo=UTC)
    seconds = [0, 64, 128, 256, 320, 384, 9000, 30000, 30240, 30480, 30720, 30960, 31200]
    headers = {n: Header((8, 8), start + timedelta(seconds=s)) for n, s in reversed(list(enumerate(seconds)))}
    headers |= {name: Header((8, 8), start + timedelta(seconds=s), channel="x") for name, s in (("a", 30), ("b", 94))}
    assert unbroken_runs(headers) == [[0, 1, 2], [3, 4, 5], [6], list(range(7, 13)), ["a", "b"]]
    assert len(set(spell_starts([header.time for header in headers.values()]).values())) == 2
