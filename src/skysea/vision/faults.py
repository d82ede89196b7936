"""All that is wrong with a user's folder, reported at once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from skysea.errors import InputError

_MOST_LISTED = 50


class Faults(list[str]):
    @contextmanager
    def about(self, path: Path) -> Iterator[None]:
        """An `InputError` is noted, and the work goes on with the next file."""
        try:
            yield
        except InputError as error:
            self.append(str(error) if str(path) in str(error) else f"{path}: {error}")

    def check_size(self, image: Path, shape: tuple[int, ...], label: Path, stated: tuple[int, ...]) -> None:
        """Both are rows and columns."""
        if shape != stated:
            self.append(f"{image} has {shape[1]} x {shape[0]} pixels, but {label} has {stated[1]} x {stated[0]}")

    def check_apart(self, samples: Iterable[tuple[Path, str, str]]) -> None:
        """Each file with its `content_key` and its split. A copy in another split would flatter every score."""
        copies: dict[str, dict[str, Path]] = defaultdict(dict)
        for path, content, split in samples:
            copies[content].setdefault(split, path)
        for content, splits in copies.items():
            if content and len(splits) > 1:
                listed = " and ".join(f"{path} ({split})" for split, path in splits.items())
                self.append(f"{listed} are duplicates in different splits; remove one, or group them in split.csv")

    def report(self, folder: Path) -> None:
        if faults := list(dict.fromkeys(self)):
            more = [f"and {len(faults) - _MOST_LISTED} more"] if len(faults) > _MOST_LISTED else []
            raise InputError("\n  ".join([f"{folder} cannot be trained on:", *faults[:_MOST_LISTED], *more]))


def content_key(pixels: np.ndarray) -> str:
    """The same for the same values in any file format. Blank images are no one's copies, and have none."""
    values = np.nan_to_num(pixels.astype(np.float32, order="C"))
    return hashlib.sha256(values.data).hexdigest() if np.ptp(values) else ""
