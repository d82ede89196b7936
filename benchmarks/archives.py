"""Archives of any length, made by repeating a few files under other times."""

import shutil
from datetime import datetime, timedelta
from itertools import cycle

import netCDF4
import numpy as np
from harness import DATA

from skysea.vision.images import write_picture
from skysea.waves.backdrops import made_up_backdrop
from skysea.waves.camera_file import write_camera
from skysea.waves.sequence import Sequence

START = datetime(2024, 1, 11, 19)


def _copied(originals, paths):
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for path, original in zip(paths, cycle(originals)):
        shutil.copyfile(original, path)
    return paths


def filaments(folder, count):
    names = (f"bbso_halph_fl_{START + timedelta(minutes=n):%Y%m%d_%H%M%S}.jpg" for n in range(count))
    return _copied([DATA / "filaments/samples/bbso_halph_fl_20140108_202939.jpg"], [folder / name for name in names])


def eddies(folder, count, name="dt_med_allsat_phy_l4_20160515_20190101"):
    folder.mkdir(parents=True)
    for day in range(count):
        with netCDF4.Dataset(shutil.copyfile(DATA / f"eddies/samples/{name}.nc", folder / f"{day:04}.nc"), "a") as file:
            if "time" in file.variables:
                file["time"][:] += day
            else:
                file.time_coverage_start = file.time_coverage_end = f"{START + timedelta(days=day):%Y-%m-%dT%H:%M:%S}"
    return sorted(folder.iterdir())


def waves(folder, count):
    """Two scenes of two waves each, shown in turn."""
    backdrop, originals = made_up_backdrop(1024, rng := np.random.default_rng(0)), []
    write_camera(folder.parent / "camera.yaml", backdrop.camera)
    for _ in range(2):
        sequence = Sequence(backdrop, [], rng)
        sequence.cadence_s, sequence.exposure_s = 64, 60
        sequence.add_packets(2)
        for frame in map(sequence.frame, range(15)):
            originals.append(folder.parent / f"scenes/{len(originals)}.png")
            write_picture(originals[-1], frame)
    return _copied(originals, [folder / f"{START + timedelta(seconds=64 * n):%Y%m%d_%H%M%S}.png" for n in range(count)])


def fronts(folder, count):
    """A volume's time is inside it, so each copy is another radar's."""
    names = (f"Z_RADR_I_Z{1000 + n}_20140704080600_O_DOR_SB_CAP.bin.bz2" for n in range(count))
    return _copied(list(DATA.glob("fronts/samples/*Z9398*")), [folder / name for name in names])


def clouds(folder, count):
    return _copied(sorted(DATA.glob("clouds/swimcat/*/*.png")), [folder / f"{n}.png" for n in range(count)])
