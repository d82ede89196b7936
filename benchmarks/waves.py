"""`python benchmarks/waves.py`, on an idle machine, with ultralytics installed."""

import harness  # isort: skip

import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import waves_peer
from ensemble_boxes import weighted_boxes_fusion
from scipy.ndimage import median_filter

from skysea.vision.corners import fuse
from skysea.vision.images import write_picture
from skysea.waves.backdrops import made_up_backdrop
from skysea.waves.camera_file import write_camera
from skysea.waves.models import SHIPPED, load_model
from skysea.waves.sequence import Sequence
from skysea.waves.stars import remove_stars

NIGHT_FRAMES, SCENE_FRAMES = 600, 20


def crowded_boxes(count, rng):
    corners = rng.uniform(0.1, 0.6, (count // 20, 2)).repeat(20, axis=0)
    boxes = np.hstack([corners, corners + 0.2]) + rng.normal(0, 0.01, (count, 4))
    return np.column_stack([boxes, rng.uniform(0.01, 1, count)])


def write_night(backdrop, folder, rng):
    """Two scenes of two waves each, shown in turn."""
    scenes = []
    for _ in range(2):
        sequence = Sequence(backdrop, [], rng)
        sequence.cadence_s, sequence.exposure_s = 64, 60
        sequence.add_packets(2)
        scenes += map(sequence.frame, range(SCENE_FRAMES))
    paths = [
        folder / f"{datetime(2024, 1, 11, 19) + timedelta(seconds=64 * n):%Y%m%d_%H%M%S}.png"
        for n in range(NIGHT_FRAMES)
    ]
    for number, path in enumerate(paths):
        if number < len(scenes):
            write_picture(path, scenes[number])
        else:
            path.hardlink_to(paths[number % len(scenes)])


def main(scratch):
    harness.heading()
    rng = np.random.default_rng(0)
    for size in (512, 1024):
        backdrop = made_up_backdrop(size, rng)
        frame = Sequence(backdrop, [], rng).frame(0)
        theirs, ours = partial(median_filter, frame, 11), partial(remove_stars, frame)
        harness.compare(f"Star filter, {size} px", "SciPy's median, 11 px", theirs, ours, 3)

    for count in (100, 2000):
        boxes = crowded_boxes(count, rng)
        theirs = partial(weighted_boxes_fusion, [boxes[:, :4]], [boxes[:, 4]], [np.zeros(count)], iou_thr=0.5)
        harness.compare(f"WBF, {count} boxes", "ensemble-boxes", theirs, partial(fuse, boxes, 0.5))

    peer, compact = waves_peer.yolo11n(scratch), load_model(SHIPPED / "compact", floor=None)
    for size in (256, 512):
        image = np.clip(rng.normal(128, 20, (size, size)), 0, 255).astype(np.uint8)
        theirs = partial(peer, np.dstack([image] * 3), imgsz=size, verbose=False)
        harness.compare(f"Image to confident boxes, {size} px", "YOLO11n", theirs, partial(compact, image), 15)

    write_night(backdrop, scratch / "night", rng)
    write_camera(scratch / "camera.yaml", backdrop.camera)
    command = [Path(sys.executable).with_name("skysea"), "detect", "waves", scratch / "night"]
    command += ["--camera", scratch / "camera.yaml", "--out", scratch / "out"]
    for option in ("--no-pictures", "--pictures"):
        job = partial(subprocess.run, [*command, option], check=True, capture_output=True, env=harness.ALL_CORES)
        print(f"\n{NIGHT_FRAMES} frames of 1024 px, {option}, on all cores: {harness.seconds(job, 1):.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
