"""The `evaluate` stage: each seed's counts on the test split, by group, with latency and a gallery."""

import resource
import statistics
import sys
import time
from collections import defaultdict
from contextlib import nullcontext
from itertools import product
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from skysea.files import digest, read_json, write_json
from skysea.pipeline.targets import build
from skysea.vision.images import write_picture
from skysea.vision.samples import SPLITS, Sample, folds, read_index

_GALLERY_ROWS = 2


class Model(Protocol):
    """One that uses more threads has `on_one_core()`, a context in which it runs on the calling one alone."""

    parameter_count: int

    def __call__(self, inputs: Any, /) -> Any: ...


class Evaluator(Protocol):
    """One may also have `whole(model, folder)`, for scores that do not add up, each as (value, standard error)."""

    legend: str
    gallery_columns: int

    def read(self, folder: Path, sample: Sample) -> tuple[Any, Any]:
        """The model's input and the truth."""

    def count(self, inputs: Any, prediction: Any, truth: Any, /) -> dict[str, Any]:
        """Whole numbers, or arrays of them, that add up over frames."""

    def picture(self, inputs: Any, prediction: Any, truth: Any, /) -> np.ndarray: ...

    def timed(self, inputs: Any, /) -> Any:
        """The one frame of an input whose latency is measured."""


def evaluate(plan: dict[str, Any], data: Path, models: Path, out: Path) -> None:
    """Each of a run's rows. The best value of a sweep stands in two of them, and is scored once."""
    scored: dict[str, tuple[dict[str, Any], np.ndarray]] = {}
    records: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for (name, row), seed in product(plan["rows"].items(), range(plan["seeds"])):
        folder = models / row["folder"] / f"seed{seed}"
        record = read_json(folder / "training.json")
        record["settings"] |= {"load": row["load"], "evaluate": row["evaluate"]}
        key = digest([record["training_key"], row["load"], row["evaluate"], plan["code"]])
        if key not in scored:
            scored[key] = _score_folds(row, folder, data)
        write_picture(out / f"{name}-seed{seed}.jpg", scored[key][1])
        records[name].append(record | {"run": name, "key": key} | scored[key][0])
    write_json(out / "records.json", records)


def _score_folds(row: dict[str, Any], folder: Path, data: Path) -> tuple[dict[str, Any], np.ndarray]:
    """Folds test on groups of their own, so their counts are pooled. Scores of a whole set are averaged."""
    evaluator, parts, wholes = build(row["evaluate"]), [], []
    for fold in folds(data):
        model = build(row["load"], folder / fold)
        parts.append(_score(model, evaluator, data / fold))
        wholes.append(evaluator.whole(model, data / fold) if hasattr(evaluator, "whole") else {})
    record, gallery = parts[0]
    record["counts"] = {group: counts for part, _ in parts for group, counts in part["counts"].items()}
    for name in wholes[0]:
        values, errors = np.array([whole[name] for whole in wholes]).T
        pair = values.mean(), np.linalg.norm(errors) / len(errors)
        record.setdefault("scores", {})[name] = [None if np.isnan(x) else float(x) for x in pair]
    return record, gallery


def _score(model: Model, evaluator: Evaluator, data: Path) -> tuple[dict[str, Any], np.ndarray]:
    samples = read_index(data, "test")
    shown = list(np.linspace(0, len(samples) - 1, _GALLERY_ROWS * evaluator.gallery_columns).astype(int))
    counts: dict[str, dict[str, Any]] = defaultdict(dict)
    pictures = []
    for index, sample in enumerate(samples):
        inputs, truth = evaluator.read(data, sample)
        prediction = model(inputs)
        _add(counts[sample.group], evaluator.count(inputs, prediction, truth))
        if index in shown:
            pictures += [evaluator.picture(inputs, prediction, truth)] * shown.count(index)
    gallery = np.vstack([np.hstack(pictures[row::_GALLERY_ROWS]) for row in range(_GALLERY_ROWS)])
    costs = {"parameters": model.parameter_count, "latency_ms": latency_ms(model, evaluator.timed(inputs))}
    scored = {"legend": evaluator.legend, "counts": counts, "further_counts": _further_counts(model, evaluator, data)}
    return costs | {"peak_memory_mb": _peak_memory_mb()} | scored, gallery


def _further_counts(model: Model, evaluator: Evaluator, data: Path) -> dict[str, dict[str, Any]]:
    """A source may have test sets beside its test split, such as one real event. Each is pooled."""
    counts: dict[str, dict[str, Any]] = defaultdict(dict)
    for sample in (sample for sample in read_index(data) if sample.split not in SPLITS):
        inputs, truth = evaluator.read(data, sample)
        _add(counts[sample.split], evaluator.count(inputs, model(inputs), truth))
    return counts


def _add(totals: dict[str, Any], counts: dict[str, Any]) -> None:
    for name, count in counts.items():
        totals[name] = np.add(totals.get(name, 0), count).tolist()


def _peak_memory_mb() -> float:
    """Of this whole process, libraries included. macOS counts in bytes, and Linux in kilobytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def latency_ms(model: Model, inputs: Any) -> float:
    """Processor time on one core, which other work on the machine barely changes."""
    times: list[float] = []
    with getattr(model, "on_one_core", nullcontext)():
        model(inputs)
        while len(times) < 9 and (len(times) < 3 or sum(times) < 1):
            started = time.thread_time()
            model(inputs)
            times.append(time.thread_time() - started)
    return 1000 * statistics.median(times)
