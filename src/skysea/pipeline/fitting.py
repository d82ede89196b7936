"""The `train` stage: a model folder and a record for each seed of a run."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from skysea.files import digest, folder_digest, read_json, write_json
from skysea.pipeline.provenance import environment
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import TARGET, arguments, build, with_setting
from skysea.vision.model_folder import ModelDescription, save_model
from skysea.vision.samples import DataFolders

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
    for seeds in records.values():
        for record in seeds:
            _checkpoint(record).unlink(missing_ok=True)


def _train_seed(
    plan: dict[str, Any],
    seed: int,
    dataset: dict[str, Any],
    inputs: list[str],
    data: DataFolders,
    out: Path,
    on_epoch: Callable[[Record], None],
) -> Record:
    settings = {"preprocess": dataset["preprocess"], "augment": read_json(data.augmented / "summary.json")["settings"]}
    settings |= {"network": plan["network"], "train": plan["train"]}
    identity = {key: plan[key] for key in ("paper", "run", "profile")}
    key = digest([identity, settings, plan["code"], inputs, seed])
    record: Record = identity | {"seed": seed, "training_key": key, "source": dataset["source"], "settings": settings}
    record |= {"environment": environment(), "curve": []}
    if "swept" in plan:
        record["swept"] = f"{plan['sweep']['setting'].rpartition('.')[2]} {plan['swept']}"
    print(", ".join(filter(None, [plan["run"], record.get("swept"), f"seed {seed}"])), flush=True)
    if plan["train"]:
        tuned, weights = {}, _fit_network(record, data, on_epoch)
    else:
        tuned, record["validation_score"] = build(plan["network"]).tune(data.prepared)
        weights = {}

    description = ModelDescription(
        subject=plan["paper"],
        architecture=plan["network"][TARGET].rpartition(".")[2],
        arguments=arguments(plan["network"]) | tuned,
        preprocess=dataset["preprocess"],
        provenance={key: record[key] for key in (*identity, "seed", "training_key", "source", "validation_score")},
    )
    save_model(out / f"seed{seed}", description, weights)
    write_json(out / f"seed{seed}" / "training.json", record)
    return record


def _checkpoint(record: Record) -> Path:
    return state_folder("checkpoints") / f"{record['training_key']}.pt"


def _fit_network(record: Record, data: DataFolders, on_epoch: Callable[[Record], None]) -> dict[str, Any]:
    settings = record["settings"]
    progress = build(settings["train"]).fit(
        lambda: build(settings["network"]),
        data,
        record["seed"],
        _checkpoint(record),
        lambda curve: on_epoch(record | {"curve": curve}),
    )
    record |= {"curve": progress.curve, "validation_score": progress.score, "training_seconds": progress.seconds}
    record["environment"]["device"] = progress.device
    return {name: value.numpy() for name, value in progress.weights.items()}
