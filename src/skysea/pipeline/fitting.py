"""The `train` stage: a model folder and a record for each seed of a run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from skysea.files import digest, folder_digest, read_json, write_json
from skysea.pipeline.provenance import environment
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import TARGET, arguments, build
from skysea.vision.model_folder import ModelDescription, save_model
from skysea.vision.samples import DataFolders

Record = dict[str, Any]


def train(plan: dict[str, Any], data: DataFolders, out: Path, on_epoch: Callable[[Record], None]) -> None:
    dataset = read_json(data.prepared / "dataset.json")
    inputs = [folder_digest(data.prepared), folder_digest(data.augmented)]
    settings = {"preprocess": dataset["preprocess"], "augment": read_json(data.augmented / "settings.json")}
    settings |= {"network": plan["network"], "train": plan["train"]}
    identity = {key: plan[key] for key in ("paper", "run", "profile")}
    checkpoints = []
    for seed in range(plan["seeds"]):
        key = digest([identity, settings, plan["code"], inputs, seed])
        record = identity | {"seed": seed, "training_key": key, "source": dataset["source"], "settings": settings}
        record |= {"environment": environment(), "curve": []}
        print(f"{plan['run']}, seed {seed}", flush=True)
        if plan["train"]:
            checkpoints.append(state_folder("checkpoints") / f"{key}.pt")
            tuned, weights = {}, _fit_network(record, data, checkpoints[-1], on_epoch)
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
    # Only now: a finished seed's checkpoint spares it if a later seed is interrupted.
    for checkpoint in checkpoints:
        checkpoint.unlink()


def _fit_network(
    record: Record, data: DataFolders, checkpoint: Path, on_epoch: Callable[[Record], None]
) -> dict[str, Any]:
    settings = record["settings"]
    progress = build(settings["train"]).fit(
        lambda: build(settings["network"]),
        data,
        record["seed"],
        checkpoint,
        lambda curve: on_epoch(record | {"curve": curve}),
    )
    record |= {"curve": progress.curve, "validation_score": progress.score, "training_seconds": progress.seconds}
    record["environment"]["device"] = progress.device
    return {name: value.numpy() for name, value in progress.weights.items()}
