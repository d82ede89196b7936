"""A small archive for each subject, with two series whose times interleave."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from astropy.io import fits

from skysea.eddies.detect import detect_eddies
from skysea.eddies.regions import as_dataset
from skysea.eddies.seamap import Grid, SeaMap
from skysea.eddies.simulate import eddy_field, random_eddies
from skysea.filaments.detect import detect_filaments
from skysea.filaments.simulate import random_sun, write_observation
from skysea.fronts.detect import detect_fronts
from skysea.fronts.injection import _draw_front
from skysea.fronts.simulate import made_up_scene, write_sweep
from skysea.waves.backdrops import made_up_backdrop
from skysea.waves.camera_file import write_camera
from skysea.waves.detect import detect_waves
from skysea.waves.detector import WaveDetector
from skysea.waves.frames import write_mango
from skysea.waves.packets import Packet
from skysea.waves.sequence import Sequence

START = datetime(2024, 1, 11, 23, tzinfo=UTC)


@dataclass(frozen=True)
class Archive:
    subject: str
    folder: Path
    detect: Any
    options: tuple = ()

    @property
    def files(self):
        return sorted(self.folder.glob("[ab]/*"))


def filaments(folder):
    for offset, name in enumerate("ab"):
        sun = random_sun(START, rng := np.random.default_rng(0))
        for day in range(4):
            path = folder / f"{name}/{9 - day}.fits"
            write_observation(path, sun, START + timedelta(days=day + offset / 2), 400, rng)
            fits.setval(path, "TELESCOP", value=f"={name}")
    return Archive("filaments", folder, detect_filaments)


def eddies(folder):
    for name, cells in (("a", 64), ("b", 72)):
        grid = Grid(20.125, 150.125, 0.25, 0.25, cells, cells)
        boxes, amplitudes = random_eddies(grid, np.random.default_rng(0))
        (folder / name).mkdir(parents=True)
        for day in range(4):
            sea = SeaMap(eddy_field(grid, boxes - np.eye(6)[0] * 0.05 * day, amplitudes), grid)
            time = np.datetime64("2020-03-01", "ns") + np.timedelta64(day, "D")
            as_dataset(sea).expand_dims(time=[time]).to_netcdf(folder / f"{name}/{9 - day}.nc")
    return Archive("eddies", folder, detect_eddies)


def waves(folder):
    """The first channel has three nights."""
    backdrop = made_up_backdrop(512, np.random.default_rng(3))
    write_camera(camera := folder.parent / "camera.yaml", backdrop.camera)
    for name, day, count in (("a", 0, 5), ("b", 0, 4), ("a", 1, 3), ("a", 2, 3)):
        sky = Sequence(backdrop, [], np.random.default_rng([day, count]))
        sky.cadence_s, sky.exposure_s, sky.moonlight = 64, 60, 0
        sky.packets = [
            Packet("band", -60, 40, 70, 90, wavelength_km=24, direction_deg=115, speed_m_s=50, amplitude=0.05)
        ]
        for n in range(count):
            time = START + timedelta(days=day, seconds=64 * n + 32 * (name == "b"))
            write_mango(folder / f"{name}/{day}{9 - n}.h5", sky.frame(n), start_time=time.timestamp(), instrument=name)
    return Archive("waves", folder, partial(detect_waves, detector=WaveDetector(camera)), ("--camera", camera))


def fronts(folder):
    """The first radar has three events."""
    for name, day, count in (("a", 0, 3), ("b", 0, 3), ("a", 1, 1), ("a", 2, 1)):
        for n in range(count):
            scene = made_up_scene(np.random.default_rng([day, n, ord(name)]))
            _draw_front(scene, np.column_stack([np.full(81, 4.0 * n - 60), np.arange(-15.0, 66)]), 24)
            time = START + timedelta(days=day, minutes=6 * n + 3 * (name == "b"))
            sweep = replace(scene.finished(), time=time, station=name, site=(ord(name) - 60, 110))
            write_sweep(folder / f"{name}/{day}{9 - n}.bin.gz", sweep)
    return Archive("fronts", folder, detect_fronts)


@pytest.fixture(scope="session")
def archive_of(tmp_path_factory):
    return cache(lambda subject: globals()[subject](tmp_path_factory.mktemp(subject) / "观测 archive"))


@pytest.fixture(params=["filaments", "eddies", "waves", "fronts"])
def archive(request, archive_of):
    return archive_of(request.param)


@pytest.fixture(scope="session")
def contents():
    """Every visible file of a result. NetCDF's bytes hold the time of writing, so its values stand for them."""
    import xarray

    from skysea.files import files_under

    def read(path):
        return repr(xarray.load_dataset(path).to_dict()) if path.suffix == ".nc" else path.read_bytes()

    return lambda folder: {path.relative_to(folder).as_posix(): read(path) for path in files_under(folder)}
