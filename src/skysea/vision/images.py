"""Grey images from FITS, JPEG, PNG and TIFF files, at their full bit depth."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from skysea.errors import InputError

FITS_SUFFIXES = tuple(f".{base}{zip_}" for base in ("fits", "fit", "fts") for zip_ in ("", ".gz", ".fz"))
IMAGE_SUFFIXES = (*FITS_SUFFIXES, ".fz", ".jpg", ".jpeg", ".png", ".tif", ".tiff")
MAX_PIXELS = 80_000_000


@dataclass(frozen=True)
class GreyImage:
    """Pixels in the file's own row order. `header` is empty unless the file is FITS."""

    pixels: np.ndarray
    header: dict[str, Any] = field(default_factory=dict)


def stem(path: Path) -> str:
    """The file's name without its suffix, so that `a.fits.gz` gives `a`."""
    for suffix in IMAGE_SUFFIXES:
        if path.name.lower().endswith(suffix):
            return path.name[: -len(suffix)]
    return path.stem


def read_image(path: Path) -> GreyImage:
    with _decoding():
        if not _is_fits(path):
            return GreyImage(read_picture(path))
        with _fits_image(path) as (unit, header):
            try:
                return GreyImage(np.squeeze(unit.data).astype(np.float32), header)
            except (TypeError, ValueError) as error:
                raise InputError("the FITS data is damaged or cut short") from error


def read_image_header(path: Path) -> tuple[tuple[int, ...], dict[str, Any]]:
    """Rows and columns, and a FITS header or a picture's text, without decoding the pixels."""
    with _decoding():
        if _is_fits(path):
            with _fits_image(path) as (unit, header):
                return tuple(length for length in unit.shape if length > 1), header
        with _picture(path) as picture:
            return picture.size[::-1], {str(key): value for key, value in picture.info.items()}


def read_picture(path: Path, flags: int = cv2.IMREAD_ANYDEPTH) -> np.ndarray:
    """A JPEG, PNG or TIFF file, turned upright by its EXIF tag."""
    with _picture(path):
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if pixels is None:
        raise InputError("the picture is damaged or cut short")
    return pixels


def write_picture(path: Path, pixels: np.ndarray) -> None:
    """Save grey or BGR pixels in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())


def check_size(shape: tuple[int, ...]) -> None:
    if np.prod(shape, dtype=float) > MAX_PIXELS:
        raise InputError(f"{' x '.join(map(str, shape))} pixels is over the limit of {MAX_PIXELS:,}")


def _is_fits(path: Path) -> bool:
    return path.name.lower().endswith((*FITS_SUFFIXES, ".fz"))


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Decoders raise many kinds of error on damaged files.
        raise InputError(f"not a readable image: {error}") from error


@contextmanager
def _picture(path: Path) -> Iterator[Image.Image]:
    with warnings.catch_warnings(action="ignore"), Image.open(path) as picture:
        check_size(picture.size)
        if getattr(picture, "n_frames", 1) > 1 and picture.format == "TIFF":
            raise InputError("the TIFF file holds several pages; save one image in each file")
        yield picture


@contextmanager
def _fits_image(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    from astropy.io import fits

    with warnings.catch_warnings(action="ignore"), fits.open(path, memmap=False) as hdus:
        hdu = next((hdu for hdu in hdus if hdu.is_image and len(hdu.shape) >= 2), None)
        if hdu is None:
            raise InputError("the FITS file holds no image, or is cut short")
        if sum(length > 1 for length in hdu.shape) != 2:
            raise InputError(f"the FITS data has shape {hdu.shape}; save one 2-D image in each file")
        check_size(hdu.shape)
        header = {}
        for unit in (hdus[0], hdu):
            unit.verify("silentfix+ignore")  # Old archives are full of non-standard cards.
            header.update(unit.header.items())
        yield hdu, header
