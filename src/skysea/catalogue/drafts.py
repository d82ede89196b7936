"""Detections as Labelme files, to be corrected and trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from skysea import __version__
from skysea.catalogue.inputs import DRAFTS_MARKER
from skysea.errors import InputError
from skysea.files import files_under, write_bytes, write_json
from skysea.vision.samples import DRAFTED_BY


@dataclass(frozen=True)
class Draft:
    png: bytes
    size: tuple[int, ...]
    """Rows and columns."""
    shapes: list[dict[str, Any]]
    beside: dict[str, bytes] = field(default_factory=dict)
    """Further files of the same name, by suffix."""


def shape(label: str, kind: str, points: np.ndarray, score: float) -> dict[str, Any]:
    """`points` are (x, y) from the corner of the first pixel."""
    about: dict[str, Any] = {"description": f"model-labelled, score {score:.2f}", "group_id": None, "flags": {}}
    return {"label": label, "points": points.astype(float).round(2).tolist(), "shape_type": kind} | about


def check_empty(folder: Path) -> None:
    if folder.is_file() or files_under(folder):
        raise InputError(f"{folder} already holds files; give --out a new or empty folder")


def open_drafts(folder: Path, sources: Sequence[str]) -> None:
    """A new folder is marked, so that its pictures do not come back as inputs. One with other files is not."""
    if folder.is_file():
        raise InputError(f"{folder} is a file; give --labelme a folder")
    if any(Path(source).resolve().parent == folder.resolve() for source in sources):
        raise InputError(f"{folder} holds inputs; give --labelme a folder of its own")
    if not files_under(folder):
        write_bytes(folder / DRAFTS_MARKER, b"")


def add_draft(folder: Path, name: str, draft: Draft) -> None:
    """Nothing is ever replaced: a picture that already has labels may have been corrected."""
    for stem in chain([name], (f"{name}-{number}" for number in count(2))):
        picture, labels = folder / f"{stem}.png", folder / f"{stem}.json"
        is_known = picture.exists() and picture.read_bytes() == draft.png
        if is_known or not any((folder / f"{stem}{suffix}").exists() for suffix in (".png", ".json", *draft.beside)):
            break
    if labels.exists():
        return
    for suffix, content in ({".png": draft.png} | draft.beside).items():
        if not (path := folder / f"{stem}{suffix}").exists():
            write_bytes(path, content)
    document: dict[str, Any] = {"version": "5.0.0", "flags": {}, "shapes": draft.shapes, "imagePath": picture.name}
    document["imageData"] = None
    write_json(labels, document | {"imageHeight": draft.size[0], "imageWidth": draft.size[1], DRAFTED_BY: __version__})
