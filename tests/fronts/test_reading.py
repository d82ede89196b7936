import bz2
import gzip
import time
import tracemalloc
import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest

from skysea.errors import InputError
from skysea.fronts import cinrad, stream
from skysea.fronts.grid import Grid
from skysea.fronts.reading import read_sweep
from skysea.fronts.simulate import write_sweep
from skysea.fronts.sweep import Sweep

CODES = np.random.default_rng(0).integers(0, 200, (360, 230), np.uint8)
DBZ = np.where(CODES > 1, (CODES - 2.0) / 2 - 32, np.nan)


@pytest.fixture
def read(tmp_path):
    def from_bytes(data, name="renamed.dat"):
        (tmp_path / name).write_bytes(data)
        return read_sweep(tmp_path / name)

    return from_bytes


def standard_bytes(cuts, kind=1, scan=0):
    """From (waveform, elevation, value) cuts, with two-byte gates after a moment of velocity."""
    parts = [cinrad.VOLUME.pack(b"RSTM", 2, 0, kind, b"Z9001", 33.0, 114.0, scan, len(cuts))]
    parts += [cinrad.CUT.pack(waveform, elevation, 250, 1000) for waveform, elevation, _ in cuts]
    for number, (_, _, value) in enumerate(cuts, 1):
        for ray in range(90):
            parts.append(cinrad.RADIAL.pack(1 + (ray == 89), number, 4 * ray, 10**9 + 60 * number + ray // 9, 0, 2, 0))
            parts += [cinrad.MOMENT.pack(3, 2, 129, 1, 7), bytes(7), cinrad.MOMENT.pack(2, 100, 5000, 2, 100)]
            parts.append(np.array([0, 1, *[5000 + 100 * value] * 48], "<u2").tobytes())
    return b"".join(parts)


@pytest.mark.parametrize("size", [2432, 3132, 4132])
@pytest.mark.parametrize("pack", [bytes, bz2.compress, gzip.compress])
def test_legacy_records_of_each_size_packed_or_not(legacy_bytes, read, size, pack):
    sweep = read(pack(legacy_bytes([(0.5, CODES)], size)))
    np.testing.assert_array_equal(sweep.dbz, DBZ)
    np.testing.assert_allclose(sweep.azimuth_deg, range(360), atol=0.01)
    assert (sweep.first_gate_km, sweep.gate_km, sweep.site, sweep.station) == (0.5, 1.0, None, "")


def test_the_lowest_cut_with_reflectivity_gives_the_values_and_the_time(legacy_bytes, read):
    sweep = read(legacy_bytes([(1.5, CODES // 2), (0.5, None), (0.5, CODES), (2.4, CODES // 3)]), "a_Z9001_2024.bin")
    np.testing.assert_array_equal(sweep.dbz, DBZ)
    assert (sweep.time, sweep.station) == (datetime(2024, 7, 1, 8, 1, tzinfo=UTC), "Z9001")


def test_the_standard_format_gives_its_lowest_surveillance_cut(read):
    sweep = read(standard_bytes([(0, 1.5, 10), (1, 0.48, 20), (0, 0.5, -7)]))
    assert np.isnan(sweep.dbz[:, :2]).all()
    assert (sweep.dbz[:, 2:] == -7).all()
    assert (sweep.first_gate_km, sweep.gate_km, sweep.station, sweep.site) == (1.125, 0.25, "Z9001", (33, 114))
    assert sweep.time.timestamp() == 10**9 + 180


def test_a_zip_of_one_volume(legacy_bytes, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.bin", legacy_bytes([(0.5, CODES)]))
    np.testing.assert_array_equal(read_sweep(tmp_path / "a.zip").dbz, DBZ)


def test_a_volume_cut_short_is_refused_only_inside_its_lowest_sweep(legacy_bytes, read):
    legacy, standard = legacy_bytes([(0.5, CODES), (1.5, CODES)]), standard_bytes([(0, 0.5, 1), (0, 1.5, 2)])
    for whole in (legacy, standard, gzip.compress(legacy)):
        np.testing.assert_array_equal(read(whole[: len(whole) * 6 // 10]).dbz, read(whole).dbz)
        with pytest.raises(InputError, match="cut short"):
            read(whole[: len(whole) * 4 // 10])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"time,dbz\n" * 1000, "not CINRAD"),
        (standard_bytes([(0, 0.5, 1)], kind=2), "product"),
        (standard_bytes([(0, 0.5, 1)], scan=2), "vertical"),
        (standard_bytes([(0, 45.0, 1)]), "far above"),
        (b"\x89HDF\r\n\x1a\n" + bytes(100), "readable|neither"),
    ],
    ids=range(6),
)
def test_wrong_input_names_its_cause(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_a_file_that_unpacks_without_end_is_refused(legacy_bytes, read, monkeypatch):
    monkeypatch.setattr(stream, "MAX_BYTES", 5_000_000)
    with pytest.raises(InputError, match="limit of 5 MB"):
        read(gzip.compress(legacy_bytes([(0.5, CODES)]) + bytes(6_000_000), 1))


@pytest.mark.parametrize("kind", ["legacy", "standard", "gzip", "bzip2"])
def test_fuzzed_files_are_read_or_refused_in_little_time_and_memory(legacy_bytes, read, kind):
    legacy = legacy_bytes([(0.5, CODES[:, :40])])
    whole = {"legacy": legacy, "standard": standard_bytes([(0, 0.5, 1), (1, 0.5, 2)])}.get(kind)
    whole = whole or (gzip.compress if kind == "gzip" else bz2.compress)(legacy)
    rng, refused, started = np.random.default_rng(1), 0, time.process_time()
    tracemalloc.start()
    for _ in range(120):
        data = np.frombuffer(whole, np.uint8).copy()
        places = rng.integers(rng.choice([70, 900, len(data)]), size=rng.integers(1, 12))
        data[places] = rng.choice([0, 127, 128, 255, rng.integers(256)], len(places))
        try:
            sweep = read(data[: rng.choice([len(data), rng.integers(len(data))], p=(0.8, 0.2))].tobytes())
        except InputError:
            refused += 1
            continue
        assert Grid(32, 4.0).from_sweep(sweep)[0].shape == (32, 32)
        if kind in ("gzip", "bzip2"):
            np.testing.assert_array_equal(sweep.dbz, DBZ[:, :40])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert refused > 20
    assert peak < 50e6
    assert time.process_time() - started < 120


def test_an_echo_lands_where_the_beam_was(tmp_path):
    dbz = np.full((300, 800), np.nan, np.float32)
    dbz[59:62, 396:404] = -20  # 100 km away at 60 degrees; the last 60 degrees are not scanned.
    write_sweep(tmp_path / "a", Sweep(dbz, np.arange(300.0), 0.125, 0.25, 4.0))
    image, seen = (grid := Grid(256, 1.0)).from_sweep(read_sweep(tmp_path / "a"))
    centre = np.average(np.argwhere(image)[:, ::-1] + 0.5, axis=0, weights=image[image > 0])
    np.testing.assert_allclose(grid.to_km(centre), 99.67 * np.array([np.sqrt(3) / 2, 0.5]), atol=0.15)
    assert image.max() == 26
    assert not seen[60, 100]
    assert seen[60, 140]


REAL = {
    "Z9398": ((366, 460), "2014-07-04 08:06:15", None),
    "Z9576": ((366, 460), "2019-08-09 16:32:09", None),
    "Z9577": ((366, 460), "2020-08-03 09:00:25", None),
    "ZG170": ((363, 973), "2026-03-29 06:48:00", (23.14, 113.01)),
    "KLOT": ((367, 460), "1995-04-13 13:21:43", None),
    "KTLX": ((720, 1832), "2010-05-01 00:04:4", (35.33, -97.28)),
    "KDMX": ((720, 1832), "2025-03-14 17:55:12", (41.73, -93.72)),
    "bewid": ((360, 960), "2013-04-29 04:30:00", (49.91, 5.51)),
    "ENMI": ((720, 960), "2017-04-21 09:07:37", (67.53, 12.10)),
    "RJTD": ((512, 600), "2023-08-01 19:59:01", (26.15, 127.77)),
}


@pytest.mark.parametrize("name", REAL)
def test_real_files_under_another_name_and_packing(real_data, read, name):
    (path,), (shape, start, site) = real_data.glob(f"fronts/samples/*{name}*"), REAL[name]
    data, sweep = path.read_bytes(), read_sweep(path)
    assert (sweep.dbz.shape, str(sweep.time)[: len(start)]) == (shape, start)
    assert sweep.site == (site and pytest.approx(site, abs=0.01))
    assert np.isnan(sweep.dbz).any()
    assert np.nanmin(sweep.dbz) >= -32
    unpack = {b"BZ": bz2.decompress, b"\x1f\x8b": gzip.decompress}.get(data[:2])
    np.testing.assert_array_equal(read(unpack(data) if unpack else gzip.compress(data, 1)).dbz, sweep.dbz)
    with pytest.raises(InputError):
        read(data[: len(data) // 50])


def test_level2_equals_xradars_reading(real_data):
    import xradar

    path = real_data / "fronts/kabx/level2/KABX20210708_023910_V06"
    theirs, ours = xradar.io.open_nexradlevel2_datatree(path, sweep=0)["sweep_0"].DBZH, read_sweep(path)
    np.testing.assert_array_equal(ours.dbz[np.argsort(ours.azimuth_deg)], theirs.where(theirs > -32.5))
    np.testing.assert_allclose(1000 * ours.range_km, theirs.range)


def test_a_real_product_and_a_sea_level_file_are_refused(real_data):
    with pytest.raises(InputError, match="radar product"):
        read_sweep(next(real_data.glob("fronts/samples/*_P_*")))
    with pytest.raises(InputError, match="neither ODIM nor CfRadial"):
        read_sweep(next(real_data.glob("eddies/samples/*.nc")))
