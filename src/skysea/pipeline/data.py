"""The `ingest`, `preprocess` and `augment` stages."""

from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.files import digest, folder_digest, read_json, write_json
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import arguments, build
from skysea.vision.samples import SPLITS, Sample, read_index, write_index


def ingest(plan: dict[str, Any], out: Path) -> None:
    samples, found = build(plan["ingest"], out), out / "source.json"
    # A source may learn more about itself by looking, such as whose labels it has.
    _finish(out, samples, {"source": plan["source"] | (read_json(found) if found.exists() else {})})


def preprocess(plan: dict[str, Any], raw: Path, out: Path, unaugmented: Path) -> None:
    """`unaugmented` is what the runs with `augment: none` depend on."""
    settings = {"preprocess": arguments(plan["preprocess"])}
    _finish(out, build(plan["preprocess"], raw, out), read_json(raw / "dataset.json") | settings)
    write_json(unaugmented / "summary.json", {"settings": None, "scores": {}})


def augment(plan: dict[str, Any], prepared: Path, out: Path) -> None:
    """A method may train a network, and may return scores of its samples, each as (value, standard error)."""
    checkpoint = state_folder("checkpoints") / f"{digest([plan, folder_digest(prepared)])}.pt"
    scores = build(plan["augment"], prepared, out, checkpoint)
    groups = len({sample.group for sample in read_index(prepared, "train")})
    write_json(out / "summary.json", {"settings": plan["augment"], "scores": scores or {}, "groups": groups})
    checkpoint.unlink(missing_ok=True)


def _finish(out: Path, samples: list[Sample], dataset: dict[str, Any]) -> None:
    for split in SPLITS:
        members = [sample for sample in samples if sample.split == split]
        if not members:
            raise InputError(f"the {split} split has no samples")
        print(f"{split}: {len(members)} samples in {len({sample.group for sample in members})} groups")
    write_index(out, samples)
    write_json(out / "dataset.json", dataset)
