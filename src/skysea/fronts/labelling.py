"""Pictures to label in Labelme: blank, or with the detector's drafts."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from skysea.catalogue.drafts import Draft, check_empty, shape
from skysea.errors import InputError
from skysea.files import write_bytes, write_json
from skysea.fronts.colours import coloured
from skysea.fronts.front import Front
from skysea.fronts.grid import Grid
from skysea.fronts.reading import list_scans, read_sweep
from skysea.fronts.sweep import Sweep
from skysea.vision.images import encoded

SPAN_FILE = "skysea-map.json"
_FOR_LABELS = Grid(1024, 0.5)


def picture_to_label(sweep: Sweep) -> bytes:
    """It loses nothing of the map."""
    return encoded(coloured(_FOR_LABELS.from_sweep(sweep)[0]), ".png")


def picture_name(source: str, station: str, time: datetime | None) -> str:
    radar = "".join(filter(str.isalnum, station)) or "radar"
    return f"{radar}_{time:%Y%m%d_%H%M%S}" if time else Path(source).name


def note_span(folder: Path) -> None:
    write_json(folder / SPAN_FILE, {"span_km": _FOR_LABELS.size * _FOR_LABELS.pixel_km})


def draft(sweep: Sweep, fronts: list[Front]) -> Draft:
    lines = (cv2.approxPolyDP(_FOR_LABELS.to_pixels(one.line_km).astype(np.float32), 0.5, False) for one in fronts)
    shapes = [shape("front", "linestrip", line[:, 0], one.score) for line, one in zip(lines, fronts, strict=True)]
    return Draft(picture_to_label(sweep), (_FOR_LABELS.size,) * 2, shapes)


def draw_scans(inputs: str | Path | Iterable[str | Path], out: str | Path) -> int:
    """A picture of each scan, named by radar and time. Returns how many."""
    sources, out = list_scans(inputs), Path(out)
    check_empty(out)
    for source in sources:
        try:
            sweep = read_sweep(source)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        path = out / f"{picture_name(source, sweep.station, sweep.time)}.png"
        if path.exists():
            raise InputError(f"{source} has the same radar and time as an earlier scan")
        write_bytes(path, picture_to_label(sweep))
        note_span(out)
    return len(sources)
