"""`skysea detect filaments`: files to a catalogue."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import numpy as np
from tqdm import tqdm

from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import OBJECT_COLUMNS, Catalogue, OutputFolder, Row
from skysea.catalogue.times import iso
from skysea.errors import InputError
from skysea.filaments.detector import Detection, FilamentDetector
from skysea.filaments.overlay import overlay
from skysea.filaments.tracks import link
from skysea.vision.images import IMAGE_SUFFIXES, stem
from skysea.vision.model_folder import model_record

FRAME_COLUMNS = ("disk_x", "disk_y", "disk_radius", "p_angle_deg", "b0_deg", "mirrored", "row_order", "mask")
COLUMNS = ("x", "y", "lat", "lon", "area_mm2", "length_mm", "tilt_deg", "track", "carrington_lon", "cut")


def detect_filaments(
    inputs: str | Path | Iterable[str | Path],
    out: str | Path,
    detector: FilamentDetector | None = None,
    time: datetime | None = None,
    pictures: bool = True,
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file becomes a `failed` frame."""
    sources = list_inputs(inputs, IMAGE_SUFFIXES)
    if time and len(sources) > 1:
        raise InputError(f"--time is for one image, but there are {len(sources)}; put times in their names instead")
    detector = detector or FilamentDetector()
    folder = OutputFolder(Path(out), sources)
    catalogue = Catalogue()
    located: list[tuple[datetime, list[np.ndarray]]] = []
    tables: list[list[Row]] = []
    for source in tqdm(sources, "filaments", unit="frame", leave=False, disable=None):
        try:
            detection = detector(source, time)
        except InputError as error:
            catalogue.add_failure(source, error)
            continue
        frame = {"source": source, "time": iso(detection.time)} | _frame_row(detection)
        name = stem(Path(source))
        if not detection.skipped:
            frame["mask"] = folder.add_picture(f"masks/{name}.png", detection.mask * np.uint8(255))
        if pictures:
            frame["overlay"] = folder.add_picture(f"overlays/{name}.jpg", overlay(detection))
        frame["table"] = [
            {name: getattr(f, name, None) for name in ("id", "score", *COLUMNS)} for f in detection.filaments
        ]
        catalogue.frames.append(frame)
        catalogue.count += len(detection.filaments)
        if detection.time and detection.has_positions:
            located.append((detection.time, [filament.spine for filament in detection.filaments]))
            tables.append(frame["table"])

    for rows, numbers in zip(tables, link(located), strict=True):
        for row, number in zip(rows, numbers, strict=True):
            row["track"] = number
    with folder.table("catalogue.csv", [*OBJECT_COLUMNS, *COLUMNS]) as table:
        table.writerows(frame | row for frame in catalogue.frames for row in frame.get("table", []))
    folder.finish(catalogue, FRAME_COLUMNS, _run_record(detector) | {"time": iso(time), "pictures": pictures})
    return catalogue


def _frame_row(detection: Detection) -> Row:
    view = detection.view
    row: Row = {f"disk_{name}": round(value, 2) for name, value in vars(detection.frame.disk).items()}
    if detection.has_positions:
        row |= {"p_angle_deg": round(view.p_angle_deg, 3), "b0_deg": round(view.b0_deg, 3)}
    return row | {
        "status": "skipped" if detection.skipped else "ok",
        "message": "; ".join(detection.notes),
        "usable_fraction": round(detection.usable_fraction, 3),
        "mirrored": view.mirrored,
        "row_order": view.row_order,
    }


def _run_record(detector: FilamentDetector) -> Row:
    return {
        "subject": "filaments",
        "model": model_record(detector.folder),
        "threshold": detector.threshold,
        "min_area_mm2": detector.min_area_mm2,
        "orientation": asdict(detector.orientation),
    }
