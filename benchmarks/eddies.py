"""`SKYSEA_DATA=... python benchmarks/eddies.py PEER_PYTHON`, on an idle machine. See docs/speed.md."""

import harness  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torchvision
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from torchvision.models.detection._utils import Matcher

from skysea.eddies import highpass
from skysea.eddies.anchors import Anchors
from skysea.eddies.detector import EddyDetector
from skysea.eddies.geostrophy import geostrophic_velocity
from skysea.eddies.public import read_eddies, read_map
from skysea.eddies.regions import Region, cut_region
from skysea.eddies.render import Chart
from skysea.eddies.scene import CLASSES, scaled

HERE, DATA = Path(__file__).parent, Path(os.environ["SKYSEA_DATA"], "eddies")
MAPS = [
    ("Mediterranean `sla`", "sla", "dt_med_allsat_phy_l4_20160515_20190101"),
    ("global `sla`", "sla", "sla_19921014"),
    ("global `adt`", "adt", "nrt_global_allsat_phy_l4_20190223_20190226"),
]


def detection(peer_python, scratch):
    def peer(variable, name):
        command = [peer_python, HERE / "eddies_peer.py", DATA / f"samples/{name}.nc", variable, scratch]
        started, inner = time.perf_counter(), float(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        return inner, time.perf_counter() - started

    def first_day(path):
        highpass._kernel_spectra.cache_clear()  # Later days on the same grid would reuse it.
        EddyDetector()(path)

    peer("adt", MAPS[0][2])  # Fills both sides' numba caches.
    first_day(DATA / f"samples/{MAPS[0][2]}.nc")
    for title, variable, name in MAPS:
        path, (inner, whole) = DATA / f"samples/{name}.nc", peer(variable, name)
        harness.row(
            f"File to outlines, {title}", "py-eddy-tracker", inner, harness.seconds(partial(first_day, path), 3)
        )
        command = [Path(sys.executable).with_name("skysea"), "detect", "eddies", path, "--out", scratch / "ours"]
        ours = harness.seconds(partial(subprocess.run, command, check=True, capture_output=True), 3)
        harness.row(f"Whole command, {title}", "py-eddy-tracker", whole, ours)


def matplotlib_chart(sea):
    chart, (u, v) = Chart(), geostrophic_velocity(sea)
    figure = Figure(np.array(chart.size(sea)) / 100, dpi=100)
    axes, canvas = figure.add_axes((0, 0, 1, 1)), FigureCanvasAgg(figure)
    axes.set_axis_off()
    axes.imshow(np.tanh(sea.height_m / 0.2), cmap="bwr", origin="lower", interpolation="bicubic", aspect="auto")
    levels = np.arange(np.nanmin(sea.height_m), np.nanmax(sea.height_m), chart.contour_step_m)
    axes.contour(sea.height_m, levels, colors="k", linewidths=0.5, linestyles="solid")
    axes.quiver(*np.indices(u.shape)[::-1, ::2, ::2], u[::2, ::2], v[::2, ::2])
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def paper():
    world = read_map(DATA / "faghmous/SSH/ssh_19921209.mat")
    files = (DATA / f"faghmous/pixels_data/{name}/pixels_19921209.mat" for name in CLASSES)
    boxes = np.vstack([read_eddies(file, number) for number, file in enumerate(files)])
    for side in (56.25, 18.75):
        sea, truth = cut_region(world, boxes, Region("", 60, 60 + side, -50, -50 + side))
        harness.compare(
            f"Rendering, {32 * side:.0f} px", "matplotlib", partial(matplotlib_chart, sea), partial(Chart(), sea)
        )

    truth = scaled(truth, 32)[:, :5]
    truth = truth[((truth[:, :2] >= 0) & (truth[:, :2] < 600)).all(axis=1)]
    network = yaml.safe_load((HERE.parent / "conf/model/eddies/rotated.yaml").read_text())["network"]
    anchors = Anchors(*(network[key] for key in ("bases", "scales", "ratios", "angles")))
    # torchvision's angles have the other sign. Its double precision avoids errors on coincident edges.
    every, wanted = (
        torch.from_numpy(b * (1, 1, 1, 1, -1)) for b in (anchors.boxes(np.arange(anchors.count(600)), 600), truth)
    )
    started = time.perf_counter()
    ious = torchvision.ops.box_iou(wanted, every, fmt="cxcywhr")
    dense = Matcher(0.5, 0.4, allow_low_quality_matches=True)(ious).numpy()
    theirs = time.perf_counter() - started
    positive, owners, ignored = anchors.assign(truth, 600)
    sparse = np.full(len(dense), Matcher.BELOW_LOW_THRESHOLD)
    sparse[positive], sparse[ignored] = owners, Matcher.BETWEEN_THRESHOLDS
    job = f"Anchor assignment, 600 px, {len(truth)} eddies"
    harness.row(job, "torchvision `box_iou`", theirs, harness.seconds(partial(anchors.assign, truth, 600), 5))
    print(f"\nThe two assignments differ on {np.sum(sparse != dense)} of {len(dense):,} anchors.")


if __name__ == "__main__":
    harness.heading()
    with tempfile.TemporaryDirectory() as folder:
        detection(sys.argv[1], Path(folder))
    paper()
