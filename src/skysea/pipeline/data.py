"""The `ingest`, `preprocess` and `augment` stages."""

from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.files import read_json, write_json
from skysea.pipeline.targets import arguments, build
from skysea.vision.samples import SPLITS, Sample, write_index


def ingest(plan: dict[str, Any], out: Path) -> None:
    samples, found = build(plan["ingest"], out), out / "source.json"
    # A source may learn more about itself by looking, such as whose labels it has.
    _finish(out, samples, {"source": plan["source"] | (read_json(found) if found.exists() else {})})


def preprocess(plan: dict[str, Any], raw: Path, out: Path) -> None:
    settings = {"preprocess": arguments(plan["preprocess"])}
    _finish(out, build(plan["preprocess"], raw, out), read_json(raw / "dataset.json") | settings)


def augment(plan: dict[str, Any], prepared: Path, out: Path) -> None:
    """A paper that only augments each batch as it trains has nothing to do here."""
    node = plan["augment"]
    if node:
        build(node, prepared, out)
    write_json(out / "settings.json", node and arguments(node))


def _finish(out: Path, samples: list[Sample], dataset: dict[str, Any]) -> None:
    for split in SPLITS:
        members = [sample for sample in samples if sample.split == split]
        if not members:
            raise InputError(f"the {split} split has no samples")
        print(f"{split}: {len(members)} samples in {len({sample.group for sample in members})} groups")
    write_index(out, samples)
    write_json(out / "dataset.json", dataset)
