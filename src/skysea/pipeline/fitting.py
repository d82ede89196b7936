"""The `train` stage: a model folder and a record for each seed of a run."""

import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skysea.files import digest, folder_digest, read_json, write_json
from skysea.pipeline.provenance import environment
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import TARGET, arguments, build, with_setting
from skysea.vision.loading import find_model
from skysea.vision.model_folder import ModelDescription, read_description, read_weights, save_model
from skysea.vision.samples import DataFolders, folds

Record = dict[str, Any]


def train(plan: dict[str, Any], data: DataFolders, out: Path, on_epoch: Callable[[Record], None]) -> None:
    """A sweep trains each value in `sweep/`, and the best in validation stands for the run."""
    dataset = read_json(data.prepared / "dataset.json")
    inputs = [folder_digest(data.prepared), folder_digest(data.augmented)]
    trials = {out: plan}
    if sweep := plan["sweep"]:
        trials = {
            out / "sweep" / str(value): with_setting(plan, sweep["setting"], value) | {"swept": value}
            for value in sweep["values"]
        }
    records = {
        folder: [_train_seed(trial, seed, dataset, inputs, data, folder, on_epoch) for seed in range(plan["seeds"])]
        for folder, trial in trials.items()
    }
    if sweep:
        best = max(records, key=lambda folder: sum(record["validation_score"] for record in records[folder]))
        shutil.copytree(best, out, dirs_exist_ok=True)
    # Only now: a finished seed's checkpoint spares it if a later seed is interrupted.
    for record in (record for seeds in records.values() for record in seeds):
        for checkpoint in state_folder("checkpoints").glob(f"{record['training_key']}*"):
            checkpoint.unlink()


def _train_seed(
    plan: dict[str, Any],
    seed: int,
    dataset: dict[str, Any],
    inputs: list[str],
    data: DataFolders,
    out: Path,
    on_epoch: Callable[[Record], None],
) -> Record:
    """A model for each fold. The record has the first fold's curve, and their mean score."""
    added = read_json(data.augmented / "summary.json")
    settings = {"preprocess": dataset["preprocess"], "augment": added["settings"]}
    settings |= {"network": plan["network"] | dataset.get("network", {}), "train": plan["train"]}
    if start := plan.get("start_from"):
        settings["start_from"] = start
    identity = {key: plan[key] for key in ("paper", "run", "profile")}
    key = digest([identity, settings, plan["code"], inputs, seed])
    record: Record = identity | {"seed": seed, "training_key": key, "source": dataset["source"], "settings": settings}
    record |= {"environment": environment(), "curve": []}
    if "swept" in plan:
        record["swept"] = f"{plan['sweep']['setting'].rpartition('.')[2]} {plan['swept']}"
    fits = {}
    for fold in folds(data.prepared):
        print(", ".join(filter(None, [plan["run"], record.get("swept"), f"seed {seed}", fold.name])), flush=True)
        own = DataFolders(data.prepared / fold, data.augmented / fold)
        fits[fold] = _fit_network(record, own, fold.name, on_epoch) if plan["train"] else _tune(record, own)

    record["validation_score"] = statistics.fmean(fit.score for fit in fits.values())
    if fault := next(filter(None, [added.get("fault"), *(fit.fault for fit in fits.values())]), None):
        record["fault"] = fault
        print(f"{plan['run']} is no result: it {fault}")
    kept = (*identity, "seed", "training_key", "source", "validation_score", "fault")
    provenance = {key: record[key] for key in kept if key in record} | ({"start_from": start} if start else {})
    for fold, fit in fits.items():
        description = ModelDescription(
            subject=plan["paper"],
            architecture=plan["network"][TARGET].rpartition(".")[2],
            arguments=arguments(settings["network"]) | fit.tuned,
            preprocess=dataset["preprocess"],
            provenance=provenance,
        )
        save_model(out / f"seed{seed}" / fold, description, fit.weights)
    write_json(out / f"seed{seed}" / "training.json", record)
    return record


@dataclass(frozen=True)
class _Fit:
    score: float
    tuned: dict[str, Any]
    weights: dict[str, Any]
    fault: str = ""


def _tune(record: Record, data: DataFolders) -> _Fit:
    tuned, score = build(record["settings"]["network"]).tune(data.prepared)
    return _Fit(score, tuned, {})


def _fit_network(record: Record, data: DataFolders, fold: str, on_epoch: Callable[[Record], None]) -> _Fit:
    settings = record["settings"]
    progress = build(settings["train"]).fit(
        lambda: build(settings["network"]),
        data,
        record["seed"],
        state_folder("checkpoints") / f"{record['training_key']}{fold}.pt",
        lambda curve: None if fold else on_epoch(record | {"curve": curve}),
        _first_weights(record),
    )
    record["curve"] = record["curve"] or progress.curve
    record["training_seconds"] = record.get("training_seconds", 0) + progress.seconds
    record["waiting_seconds"] = record.get("waiting_seconds", 0) + progress.waiting_seconds
    record["environment"]["device"] = progress.device
    return _Fit(progress.score, {}, {name: value.numpy() for name, value in progress.weights.items()}, progress.fault)


def _first_weights(record: Record) -> dict[str, Any] | None:
    if not (start := record["settings"].get("start_from")):
        return None
    folder = find_model(start["model"], record["paper"])
    if (then := read_description(folder).preprocess) != (now := record["settings"]["preprocess"]):
        print(f"warning: {start['model']} was trained with the preprocessing {then}, and must now adapt to {now}")
    return read_weights(folder)
