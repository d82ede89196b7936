"""NEXRAD Level II, through MetPy, which is handed only the start of the volume."""

import bz2
import io
import logging
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np

from skysea.errors import InputError
from skysea.fronts.stream import Stream
from skysea.fronts.sweep import CUT_SHORT, NO_REFLECTIVITY, Sweep, padded, stated_site

MAGICS = (b"AR2V", b"ARCHIVE2")
_HEADER_BYTES, _FRAME_BYTES = 24, 2432
# Every scan strategy starts with its lowest surveillance cut, of 720 radials at most.
_RADIALS, _MOST_MESSAGES = 760, 2000
_ENDS_CUT = 0x2


def read_level2(stream: Stream) -> Sweep:
    from metpy.io import Level2File

    logging.getLogger("metpy.io.nexrad").setLevel(logging.ERROR)  # Most archives have odd status messages.
    header = stream.take(_HEADER_BYTES)
    volume = Level2File(io.BytesIO(header + b"".join(_first_messages(stream))))
    cuts = [cut for cut in volume.sweeps if cut and {"REF", b"REF"} & cut[0][-1].keys()]
    if not cuts:
        raise InputError(NO_REFLECTIVITY if len(volume.sweeps) > 1 else CUT_SHORT)
    radials = cuts[0]
    first, last = radials[0][0], radials[-1][0]
    if not last.rad_status & _ENDS_CUT:
        raise InputError(CUT_SHORT)
    if first.el_num > 2:
        raise InputError("the volume lacks its lowest sweep")
    layouts, rays = zip(*(radial[-1].get("REF") or radial[-1][b"REF"] for radial in radials), strict=True)
    constants = getattr(radials[0], "vol_consts", None)  # Files from before 2008 have no site.
    return Sweep(
        padded(rays),
        np.array([radial[0].az_angle for radial in radials]),
        layouts[0].first_gate,
        layouts[0].gate_width,
        float((np.median([radial[0].el_angle for radial in radials]) + 180) % 360 - 180),
        datetime(1969, 12, 31, tzinfo=UTC) + timedelta(days=first.date, milliseconds=first.time_ms),
        volume.stid.decode("ascii", "replace").strip(" \0"),
        constants and stated_site(constants.lat, constants.lon),
    )


def _first_messages(stream: Stream) -> Iterator[bytes]:
    radials = 0
    messages = _packed_messages(stream) if stream.peek(7)[4:] == b"BZh" else _messages(stream)
    for message in islice(messages, _MOST_MESSAGES):
        yield message
        radials += message[15] in (1, 31)
        if radials == _RADIALS:
            return


def _packed_messages(stream: Stream) -> Iterator[bytes]:
    while size := abs(int.from_bytes(stream.take(4), signed=True)):
        with bz2.open(io.BytesIO(stream.take(size))) as record:
            yield from _messages(Stream(record, is_packed=True))


def _messages(stream: Stream) -> Iterator[bytes]:
    """Whole ones only. Twelve spare bytes come before each one's length and kind."""
    while len(start := stream.peek(16)) == 16:
        size = 12 + 2 * int.from_bytes(start[12:14]) if start[15] in (29, 31) else _FRAME_BYTES
        if size < len(start) or len(message := stream.take(size)) < size:
            return
        yield message
