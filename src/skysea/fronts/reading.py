"""The lowest sweep of a radar file, whatever the file is called."""

import re
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from skysea.catalogue.inputs import list_inputs
from skysea.errors import InputError
from skysea.fronts import cinrad, exchange, nexrad
from skysea.fronts.stream import Stream, unpacked
from skysea.fronts.sweep import CUT_SHORT, Sweep
from skysea.vision.images import IMAGE_SUFFIXES

NOT_SCANS = (*IMAGE_SUFFIXES, ".gif", ".csv", ".json", ".geojson", ".txt", ".md", ".html", ".pdf", ".ini", ".db")
_STATION_IN_NAME = re.compile(r"(?<![A-Z0-9])(Z[A-Z\d]\d{3}(?![A-Z\d])|[KPT][A-Z]{3}(?=_?\d{8}))")


def list_scans(inputs: str | Path | Iterable[str | Path]) -> list[str]:
    """Scans go by any name, so in a folder only documents and pictures are passed over."""
    return list_inputs(inputs, but=NOT_SCANS)


def read_sweep(path: str | Path) -> Sweep:
    path = Path(path)
    try:
        with warnings.catch_warnings(action="ignore"), unpacked(path) as stream:
            sweep = _read(stream, path)
    except InputError:
        raise
    except Exception as error:  # Decoders raise many kinds of error on damaged files.
        raise InputError(f"not a readable radar file: {' '.join(str(error).split()) or repr(error)}") from error
    if not sweep.station and (named := _STATION_IN_NAME.search(path.name.upper())):
        return replace(sweep, station=named[0])
    return sweep


def _read(stream: Stream, path: Path) -> Sweep:
    start = stream.peek(64)
    if start.startswith(cinrad.STANDARD_MAGIC):
        return cinrad.read_standard(stream)
    if start.startswith(nexrad.MAGICS):
        return nexrad.read_level2(stream)
    if start.startswith(exchange.MAGICS):
        if not stream.is_packed:
            return exchange.read_exchange(path)
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "volume").open("wb") as file:
                file.writelines(stream.chunks())
            return exchange.read_exchange(Path(folder, "volume"))
    if record_bytes := cinrad.legacy_record_bytes(stream):
        return cinrad.read_legacy(stream, record_bytes)
    # NEXRAD's Level III and CINRAD's products share a layout: a divider follows the first 18 bytes.
    if start[18:20] == b"\xff\xff" or start.lstrip(b"\x01\r\n0123456789 ").startswith(b"SDUS"):
        raise InputError(cinrad.PRODUCT)
    if start[14:16] == b"\1\0" or (stream.is_packed and not start):
        raise InputError(CUT_SHORT)
    raise InputError("not CINRAD, NEXRAD Level II, ODIM or CfRadial data" if start else "the file is empty")
