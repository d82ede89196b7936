"""The `ingest`, `preprocess`, `augment` and `synthesize` stages."""

from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.files import digest, files_under, folder_digest, read_json, write_json
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import arguments, build
from skysea.vision.model_folder import model_folder, read_description
from skysea.vision.samples import DRAFTED_BY, SPLITS, Sample, folds, read_index, write_index


def ingest(plan: dict[str, Any], out: Path) -> None:
    samples, found = build(plan["ingest"], out), out / "source.json"
    # A source may learn more about itself by looking, such as whose labels it has.
    source = plan["source"] | (read_json(found) if found.exists() else {})
    if source["kind"] == "folder" and (drafts := _count_drafts(Path(plan["ingest"]["folder"]))):
        source["measured_on"] += f", of which {drafts} files began as model-labelled drafts"
    _finish(out, samples, {"source": source})


def preprocess(plan: dict[str, Any], raw: Path, out: Path, unaugmented: Path) -> None:
    """`unaugmented` is what the runs with `augment: none` depend on."""
    settings = {"preprocess": arguments(plan["preprocess"])}
    samples, found = build(plan["preprocess"], raw, out), out / "dataset.json"
    # The data may settle some of a network's arguments, such as its classes.
    _finish(out, samples, read_json(raw / "dataset.json") | settings | (read_json(found) if found.exists() else {}))
    write_json(unaugmented / "summary.json", {"settings": None, "scores": {}})


def augment(plan: dict[str, Any], prepared: Path, out: Path) -> None:
    """A method may train a network, and may return scores of its samples, each as (value, standard error)."""
    checkpoint = state_folder("checkpoints") / f"{digest([plan, folder_digest(prepared)])}.pt"
    scores = build(plan["augment"], prepared, out, checkpoint)
    groups = len({sample.group for sample in read_index(prepared, "train")})
    write_json(out / "summary.json", {"settings": plan["augment"], "scores": scores or {}, "groups": groups})
    checkpoint.unlink(missing_ok=True)


def synthesize(plan: dict[str, Any], prepared: Path, models: Path, out: Path) -> None:
    """Added samples from a trained run. Each fold's come from its own model, which saw none of its test images."""
    model = model_folder(models)
    for fold in folds(prepared):
        build(plan["augment"], prepared / fold, model / fold, out / fold)
    made_by = read_description(model).provenance
    settings = plan["augment"] | {"run": made_by["run"], "training_key": made_by["training_key"]}
    fault = {"fault": f"had images from a generator that {made_by['fault']}"} if "fault" in made_by else {}
    write_json(out / "summary.json", {"settings": settings, "scores": {}} | fault)


def _count_drafts(folder: Path) -> int:
    labels = (path.read_bytes() for path in files_under(folder) if path.suffix.lower() == ".json")
    return sum(f'"{DRAFTED_BY}":'.encode() in text for text in labels)


def _finish(out: Path, samples: list[Sample], dataset: dict[str, Any]) -> None:
    for split in SPLITS:
        members = [sample for sample in samples if sample.split == split]
        if not members:
            raise InputError(f"the {split} split has no samples")
        print(f"{split}: {len(members)} samples in {len({sample.group for sample in members})} groups")
    write_index(out, samples)
    write_json(out / "dataset.json", dataset)
