import cv2
import numpy as np
import pytest

from skysea.errors import InputError
from skysea.filaments.disk import Disk, find_disk
from skysea.filaments.preprocess import Preprocessing, Window
from skysea.vision.masks import GREY


def gap(a, b):
    return max(np.hypot(a.x - b.x, a.y - b.y), abs(a.radius - b.radius))


@pytest.mark.parametrize(
    ("size", "disk"),
    [
        (300, Disk(160.3, 141.8, 120.4)),
        (600, Disk(200.5, 380.2, 110)),
        (600, Disk(420, 300, 260)),  # Cut by the image's edge.
        (1300, Disk(640.7, 661.1, 601.5)),
    ],
)
def test_both_circles_find_the_disk(photograph, size, disk):
    fitted, hough = find_disk(photograph(size, disk)[0])
    assert gap(fitted, disk) < 0.5
    assert gap(hough, disk) < max(3, 0.02 * disk.radius)


def test_the_check_flags_circles_that_disagree(photograph):
    image = photograph()[0]
    frame = Preprocessing()(image)
    assert not frame.needs_check
    assert Preprocessing(disagreement_px=frame.disagreement_px / 2)(image).needs_check


def no_suns():
    rng = np.random.default_rng(0)
    noise = rng.normal(100, 10, (400, 400)).astype(np.float32)
    return {
        "blank": np.full((400, 400), 7, np.uint8),
        "nan": np.full((400, 400), np.nan, np.float32),
        "noise": noise,
        "clouds": cv2.GaussianBlur(noise, (0, 0), 12),
        "ramp": noise + np.arange(400, dtype=np.float32),
        "square": cv2.rectangle(noise.copy(), (80, 80), (320, 320), 250, -1),
        "ellipse": cv2.ellipse(noise.copy(), (200, 200), (180, 110), 0, 0, 360, 250, -1),
        "drawn circle": cv2.circle(np.zeros((400, 400), np.uint8), (200, 200), 150, 255, -1),
        "tiny": noise[:20, :20],
    }


@pytest.mark.parametrize("name", no_suns())
def test_an_image_with_no_sun_is_refused(name):
    with pytest.raises(InputError, match=r"no solar disk|featureless"):
        Preprocessing()(no_suns()[name])


def test_the_frame_is_centred_flat_and_grey_outside(photograph):
    image, truth = photograph()
    frame = Preprocessing()(image)
    disk = frame.window.disk_in_frame(frame.disk)
    assert gap(disk, Disk(255.5, 255.5, 248.3)) < 1
    fraction = disk.distances((512, 512)) / disk.radius
    assert (frame.pixels[fraction > 1] == GREY).all()
    for inner in np.arange(0.1, 0.96, 0.05):
        assert abs(np.median(frame.pixels[(fraction > inner) & (fraction < inner + 0.03)]) - GREY) <= 2
    assert np.median(frame.pixels[frame.window.cut(truth > 0, 0) > 0.5]) < GREY - 50


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (3, 5000), (1, -40000)])
def test_units_and_bias_do_not_matter(photograph, gain, offset):
    image = photograph()[0].astype(np.float32)
    plain, changed = (Preprocessing()(pixels).pixels for pixels in (image, image * gain + offset))
    assert np.abs(plain.astype(int) - changed).mean() < 0.1


@pytest.mark.parametrize("surround", [GREY, np.nan])
def test_a_flat_disk_is_not_harmed(photograph, surround):
    first = Preprocessing(tv_weight=0)(photograph()[0])
    second = Preprocessing()(np.where(first.seen, first.pixels, surround).astype(np.float32))
    assert second.window.side == 512
    again = second.window.paste(second.pixels, (512, 512))
    kept = second.window.paste(second.seen.view(np.uint8), (512, 512)) > 0
    assert kept.sum() > 0.98 * first.seen.sum()
    assert np.corrcoef(first.pixels[kept], again[kept])[0, 1] > 0.985


@pytest.mark.parametrize("radius", [100, 250, 700])
def test_a_window_maps_both_ways(radius):
    window = Window.around(Disk(600, 420, radius), 512)
    rows, columns = np.indices((900, 1400))
    blob = np.exp(-((columns - 640.0) ** 2 + (rows - 390.0) ** 2) / 200).astype(np.float32)
    frame = window.cut(blob, 0)
    moments = cv2.moments(frame)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    np.testing.assert_allclose(window.to_input(centre), [640, 390], atol=0.05)
    np.testing.assert_allclose(window.paste(frame, blob.shape), blob, atol=0.03)
