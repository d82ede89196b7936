"""Grey images from FITS, JPEG, PNG and TIFF files, at their full bit depth."""

import base64
import gzip
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from skysea.errors import InputError
from skysea.files import read_json, write_bytes

FITS_SUFFIXES = tuple(f".{base}{zip_}" for base in ("fits", "fit", "fts") for zip_ in ("", ".gz", ".fz"))
IMAGE_SUFFIXES = (*FITS_SUFFIXES, ".fz", ".jpg", ".jpeg", ".png", ".tif", ".tiff")
MAX_PIXELS = 80_000_000
MAX_BYTES = 700_000_000  # That many pixels of 64 bits.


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
        with _picture(path) as (picture, _):
            return picture.size[::-1], {str(key): value for key, value in picture.info.items()}


def finite(value: Any) -> float | None:
    """A header's value as a number, if it is one."""
    try:
        return float(value) if np.isfinite(float(value)) else None
    except (TypeError, ValueError):
        return None


def read_picture(path: Path, flags: int = cv2.IMREAD_ANYDEPTH) -> np.ndarray:
    """A JPEG, PNG or TIFF file, or the picture inside a Labelme file, turned upright by its EXIF tag."""
    with _decoding(), _picture(path) as (_, file):
        file.seek(0)
        pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), flags)
    if pixels is None:
        raise InputError("the picture is damaged or cut short")
    return pixels


def write_picture(path: Path, pixels: np.ndarray) -> None:
    """Save grey or BGR pixels in the format that the suffix names."""
    write_bytes(path, encoded(pixels, path.suffix))


def encoded(pixels: np.ndarray, suffix: str) -> bytes:
    return cv2.imencode(suffix, pixels)[1].tobytes()


def marked_png(pixels: np.ndarray, source: str) -> bytes:
    """Grey or RGB pixels, with a text that stays with the file when it is copied or renamed."""
    notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
    if source:
        notes.add_text("Source", source)
    Image.fromarray(pixels).save(file, "PNG", pnginfo=notes, compress_level=1)
    return file.getvalue()


def mark_of(path: Path) -> str:
    return read_image_header(path)[1].get("Source", "")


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
    except Image.DecompressionBombError as error:
        raise InputError(f"the picture is over the limit of {MAX_PIXELS:,} pixels") from error
    except Image.UnidentifiedImageError as error:
        raise InputError("not a readable image: it is empty, cut short or of another kind") from error
    except Exception as error:  # Decoders raise many kinds of error on damaged files.
        raise InputError(f"not a readable image: {error}") from error


@contextmanager
def _picture(path: Path) -> Iterator[tuple[Image.Image, BinaryIO]]:
    _check_bytes(path.stat().st_size)
    is_labelme = path.suffix.lower() == ".json"
    with (
        io.BytesIO(base64.b64decode(read_json(path)["imageData"])) if is_labelme else path.open("rb") as file,
        warnings.catch_warnings(action="ignore"),
        Image.open(file) as picture,
    ):
        check_size(picture.size)
        if getattr(picture, "n_frames", 1) > 1 and picture.format == "TIFF":
            raise InputError("the TIFF file holds several pages; save one image in each file")
        yield picture, file


def _check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"the file is, or unpacks to, over the limit of {MAX_BYTES // 10**6} MB")


def _unpacked(path: Path) -> BinaryIO:
    """astropy would unpack a file without any limit, and once more for each step back in it."""
    _check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(6)
    if start == b"SIMPLE":
        return path.open("rb")
    if not start.startswith(b"\x1f\x8b"):
        raise InputError("not a readable image: it is neither FITS nor gzipped FITS" if start else "the file is empty")
    held = io.BytesIO()
    with gzip.open(path) as packed:
        while held.write(packed.read(2**20)):
            _check_bytes(held.tell())
    held.seek(0)
    if held.read(6) != b"SIMPLE":
        raise InputError("not a readable image: what it unpacks to is not FITS")
    held.seek(0)
    return held


@contextmanager
def _fits_image(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    from astropy.io import fits

    with warnings.catch_warnings(action="ignore"), _unpacked(path) as file, fits.open(file, memmap=False) as hdus:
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
