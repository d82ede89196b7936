import struct
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from skysea.fronts import weather
from skysea.fronts.injection import _draw_front
from skysea.fronts.scene import Scene
from skysea.fronts.sweep import Sweep

START = datetime(2024, 7, 1, 8, tzinfo=UTC)


@pytest.fixture(scope="session")
def legacy_bytes():
    """A legacy CINRAD volume from (elevation, codes) cuts; codes of None make a Doppler cut."""

    def volume(cuts, size=2432, time=START, azimuths=None):
        records = []
        for number, (elevation, codes) in enumerate(cuts, 1):
            moment = time + timedelta(seconds=30 * (number - 1)) - datetime(1969, 12, 31, tzinfo=UTC)
            for ray in range(360):
                state = 1 if 0 < ray < 359 else 0 if not ray else 4 if number == len(cuts) else 2
                angles = (
                    round(angle * 32768 / 180) for angle in (ray if azimuths is None else azimuths[ray], elevation)
                )
                record, gates = bytearray(size), 0 if codes is None else codes.shape[1]
                struct.pack_into("<H", record, 14, 1)
                struct.pack_into(
                    "<IH2x5H",
                    record,
                    28,
                    1000 * moment.seconds,
                    moment.days,
                    next(angles),
                    ray + 1,
                    state,
                    next(angles),
                    number,
                )
                struct.pack_into("<h2xH2xH8xH", record, 46, 500, 1000, gates, 100)
                if gates:
                    record[128 : 128 + gates] = codes[ray].tobytes()
                records.append(record)
        return b"".join(records)

    return volume


@pytest.fixture(scope="session")
def passing_front():
    """A straight north-south front, 80 km long, that starts 60 km west and moves east at 12 m/s."""

    def sweep(minutes):
        empty = np.full((360, 184), np.nan, np.float32)
        scene = Scene(Sweep(empty, np.arange(360.0), 0.5, 1.0, 0.5), np.random.default_rng(minutes))
        scene.floor_dbz -= 6
        scene.add(np.broadcast_to(-3 - scene.range_km / 12, empty.shape), 2.5)
        east = -60 + 0.72 * minutes
        weather.storm(scene, np.array([[east - 25, 10.0], [east - 27, 40.0]]), 12)
        _draw_front(scene, np.column_stack([np.full(81, east), np.arange(-15.0, 66)]), 12)
        return replace(scene.finished(), time=START + timedelta(minutes=minutes))

    return sweep
