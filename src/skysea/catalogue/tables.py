"""`frames.csv`, `catalogue.csv` and the page, written frame by frame."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skysea.catalogue.output import OutputFolder, Row
from skysea.errors import InputError
from skysea.files import as_cell, csv_writer

FRAME_COLUMNS = ("source", "time", "status", "message", "usable_fraction")
OBJECT_COLUMNS = ("source", "time", "id", "score")


@dataclass
class Catalogue:
    """The rows of `frames.csv`, and how many `catalogue.csv` has: there may be too many to hold."""

    frames: list[Row] = field(default_factory=list)
    count: int = 0
    reused: int = 0
    """How many pieces of work an earlier run had done."""

    @property
    def failed(self) -> list[Row]:
        return [frame for frame in self.frames if frame["status"] == "failed"]


class Tables:
    def __init__(self, folder: OutputFolder, frames: Sequence[str], objects: Sequence[str], pictures: bool) -> None:
        """`frames` and `objects` are the subject's own columns."""
        self.folder, self.catalogue, self.overviews = folder, Catalogue(), list[str]()
        self._frames = self.open("frames.csv", [*FRAME_COLUMNS, *frames])
        self._objects = self.open("catalogue.csv", [*OBJECT_COLUMNS, *objects])
        self._sections = folder.scratch_file() if pictures else None

    def open(self, name: str, columns: Sequence[str]) -> Any:
        """One more CSV file to write row by row."""
        return self.folder.files.enter_context(csv_writer(self.folder.claim(name), columns))

    def add(self, frame: Row, objects: Sequence[Row] = (), listed: bool = True) -> None:
        """The page shows the frame's `overlay`, and its objects if they are few enough to be `listed`."""
        self._frames.writerow({name: as_cell(x) if isinstance(x, str) else x for name, x in frame.items()})
        shared = {"source": frame["source"], "time": frame["time"]}
        self._objects.writerows(shared | row for row in objects)
        self.catalogue.frames.append(frame)
        self.catalogue.count += len(objects)
        if self._sections:
            self._sections.write(_bytes(_macros().section(frame, objects if listed else ())))

    def add_failure(self, source: str, error: InputError, time: str = "") -> None:
        self.add({"source": source, "time": time, "status": "failed", "message": " ".join(str(error).split())})

    def finish(self, run: Row) -> Catalogue:
        if self._sections:
            with self.folder.claim("index.html").open("wb") as page:
                page.write(_bytes(_macros().top(run["subject"], self.overviews)))
                self._sections.seek(0)
                shutil.copyfileobj(self._sections, page)
        self.folder.finish(run | {"pictures": bool(self._sections)})
        return self.catalogue


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


@cache
def _macros() -> Any:
    import jinja2

    pages = jinja2.Environment(autoescape=True, trim_blocks=True)
    pages.filters["link"] = lambda name: quote(name, errors="surrogateescape")
    return pages.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).module
