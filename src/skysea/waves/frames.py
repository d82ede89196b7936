"""Raw all-sky frames: MANGO's HDF5, FITS, PNG and TIFF."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from skysea.catalogue.times import observation_time
from skysea.errors import InputError
from skysea.vision.images import IMAGE_SUFFIXES, check_size, finite, read_image, read_image_header

_HDF5_SUFFIXES = (".hdf5", ".h5", ".hdf")
FRAME_SUFFIXES = (*_HDF5_SUFFIXES, *IMAGE_SUFFIXES)
# Station and channel, as MANGO and the Meridian Project name files, or a filter at the start of a name.
_NAME_PATTERNS = (
    r"mango-([a-z]{3})-([a-z]+line)",
    r"([A-Z]{5})_[A-Z]{4}\d\d_([A-Z]{4})_L",
    r"()(OH|O[1-9I]|Na|BG|DARK)_",
)
_SITE_KEYS = (("latitude", "longitude"), ("GLAT", "GLON"), ("SITELAT", "SITELONG"), ("LATITUDE", "LONGITUD"))


@dataclass(frozen=True)
class Header:
    size_px: tuple[int, int]
    time: datetime | None
    note: str = ""
    """What was assumed to get the time."""
    station: str = ""
    channel: str = ""
    """The emission line or filter, if the file tells."""
    site: tuple[float, float] | None = None
    """Latitude and longitude."""


def read_header(path: Path, time_zone: str | None = None) -> Header:
    if path.suffix.lower() in _HDF5_SUFFIXES:
        with _mango_image(path) as image:
            shape, facts = image.shape, vars(image)
    else:
        shape, facts = read_image_header(path)
        facts = {key.removeprefix("mango:"): value for key, value in facts.items()}
    time, note = observation_time(path.name, facts, hour=None, zone=time_zone)
    if (start := finite(facts.get("start_time"))) and 0 < start < 1e10:
        time, note = datetime.fromtimestamp(start, UTC), ""
    named = next(filter(None, (re.match(pattern, path.name) for pattern in _NAME_PATTERNS)), ("", "", ""))
    places = ((finite(facts.get(lat)), finite(facts.get(lon))) for lat, lon in _SITE_KEYS)
    site = next(((lat, lon) for lat, lon in places if lat is not None and lon is not None and (lat or lon)), None)
    channel = facts.get("instrument") or facts.get("FILTWAV") or facts.get("FILTER") or named[2]
    station, channel = (_word(text) for text in (facts.get("station") or named[1], channel))
    return Header((shape[1], shape[0]), time, note, station, channel, site)


def read_pixels(path: Path) -> np.ndarray:
    if path.suffix.lower() in _HDF5_SUFFIXES:
        with _mango_image(path) as image:
            return image[:]
    return read_image(path).pixels


def write_mango(path: Path, pixels: np.ndarray, **attributes: Any) -> None:
    import netCDF4

    path.parent.mkdir(parents=True, exist_ok=True)
    with netCDF4.Dataset(path, "w") as file:
        axes = [file.createDimension(name, size) for name, size in zip(("row", "column"), pixels.shape, strict=True)]
        image = file.createVariable("image", pixels.dtype, axes, fill_value=False)
        image.setncatts(attributes)
        image[:] = pixels


@contextmanager
def _mango_image(path: Path) -> Iterator[Any]:
    import netCDF4

    try:
        with netCDF4.Dataset(path) as file:
            image = file.variables.get("image")
            if image is None or image.ndim != 2:
                found = ", ".join(file.variables) or "nothing"
                raise InputError(f"the file has no 2-D dataset called image (found: {found})")
            check_size(image.shape)
            image.set_auto_maskandscale(False)
            yield image
    except (OSError, RuntimeError) as error:
        raise InputError(f"not a readable HDF5 file: {getattr(error, 'strerror', error)}") from error


def _word(value: Any) -> str:
    """Safe in a file's name and in a spreadsheet."""
    return re.sub(r"[^\w.]+", "-", str(value)).strip("-")[:40]
