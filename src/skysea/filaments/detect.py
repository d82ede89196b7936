"""`skysea detect filaments`: files to a catalogue."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from skysea.catalogue.drafts import Draft
from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import Row
from skysea.catalogue.run import Options, Run, detecting
from skysea.catalogue.tables import Catalogue
from skysea.catalogue.times import dated, iso
from skysea.errors import InputError
from skysea.filaments.detector import Detection, Filament, FilamentDetector
from skysea.filaments.overlay import draft, overlay
from skysea.filaments.series import Origin, in_series
from skysea.filaments.tracks import Tracks
from skysea.vision.images import IMAGE_SUFFIXES, encoded, stem
from skysea.vision.model_folder import model_record

_VIEW_COLUMNS = ("p_angle_deg", "b0_deg", "mirrored", "row_order")
FRAME_COLUMNS = ("disk_x", "disk_y", "disk_radius", *_VIEW_COLUMNS, "mask", "instrument", "channel")
COLUMNS = ("x", "y", "lat", "lon", "area_mm2", "length_mm", "tilt_deg", "track", "carrington_lon", "cut")


@dataclass(frozen=True)
class _Searched:
    origin: Origin
    row: Row
    filaments: list[Filament]
    can_be_tracked: bool
    mask: bytes | None
    overlay: bytes | None
    draft: Draft | None


def detect_filaments(
    inputs: str | Path | Iterable[str | Path],
    out: str | Path,
    detector: FilamentDetector | None = None,
    time: datetime | None = None,
    pictures: bool = True,
    **options: Any,
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file becomes a `failed` frame."""
    sources, chosen = list_inputs(inputs, IMAGE_SUFFIXES), Options(pictures, **options)
    if time and len(sources) > 1:
        raise InputError(f"--time is for one image, but there are {len(sources)}; put times in their names instead")
    detector = detector or FilamentDetector()
    record = {"subject": "filaments", "model": model_record(detector.folder), "threshold": detector.threshold}
    record |= {"min_area_mm2": detector.min_area_mm2, "orientation": asdict(detector.orientation), "time": iso(time)}
    work, numbers = partial(_search, detector, time, chosen), count(1)
    with detecting(out, sources, chosen, record, (FRAME_COLUMNS, COLUMNS), (_Searched, Origin, Filament)) as run:
        for series in in_series({job: found.origin for job, found in run.for_each("filaments", work, sources)}):
            _add_series(run, run.again("filaments", work, series), Tracks(numbers))
    return run.tables.catalogue


def _search(detector: FilamentDetector, time: datetime | None, options: Options, paths: list[Path]) -> _Searched:
    found = detector(paths[0], time, time_zone=options.time_zone)
    return _Searched(
        Origin.of(paths[0].name, found.image.header, found.image.pixels.shape, found.time),
        _frame_row(found),
        found.filaments,
        bool(found.time and found.has_positions and not found.skipped),
        None if found.skipped else encoded(found.mask * np.uint8(255), ".png"),
        encoded(overlay(found), ".jpg") if options.pictures else None,
        draft(found) if options.labelme and not found.skipped else None,
    )


def _add_series(run: Run, series: Iterable[tuple[str, Any]], tracks: Tracks) -> None:
    last_time, last_source = None, ""
    for source, found in series:
        name, time = stem(Path(source)), found.origin.time
        frame = {"source": source, "instrument": found.origin.instrument, "channel": found.origin.channel} | found.row
        rows = [{key: getattr(one, key, None) for key in ("id", "score", *COLUMNS)} for one in found.filaments]
        if found.can_be_tracked and time == last_time:
            note = f"{last_source} has the same time, so this frame has no tracks"
            frame["message"] = "; ".join(filter(None, [note, frame["message"]]))
        elif found.can_be_tracked:
            last_time, last_source = time, source
            for row, number in zip(rows, tracks.add(time, [one.spine for one in found.filaments]), strict=True):
                row["track"] = number
        if found.mask:
            frame["mask"] = run.folder.add(f"masks/{name}.png", found.mask)
        if found.overlay:
            frame["overlay"] = run.folder.add(f"overlays/{name}.jpg", found.overlay)
        run.add_draft(dated(name, time), found.draft)
        run.tables.add(frame, rows)


def _frame_row(detection: Detection) -> Row:
    view = detection.view
    row: Row = {f"disk_{name}": round(value, 2) for name, value in vars(detection.frame.disk).items()}
    if detection.has_positions:
        row |= {"p_angle_deg": round(view.p_angle_deg, 3), "b0_deg": round(view.b0_deg, 3)}
    return row | {
        "time": iso(detection.time),
        "status": "skipped" if detection.skipped else "ok",
        "message": "; ".join(detection.notes),
        "usable_fraction": round(detection.usable_fraction, 3),
        "mirrored": view.mirrored,
        "row_order": view.row_order,
    }
