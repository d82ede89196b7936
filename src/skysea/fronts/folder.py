"""A user's own scans or radar pictures, with Labelme files."""

import shutil
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import PositiveFloat

from skysea.catalogue.times import observation_time, spell_names
from skysea.errors import InputError
from skysea.files import files_under, read_json, write_json
from skysea.fronts.colours import read_radar_picture
from skysea.fronts.labelling import SPAN_FILE
from skysea.fronts.outlines import outline_of, write_outlines
from skysea.fronts.reading import NOT_SCANS, read_sweep
from skysea.vision.faults import Faults, content_key
from skysea.vision.images import IMAGE_SUFFIXES, write_picture
from skysea.vision.labels import Shape, chosen_labels, read_shapes
from skysea.vision.pairing import is_labelme, pair_up, pairing_key
from skysea.vision.samples import Sample
from skysea.vision.splits import places_of


def read_folder(out: Path, /, folder: str, labels: list[str] | None, span_km: PositiveFloat | None) -> list[Sample]:
    """Labels are drawn on a picture with north up and the radar in the middle. A scan of the same name replaces it."""
    root, faults = Path(folder), Faults()
    pairs, drawn, times, stored, contents = _pairs(root, faults), {}, {}, {}, {}
    for source, label in pairs.items():
        with faults.about(label):
            drawn[source] = read_shapes(label)
    kept = chosen_labels({shape.label for _, shapes in drawn.values() for shape in shapes}, labels)
    for source, (size, shapes) in drawn.items():
        name, pixel_km = source.relative_to(root).as_posix(), (span_km or _noted_span(pairs[source], root)) / size[1]
        with faults.about(source):
            stored[source], times[source], values = _store(source, out, name, pixel_km, root / "colours.csv")
            contents[source] = content_key(values)
            if _is_picture(source):
                faults.check_size(source, values.shape, pairs[source], size)
        with faults.about(pairs[source]):
            outlines = [_outline_km(shape, size, pixel_km) for shape in shapes if shape.label in kept]
            write_outlines(out / f"outlines/{name}.json", outlines)
    faults.report(root)
    # Neighbouring radars see the same storms, so an event is never split, whichever radar saw it.
    places = places_of(root, contents, partial(spell_names, times, "event"))
    return [
        Sample(name := source.relative_to(root).as_posix(), *place, stored[source], f"outlines/{name}.json")
        for source, place in zip(pairs, places, strict=True)
    ]


def _pairs(root: Path, faults: Faults) -> dict[Path, Path]:
    """Each scan or picture with its Labelme file."""
    files = [path for path in files_under(root) if path.name != SPAN_FILE]
    scans = [path for path in files if not path.name.lower().endswith(NOT_SCANS)]
    replaced = {_key(scan.relative_to(root)) for scan in scans}
    pictures = [path for path in files if path.name.lower().endswith(IMAGE_SUFFIXES)]
    sources = scans + [path for path in pictures if _key(path.relative_to(root)) not in replaced]
    pairs = pair_up(root, sources, filter(is_labelme, files), faults, _key)
    bare = [path for path in sources if path not in pairs] if sources or pairs else [root]
    faults += [f"{path} has no Labelme file. For a scan without fronts, save one without shapes" for path in bare]
    return pairs


def _is_picture(path: Path) -> bool:
    return is_labelme(path) or path.name.lower().endswith(IMAGE_SUFFIXES)


def _key(place: Path) -> tuple[str, ...]:
    """`a.bin.bz2` goes with `a.json`, `a.bin.json` and `a.bin.bz2.png`."""
    while place.suffix[1:2].isalpha() and len(place.suffix) <= 5:
        place = place.with_suffix("")
    return pairing_key(place.with_name(f"{place.name}.png"))


def _noted_span(label: Path, root: Path) -> float:
    notes = [folder / SPAN_FILE for folder in label.parents if folder.is_relative_to(root)]
    if not (note := next(filter(Path.exists, notes), None)):
        raise InputError(f"say in ingest.span_km how many km wide the picture of {label} is")
    return float(read_json(note)["span_km"])


def _store(
    source: Path, out: Path, name: str, pixel_km: float, legend: Path
) -> tuple[str, datetime | None, np.ndarray]:
    """Its place in `out`, its time and its values."""
    if not _is_picture(source):
        sweep = read_sweep(source)
        (out / "scans" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, out / "scans" / name)
        return f"scans/{name}", sweep.time, sweep.dbz
    write_picture(out / f"pictures/{name}.png", grey := read_radar_picture(source, legend))
    write_json(out / f"pictures/{name}.json", {"pixel_km": pixel_km})
    return f"pictures/{name}.png", observation_time(source.name, {})[0], grey


def _outline_km(shape: Shape, size: tuple[int, int], pixel_km: float) -> np.ndarray:
    if shape.is_box or len(shape.points) < 2 + shape.is_closed:
        raise InputError("draw each front as a polygon or a line strip; a rectangle does not say where it runs")
    points = (shape.points - np.array(size[::-1]) / 2) * (pixel_km, -pixel_km)
    return points if shape.is_closed else outline_of(points)
