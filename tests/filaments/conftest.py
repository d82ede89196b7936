from datetime import UTC, datetime

import numpy as np
import pytest

from skysea.filaments.detector import FilamentDetector
from skysea.filaments.disk import Disk
from skysea.filaments.simulate import Feature, Sun, curve, observe
from skysea.filaments.sphere import View, from_lat_lon


@pytest.fixture(scope="session")
def sun():
    """Five straight filaments, far apart and with no mirror symmetry."""
    places = [(25, -50, 30), (-30, -35, -60), (5, -10, 80), (48, -15, 0), (-15, -12, 10)]
    filaments = [
        Feature(curve(from_lat_lon(lat, lon), tilt, 0.2, np.zeros(50)), 0.011, -0.3) for lat, lon, tilt in places
    ]
    return Sun(datetime(2021, 10, 5, 9, 30, tzinfo=UTC), filaments, [])


@pytest.fixture(scope="session")
def photograph(sun):
    def take(size=600, disk=None, view=None):
        disk = disk or Disk(0.52 * size, 0.47 * size, 0.43 * size)
        return observe(sun, sun.time, size, disk, view or View(), np.random.default_rng(0))

    return take


@pytest.fixture(scope="session")
def detector():
    return FilamentDetector()
