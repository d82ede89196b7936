"""`SKYSEA_DATA=... python benchmarks/fronts.py`, on an idle machine, with cinrad and pycwr installed."""

import harness  # isort: skip

import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import cinrad
import numpy as np
import torch
from metpy.io import Level2File
from pycwr.io import read_auto

from skysea.fronts.detect import detect_fronts
from skysea.fronts.detector import FrontDetector
from skysea.fronts.grid import Grid
from skysea.fronts.networks import predict
from skysea.fronts.reading import read_sweep
from skysea.vision.rcnn import MaskRCNN

DATA = Path(os.environ["SKYSEA_DATA"], "fronts")


def by_cinrad(path):
    volume = (cinrad.io.StandardData if "_FMT" in path.name else cinrad.io.CinradReader)(str(path))
    return np.ma.filled(volume.get_raw(0, 460, "REF"), np.nan)


def by_pycwr(path):
    return read_auto(str(path)).get_sweep_field(0, "dBZ", range_mode="native").values


def check_equal(ours, theirs):
    """cinrad pads the gates, and reads the code for range folding as -32.5 dBZ."""
    np.testing.assert_array_equal(ours, np.where(theirs == -32.5, np.nan, theirs)[:, : ours.shape[1]])


def main(scratch):
    harness.heading()
    for station in ("Z9398", "Z9578", "ZG170"):
        (path,) = DATA.glob(f"samples/*{station}*")
        for name, peer in {"cinrad": by_cinrad, "pycwr": by_pycwr}.items():
            if name == "cinrad" or "_FMT" in path.name:  # pycwr resamples a legacy file's cut onto its Doppler one.
                check_equal(read_sweep(path).dbz, peer(path))
            harness.compare(f"Lowest sweep, {station}", name, partial(peer, path), partial(read_sweep, path))
    level2 = min(DATA.glob("kabx/level2/*"))
    harness.compare(
        "Lowest sweep, KABX", "MetPy, whole volume", partial(Level2File, level2), partial(read_sweep, level2)
    )

    torch.manual_seed(0)
    paper = MaskRCNN(
        64, [3, 4, 23, 3], 256, [16.0, 32.0, 64.0, 128.0, 256.0], 1024, 300, 512, 224, "cbam", 0.3, "usual"
    )
    paper.model.roi_heads.detections_per_img = 3  # Untrained, it would draw far more masks than a trained one.
    paper.eval().to(memory_format=torch.channels_last)
    detector, sweep = FrontDetector(), read_sweep(level2)
    full = Grid(1024, 0.5).from_sweep(sweep)[0]
    for job, grid in {"the same 512 km": Grid(512, 1.0), "the same 1024 px": Grid(1024, 1.0)}.items():
        ours = partial(detector.model, grid.from_sweep(sweep)[0])
        harness.compare(f"Network, {job}", "paper-size Mask R-CNN", partial(predict, paper, full), ours, 3)

    print(
        "\n| File to GeoJSON | In Python (s) | Whole command (s) | Command, 10 files (s) |\n| --- | --- | --- | --- |"
    )
    command = [
        Path(sys.executable).with_name("skysea"),
        "detect",
        "fronts",
        "--site",
        "33,114",
        "--out",
        scratch / "out",
    ]
    for name, path in {
        "CINRAD": next(DATA.glob("samples/*Z9398*")),
        "NEXRAD": level2,
        "ODIM": next(DATA.glob("samples/*ENMI*")),
    }.items():
        (copies := scratch / name).mkdir()
        for number in range(10):
            (copies / str(number)).write_bytes(path.read_bytes())
        jobs = [partial(detect_fronts, path, scratch / "out", detector, "33,114")]
        jobs += [partial(subprocess.run, [*command, given], capture_output=True) for given in (path, copies)]
        print(f"| {name} | " + " | ".join(f"{harness.seconds(job, 3):.2f}" for job in jobs) + " |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        main(Path(folder))
