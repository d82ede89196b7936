from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from skysea.waves.backdrops import made_up_backdrop
from skysea.waves.camera_file import write_camera
from skysea.waves.packets import Packet
from skysea.waves.sequence import Sequence


@pytest.fixture(scope="session")
def backdrop():
    return made_up_backdrop(512, np.random.default_rng(3))


@pytest.fixture(scope="session")
def band():
    return Packet("band", -60, 40, 70, 90, wavelength_km=24, direction_deg=115, speed_m_s=50, amplitude=0.05)


@pytest.fixture(scope="session")
def film(backdrop):
    def frames(packets, count, cadence_s=64, on=backdrop):
        """Frames and their times, on a moonless night."""
        sequence = Sequence(on, [], np.random.default_rng(0))
        sequence.cadence_s, sequence.exposure_s, sequence.moonlight, sequence.packets = cadence_s, 60, 0, packets
        start = datetime(2024, 1, 11, 23, 57, tzinfo=UTC)
        return list(map(sequence.frame, range(count))), [start + timedelta(seconds=n * cadence_s) for n in range(count)]

    return frames


@pytest.fixture(scope="session")
def night(film, band):
    return film(
        [
            band,
            replace(
                band,
                east_km=130,
                north_km=-110,
                along_km=40,
                wavelength_km=14,
                direction_deg=350,
                speed_m_s=30,
                amplitude=0.08,
            ),
        ],
        6,
    )


@pytest.fixture
def camera_file(backdrop, tmp_path):
    write_camera(tmp_path / "camera.yaml", backdrop.camera)
    return tmp_path / "camera.yaml"
