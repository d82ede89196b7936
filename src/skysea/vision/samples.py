"""The index that every data folder of the pipeline carries."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from skysea.files import read_csv, write_csv

Items = TypeVar("Items", bound=Any)
SPLITS = ("train", "val", "test")
NO_AUGMENTATION = "none"
DRAFTED_BY = "skysea"
"""A key of the Labelme files that `detect` drafts. Labelme keeps it when it saves one again."""


@dataclass(frozen=True)
class Sample:
    """`image` and `label` are relative to the folder. Samples of one group share a split."""

    name: str
    group: str
    split: str
    image: str
    label: str


@dataclass(frozen=True)
class DataFolders:
    """What training reads: the outputs of `preprocess` and of `augment`."""

    prepared: Path
    augmented: Path


def folds(folder: Path) -> list[Path]:
    """The places, within a data folder, of its folds. The first is the folder itself, and most have no other."""
    return [Path(), *sorted(Path(index.parent.name) for index in folder.glob("fold[2-9]/index.csv"))]


def at_most(items: Items, count: int) -> Items:
    """Evenly spread through them."""
    return items[:: -(-len(items) // count)]


def split_in_turn(number: int) -> str:
    """For simulated groups: three in five train, and the first three fill all the splits."""
    return ("train", "test", "val", "train", "train")[number % 5]


def write_index(folder: Path, samples: Iterable[Sample]) -> None:
    write_csv(folder / "index.csv", [field.name for field in fields(Sample)], map(asdict, samples))


def read_index(folder: Path, split: str | None = None) -> list[Sample]:
    return [Sample(**row) for row in read_csv(folder / "index.csv") if split in (None, row["split"])]
