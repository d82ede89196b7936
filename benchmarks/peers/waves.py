"""The paper's chain in OpenCV, at its 512 px, with YOLO11n: boxes, without screening or wave parameters."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import timing
from yolo import untrained

east, north = np.meshgrid(*[np.linspace(-256, 256, 512, dtype=np.float32)] * 2)
reach = 512 * np.arctan(np.hypot(east, north) / 87) / (np.pi / 2) / np.hypot(east, north)
PIXELS = np.dstack([512 + reach * east, 512 + reach * north]).astype(np.float32)
model = cache(untrained)


def projected(path):
    # OpenCV's median of 11 px takes 8 bits only. SciPy's takes all 16, and over a second.
    frame = cv2.convertScaleAbs(cv2.imread(str(path), cv2.IMREAD_ANYDEPTH), alpha=1 / 32)
    return cv2.remap(cv2.medianBlur(frame, 11), PIXELS, None, cv2.INTER_LINEAR)


def chain(files, out):
    with (out / "boxes.txt").open("w") as table:
        for before, after in pairwise(map(projected, files)):
            difference = cv2.cvtColor(cv2.addWeighted(after, 8, before, -8, 128), cv2.COLOR_GRAY2BGR)
            print(model("yolo11n", out)(difference, imgsz=512, verbose=False)[0].boxes.data.tolist(), file=table)


timing.main(chain, warm_with=2)
