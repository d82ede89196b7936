"""YOLO11n from scratch on the pipeline's own images, scored as the pipeline scores.

`python benchmarks/waves_peer.py data/laptop/waves/prepared EPOCHS`, with ultralytics installed.
"""

import harness  # noqa: F401  isort: skip

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from skysea.files import write_text
from skysea.vision.box_evaluator import ap_and_threshold
from skysea.vision.boxed import read_split
from skysea.vision.detection import LEAST_SCORE
from skysea.vision.images import write_picture

# Its defaults, but for an update on each small batch, all flips, and little zoom.
RECIPE = {"batch": 8, "nbs": 8, "flipud": 0.5, "scale": 0.15}


def yolo11n(scratch):
    """On one core, and with no use of the network."""
    os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    os.environ["YOLO_CONFIG_DIR"] = str(scratch)
    from ultralytics import YOLO, settings
    from ultralytics.utils import USER_CONFIG_DIR, torch_utils

    torch_utils.NUM_THREADS = 1
    (USER_CONFIG_DIR / "Arial.ttf").touch()  # It would download a font, for plots that are turned off.
    settings.update({"sync": False, "mlflow": False, "dvc": False})
    return YOLO("yolo11n.yaml")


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
    model, size, started = yolo11n(scratch), export(prepared, scratch), time.process_time()
    plain = {"pretrained": False, "amp": False, "plots": False, "val": False, "workers": 0, "device": "cpu"}
    model.train(data=scratch / "data.yaml", project=scratch, epochs=epochs, imgsz=size, cache=True, **plain, **RECIPE)
    print(f"YOLO11n trained for {time.process_time() - started:.0f} s of processor time", flush=True)
    validation = {iou: average_precision(model, read_split(prepared, "val"), iou) for iou in (0.2, 0.35, 0.5)}
    best = max(validation, key=validation.get)
    test = average_precision(model, read_split(prepared, "test"), best)
    print(f"AP50: {validation[best]:.3f} in validation, {test:.3f} in test, with NMS at {best}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), int(sys.argv[2]), Path(folder))
