import numpy as np
import pytest
from astropy.io import fits
from PIL import Image

from skysea.errors import InputError
from skysea.vision.images import read_image

DEEP = np.random.default_rng(0).integers(0, 65535, (40, 60), dtype=np.uint16)
SHALLOW = (DEEP >> 8).astype(np.uint8)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "暗条 1.TIFF"])
@pytest.mark.parametrize("pixels", [DEEP, SHALLOW])
def test_pictures_keep_their_depth(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name)
    np.testing.assert_array_equal(read_image(tmp_path / name).pixels, pixels)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "LA"])
def test_grey_saved_in_colour_is_the_same_grey(tmp_path, mode):
    Image.fromarray(SHALLOW).convert(mode).save(tmp_path / "a.png")
    np.testing.assert_allclose(read_image(tmp_path / "a.png").pixels, SHALLOW, atol=1)


@pytest.mark.parametrize("name", ["a.fits", "a.fts.gz", "a.fits.fz"])
def test_fits_plain_gzipped_and_tile_compressed(tmp_path, name):
    header = fits.Header({"DATE-OBS": "2020-01-02"})
    units = (
        [fits.PrimaryHDU(None, header), fits.CompImageHDU(DEEP)] if "fz" in name else [fits.PrimaryHDU(DEEP, header)]
    )
    fits.HDUList(units).writeto(tmp_path / name)
    image = read_image(tmp_path / name)
    np.testing.assert_array_equal(image.pixels, DEEP)
    assert image.header["DATE-OBS"] == "2020-01-02"


def test_one_plane_is_an_image_and_a_cube_is_not(tmp_path):
    fits.writeto(tmp_path / "plane.fits", DEEP[None])
    fits.writeto(tmp_path / "cube.fits", np.stack([DEEP] * 3))
    assert read_image(tmp_path / "plane.fits").pixels.shape == DEEP.shape
    with pytest.raises(InputError, match="one 2-D image"):
        read_image(tmp_path / "cube.fits")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.fits", "a.fits.gz"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_files_cut_short_are_refused(tmp_path, name, kept):
    path = tmp_path / name
    pixels = np.tile(SHALLOW, (5, 5))
    fits.writeto(path, pixels) if "fits" in name else Image.fromarray(pixels).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError):
        read_image(path)


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    header = fits.Header({"SIMPLE": True, "BITPIX": 16, "NAXIS": 2, "NAXIS1": 50_000, "NAXIS2": 50_000})
    (tmp_path / "a.fits").write_text(header.tostring())
    with pytest.raises(InputError, match="over the limit"):
        read_image(tmp_path / "a.fits")
