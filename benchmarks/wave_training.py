"""YOLO11n from scratch on the pipeline's own images, scored as the pipeline scores.

`python benchmarks/wave_training.py data/laptop/waves/prepared EPOCHS`, with ultralytics installed.
"""

import harness  # isort: skip

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from peers.yolo import untrained

from skysea.files import read_json, write_text
from skysea.vision.box_evaluator import ap_and_threshold
from skysea.vision.boxed import read_split
from skysea.vision.images import write_picture
from skysea.vision.merging import LEAST_SCORE

# Its defaults, but for an update on each small batch, all flips, and little zoom.
RECIPE = {"batch": 8, "nbs": 8, "flipud": 0.5, "scale": 0.15}


def export(prepared, scratch):
    for split in ("train", "val"):
        for number, (image, boxes) in enumerate(read_split(prepared, split)):
            write_picture(scratch / f"images/{split}/{number}.png", image)
            shares = np.hstack([(boxes[:, :2] + boxes[:, 2:4]) / 2, boxes[:, 2:4] - boxes[:, :2]]) / len(image)
            write_text(scratch / f"labels/{split}/{number}.txt", "".join("0 {} {} {} {}\n".format(*s) for s in shares))
    write_text(scratch / "data.yaml", f"path: {scratch}\ntrain: images/train\nval: images/val\nnames: [wave]\n")
    return len(image)


def average_precision(model, samples, iou):
    def boxes(image):
        (result,) = model(np.dstack([image] * 3), conf=LEAST_SCORE, iou=iou, imgsz=len(image), verbose=False)
        return result.boxes.data[:, :5].double().numpy()

    return ap_and_threshold((boxes(image), truth) for image, truth in samples)[0]


def main(prepared, epochs, scratch):
    model, size, started = untrained("yolo11n", scratch), export(prepared, scratch), time.process_time()
    plain = {"pretrained": False, "amp": False, "plots": False, "val": False, "workers": 0, "device": "cpu"}
    model.train(data=scratch / "data.yaml", project=scratch, epochs=epochs, imgsz=size, cache=True, **plain, **RECIPE)
    spent = time.process_time() - started
    validation = {iou: average_precision(model, read_split(prepared, "val"), iou) for iou in (0.2, 0.35, 0.5)}
    best = max(validation, key=validation.get)
    test = average_precision(model, read_split(prepared, "test"), best)
    measured_on = read_json(prepared / "dataset.json")["source"]["measured_on"]
    with harness.Table("wave_training", measured_on, "Model", "Processor time to train (s)", "Test AP50") as table:
        table.add(f"YOLO11n, {epochs} epochs", f"{spent:.0f}", f"{test:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), int(sys.argv[2]), Path(folder))
