"""The `evaluate` stage: each seed's counts on the test split, by group, with latency and a gallery."""

import resource
import statistics
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from skysea.files import digest, read_json, write_json
from skysea.pipeline.targets import build
from skysea.vision.images import write_picture
from skysea.vision.samples import Sample, read_index

_GALLERY_ROWS, _GALLERY_COLUMNS = 2, 2


class Model(Protocol):
    parameter_count: int

    def __call__(self, inputs: Any, /) -> Any: ...

    def on_one_core(self) -> Any:
        """A context in which the model runs on the calling thread alone."""


class Evaluator(Protocol):
    legend: str

    def read(self, folder: Path, sample: Sample) -> tuple[Any, Any]:
        """The model's input and the truth."""

    def count(self, inputs: Any, prediction: Any, truth: Any, /) -> dict[str, int]: ...

    def picture(self, inputs: Any, prediction: Any, truth: Any, /) -> np.ndarray: ...

    def timed(self, inputs: Any, /) -> Any:
        """The one frame of an input whose latency is measured."""


def evaluate(plan: dict[str, Any], data: Path, models: Path, out: Path) -> None:
    evaluator: Evaluator = build(plan["evaluate"])
    samples = read_index(data, "test")
    shown = list(np.linspace(0, len(samples) - 1, _GALLERY_ROWS * _GALLERY_COLUMNS).astype(int))
    records = []
    for seed in range(plan["seeds"]):
        model: Model = build(plan["load"], models / f"seed{seed}")
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        pictures = []
        for index, sample in enumerate(samples):
            inputs, truth = evaluator.read(data, sample)
            prediction = model(inputs)
            counts[sample.group].update(evaluator.count(inputs, prediction, truth))
            if index in shown:
                pictures += [evaluator.picture(inputs, prediction, truth)] * shown.count(index)
        rows = [np.hstack(pictures[row::_GALLERY_ROWS]) for row in range(_GALLERY_ROWS)]
        write_picture(out / f"seed{seed}.jpg", np.vstack(rows))

        record = read_json(models / f"seed{seed}" / "training.json")
        record["settings"]["evaluate"] = plan["evaluate"]
        record["key"] = digest([record["training_key"], plan["evaluate"], plan["code"]])
        record |= {"parameters": model.parameter_count, "latency_ms": latency_ms(model, evaluator.timed(inputs))}
        record["peak_memory_mb"] = _peak_memory_mb()
        records.append(record | {"legend": evaluator.legend, "counts": counts})
    write_json(out / "records.json", records)


def _peak_memory_mb() -> float:
    """Of this whole process, libraries included. macOS counts in bytes, and Linux in kilobytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def latency_ms(model: Model, inputs: Any) -> float:
    """Processor time on one core, which other work on the machine barely changes."""
    times: list[float] = []
    with model.on_one_core():
        model(inputs)
        while len(times) < 9 and (len(times) < 3 or sum(times) < 1):
            started = time.thread_time()
            model(inputs)
            times.append(time.thread_time() - started)
    return 1000 * statistics.median(times)
