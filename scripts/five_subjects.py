"""The README's picture: `SKYSEA_DATA=... python scripts/five_subjects.py`, after `make repro`."""

import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cv2
import numpy as np

from skysea.clouds.generate import generate_clouds
from skysea.eddies.detect import detect_eddies
from skysea.filaments.detect import detect_filaments
from skysea.fronts.detect import detect_fronts
from skysea.vision.images import read_picture, write_picture
from skysea.waves.backdrops import made_up_backdrop
from skysea.waves.detect import detect_waves
from skysea.waves.detector import WaveDetector
from skysea.waves.packets import Packet
from skysea.waves.sequence import Sequence

DATA, SIDE = Path(os.environ["SKYSEA_DATA"]), 400


def overlay(catalogue, out):
    return read_picture(out / catalogue.frames[len(catalogue.frames) // 2]["overlay"], cv2.IMREAD_COLOR)


def filaments(out):
    return overlay(detect_filaments(DATA / "filaments/huairou/hsos_halph_fi_20150408_033729_73.png", out), out)


def eddies(out):
    agulhas = np.s_[860:1260, 1470:1870]
    return overlay(detect_eddies(DATA / "eddies/samples/nrt_global_allsat_phy_l4_20190223_20190226.nc", out), out)[
        agulhas
    ]


def waves(out):
    sky = Sequence(backdrop := made_up_backdrop(1024, np.random.default_rng(3)), [], np.random.default_rng(0))
    sky.packets = [
        Packet("band", -70, 60, 80, 100, 26, 115, 50, amplitude=0.04),
        Packet("band", 120, -110, 50, 70, 15, 340, 30, amplitude=0.06),
    ]
    start = datetime(2024, 1, 11, 23, tzinfo=UTC)
    for n in range(5):
        write_picture(out / f"in/{start + timedelta(seconds=n * sky.cadence_s):%Y%m%d_%H%M%S}.png", sky.frame(n))
    return overlay(detect_waves(out / "in", out / "out", WaveDetector(backdrop.camera)), out / "out")


def fronts(out):
    return overlay(detect_fronts(min(DATA.glob("fronts/kabx/level2/*")), out), out)[280:700, 240:660]


def clouds(out):
    generate_clouds("models/quick/clouds_compact", 25, out)
    tiles = np.array([read_picture(path, cv2.IMREAD_COLOR) for path in sorted(out.glob("*/*.png"))])
    return np.vstack([np.hstack(np.pad(row, ((0, 0), (0, 1), (0, 1), (0, 0)))) for row in np.split(tiles, 5)])


panels = []
for subject in (filaments, eddies, waves, fronts, clouds):
    with tempfile.TemporaryDirectory() as folder:
        panel = cv2.resize(subject(Path(folder)), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    panels.append(np.pad(panel, ((34, 0), (3, 3), (0, 0)), constant_values=255))
    cv2.putText(panels[-1], subject.__name__, (4, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (30, 30, 30), 1, cv2.LINE_AA)
write_picture(Path(__file__).parent.parent / "docs/images/five-subjects.jpg", np.hstack(panels))
