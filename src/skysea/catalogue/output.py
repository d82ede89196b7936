"""The folder that `detect` writes."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import numpy as np

from skysea import __version__
from skysea.catalogue.inputs import MARKER
from skysea.errors import InputError
from skysea.files import csv_writer, files_under, write_csv, write_json, write_text
from skysea.vision.images import write_picture

FORMAT_VERSION = 1
FRAME_COLUMNS = ("source", "time", "status", "message", "usable_fraction")
OBJECT_COLUMNS = ("source", "time", "id", "score")

Row = dict[str, Any]


@dataclass
class Catalogue:
    """The rows of `frames.csv`, and how many `catalogue.csv` has: there may be too many to hold."""

    frames: list[Row] = field(default_factory=list)
    count: int = 0

    @property
    def failed(self) -> list[Row]:
        return [frame for frame in self.frames if frame["status"] == "failed"]

    def add_failure(self, source: str, error: InputError, time: str = "") -> None:
        self.frames.append({"source": source, "time": time, "status": "failed", "message": str(error)})


class OutputFolder:
    """Lists each file in a ledger before writing it, so a rerun replaces its own files and no others."""

    def __init__(self, path: Path, sources: Sequence[str], marker: str = MARKER) -> None:
        self.path, self._ledger = path, path / marker
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file; give --out a folder")
        if not self._ledger.exists() and files_under(path):
            raise InputError(f"{path} already holds other files; give --out a new or empty folder")
        listed = set(self._ledger.read_bytes().split(b"\0")) if self._ledger.exists() else set()
        earlier = [file for file in files_under(path) if bytes(file.relative_to(path)) in listed]
        if {file.resolve() for file in earlier} & {Path(source).resolve() for source in sources}:
            raise InputError(f"an input is among the earlier results in {path}; give --out another folder")
        for file in earlier:
            file.unlink()
        write_text(self._ledger, "")
        self._taken: set[str] = set()

    def add_picture(self, name: str, pixels: np.ndarray) -> str:
        """Returns the name used, which is numbered if inputs from different folders share one."""
        path = self.claim(name)
        write_picture(path, pixels)
        return path.relative_to(self.path).as_posix()

    @contextmanager
    def table(self, name: str, columns: Sequence[str]) -> Iterator[csv.DictWriter]:
        """A CSV file to write row by row."""
        with csv_writer(self.claim(name), columns) as writer:
            yield writer

    def finish(
        self, catalogue: Catalogue, frame_columns: Sequence[str], run: Row, overviews: Sequence[str] = ()
    ) -> None:
        """A frame's `overlay` and `table`, if it has them, go into the page, below the `overviews`."""
        write_csv(self.claim("frames.csv"), [*FRAME_COLUMNS, *frame_columns], catalogue.frames)
        write_json(self.claim("run.json"), {"format_version": FORMAT_VERSION, "skysea": __version__} | run)
        if run["pictures"]:
            source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
            page = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
            write_text(
                self.claim("index.html"), page.render(frames=catalogue.frames, run=run, overviews=overviews, link=_link)
            )

    def claim(self, name: str) -> Path:
        """A free path for a new file."""
        wanted = path = self.path / name
        number = 1
        # Case is ignored because macOS and Windows ignore it.
        while str(path).lower() in self._taken or path.exists():
            number += 1
            path = wanted.with_stem(f"{wanted.stem}-{number}")
        self._taken.add(str(path).lower())
        with self._ledger.open("ab") as ledger:
            ledger.write(bytes(path.relative_to(self.path)) + b"\0")
        return path


def _link(name: str) -> str:
    return quote(name, errors="surrogateescape")
