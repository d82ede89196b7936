"""CINRAD base data: the legacy SA, SB and CB records, and the CMA standard format."""

import struct
from datetime import UTC, datetime, timedelta

import numpy as np

from skysea.errors import InputError
from skysea.fronts.stream import Stream
from skysea.fronts.sweep import CUT_SHORT, NO_REFLECTIVITY, SAME_ELEVATION_DEG, Sweep, check_extent, padded, stated_site

STANDARD_MAGIC = b"RSTM"
PRODUCT = "this is a radar product, not base data; give the volume (_O_ in its name, where a product has _P_)"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ENDS_CUT, _ENDS_VOLUME = 2, 4

_RECORD_BYTES = (2432, 3132, 4132)
_LEGACY = struct.Struct("<14xH12xIH2x5Hh2xH2xH8xH")
_LEGACY_DEG = 180 / 32768
_LOW_ENOUGH_DEG = 1.0

# Version and kind; station and site; scan type and number of cuts.
VOLUME = struct.Struct("<4s2Hi20x8s32x2f80x164xi8xi76x")
# Waveform, elevation, gate length and first range.
CUT = struct.Struct("<4xi16xf16xi12xi192x")
# State, cut, azimuth, time, number of moments and packing.
RADIAL = struct.Struct("<i12xif4x2i4xi6xB13x")
# Kind, scale, offset, bytes in a gate and bytes in all.
MOMENT = struct.Struct("<3ih2xi12x")
DBZ, _UNFILTERED_DBZ = 2, 1
_SURVEILLANCE, _HORIZONTAL_SCANS = 0, (0, 1, 3, 4, 6)
FIRST_ECHO_CODE = 5
_MOST_CUTS, _MOST_MOMENTS = 256, 64


def legacy_record_bytes(stream: Stream) -> int | None:
    """These files have no signature, but their first records are numbered radials."""
    start = stream.peek(max(_RECORD_BYTES) + _LEGACY.size)
    for size in _RECORD_BYTES:
        if len(start) >= size + _LEGACY.size:
            first, second = _LEGACY.unpack_from(start), _LEGACY.unpack_from(start, size)
            if first[0] == second[0] == 1 and second[4] == first[4] + 1:
                return size
    return None


def read_legacy(stream: Stream, record_bytes: int) -> Sweep:
    """No header lists the cuts, so reading goes on until one with reflectivity is low enough, or the file ends."""
    sweeps: list[Sweep] = []
    records: list[bytes] = []
    while len(record := stream.take(record_bytes)) == record_bytes:
        header = _LEGACY.unpack_from(record)
        if header[0] != 1 or (records and header[7] != _LEGACY.unpack_from(records[0])[7]):
            break
        records.append(record)
        check_extent(len(records), 0)
        if header[5] in (_ENDS_CUT, _ENDS_VOLUME):
            if header[10]:
                sweeps.append(_legacy_sweep(records))
            if header[5] == _ENDS_VOLUME or (header[10] and sweeps[-1].elevation_deg <= _LOW_ENOUGH_DEG):
                if not sweeps:
                    raise InputError(NO_REFLECTIVITY)
                break
            records = []
    if not sweeps:
        raise InputError(CUT_SHORT)
    return min(sweeps, key=lambda sweep: sweep.elevation_deg)


def _legacy_sweep(records: list[bytes]) -> Sweep:
    headers = np.array([_LEGACY.unpack_from(record) for record in records])
    _, milliseconds, day, _, _, _, _, _, first_m, gate_m, gates, pointer = headers[0].tolist()
    start = 28 + pointer
    if start + gates > len(records[0]) or (headers[:, 8:] != headers[0, 8:]).any():
        raise InputError("the lowest sweep is damaged: its records disagree about their gates")
    codes = np.frombuffer(b"".join(records), np.uint8).reshape(len(records), -1)[:, start : start + gates]
    return Sweep(
        np.where(codes > 1, codes / np.float32(2) - 33, np.float32("nan")),
        headers[:, 3] * _LEGACY_DEG,
        first_m / 1000,
        gate_m / 1000,
        float(np.median(headers[:, 6].astype(np.int16))) * _LEGACY_DEG,
        _EPOCH + timedelta(days=day - 1, milliseconds=milliseconds) if day else None,
    )


def read_standard(stream: Stream) -> Sweep:
    _, _, _, kind, station, latitude, longitude, scan, count = _unpack(VOLUME, stream)
    if kind != 1:
        raise InputError(PRODUCT if kind == 2 else f"files of kind {kind} in the CMA standard format cannot be read")
    if scan not in _HORIZONTAL_SCANS:
        raise InputError("this is a vertical (RHI) scan; a horizontal one is needed")
    if not 0 < count <= _MOST_CUTS:
        raise InputError(f"the header is damaged: it lists {count} cuts")
    cuts = [_unpack(CUT, stream) for _ in range(count)]
    low = [n for n, cut in enumerate(cuts) if cut[1] <= min(cut[1] for cut in cuts) + SAME_ELEVATION_DEG] or [0]
    chosen = min(low, key=lambda n: cuts[n][0] != _SURVEILLANCE)
    _, elevation, gate_m, start_m = cuts[chosen]

    rays: list[np.ndarray] = []
    headers = []
    while True:
        state, number, azimuth, seconds, microseconds, moments, packing = _unpack(RADIAL, stream)
        if packing:
            raise InputError("the radials are packed with LZO, which cannot be read")
        if not (0 < number <= count and 0 < moments <= _MOST_MOMENTS):
            raise InputError(CUT_SHORT)
        dbz = _reflectivity(stream, moments)
        if number == chosen + 1:
            if dbz is None:
                raise InputError("the lowest sweep holds no reflectivity")
            rays.append(dbz)
            headers.append((azimuth, seconds + microseconds / 1e6))
            check_extent(len(rays), len(dbz))
        if state == _ENDS_VOLUME or (state == _ENDS_CUT and number == chosen + 1):
            break
    if not rays:
        raise InputError(NO_REFLECTIVITY)
    return Sweep(
        padded(rays),
        np.array(headers)[:, 0],
        (start_m + gate_m / 2) / 1000,
        gate_m / 1000,
        elevation,
        _EPOCH + timedelta(seconds=headers[0][1]) if headers[0][1] > 0 else None,
        station.partition(b"\0")[0].decode("ascii", "replace").strip(),
        stated_site(latitude, longitude),
    )


def _reflectivity(stream: Stream, moments: int) -> np.ndarray | None:
    """One radial's, with clutter filtered out if it comes both ways."""
    found = {}
    for _ in range(moments):
        kind, scale, offset, gate_bytes, length = _unpack(MOMENT, stream)
        if gate_bytes not in (1, 2) or length < 0 or length % gate_bytes:
            raise InputError(CUT_SHORT)
        check_extent(0, length // gate_bytes)
        if len(data := stream.take(length)) < length:
            raise InputError(CUT_SHORT)
        if scale:
            found[kind] = data, gate_bytes, scale, offset
    if not (moment := found.get(DBZ) or found.get(_UNFILTERED_DBZ)):
        return None
    data, gate_bytes, scale, offset = moment
    codes = np.frombuffer(data, f"<u{gate_bytes}").astype(np.float32)
    return np.where(codes >= FIRST_ECHO_CODE, (codes - offset) / scale, np.float32("nan"))


def _unpack(layout: struct.Struct, stream: Stream) -> tuple:
    if len(data := stream.take(layout.size)) < layout.size:
        raise InputError(CUT_SHORT)
    return layout.unpack(data)
