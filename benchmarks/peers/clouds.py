"""YOLO11n-cls at 64 px, the size nearest to ours that it takes."""

from functools import cache

import timing
from yolo import untrained

model = cache(untrained)


def classify(files, out):
    results = model("yolo11n-cls", out)(list(map(str, files)), imgsz=64, batch=64, stream=True, verbose=False)
    (out / "classes.txt").write_text("\n".join(f"{result.probs.top1} {result.probs.top1conf}" for result in results))


timing.main(classify)
