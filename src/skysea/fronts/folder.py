"""A user's own scans or radar pictures, with Labelme files."""

import shutil
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import numpy as np
from pydantic import PositiveFloat

from skysea.catalogue.times import observation_time, spell_starts
from skysea.errors import InputError
from skysea.files import files_under, read_json, write_json
from skysea.fronts.colours import read_radar_picture
from skysea.fronts.outlines import outline_of, write_outlines
from skysea.fronts.pictures import SPAN_FILE
from skysea.fronts.reading import NOT_SCANS, read_sweep
from skysea.vision.images import IMAGE_SUFFIXES, write_picture
from skysea.vision.labels import Shape, chosen_labels, read_shapes
from skysea.vision.pairing import pairing_key
from skysea.vision.samples import Sample
from skysea.vision.splits import listed_places, split_groups


def read_folder(out: Path, /, folder: str, labels: list[str] | None, span_km: PositiveFloat | None) -> list[Sample]:
    """Labels are drawn on a picture with north up and the radar in the middle. A scan of the same name replaces it."""
    root = Path(folder)
    pairs = _pairs(root)
    drawn = {source: read_shapes(label) for source, label in pairs.items()}
    kept = chosen_labels({shape.label for _, shapes in drawn.values() for shape in shapes}, labels)
    times, stored = {}, {}
    for source, (size, shapes) in drawn.items():
        name, pixel_km = source.relative_to(root).as_posix(), (span_km or _noted_span(pairs[source], root)) / size[1]
        try:
            stored[source], times[source] = _store(source, out, name, size, pixel_km, root / "colours.csv")
        except (InputError, OSError) as error:
            raise InputError(f"{source}: {error}") from error
        outlines = [_outline_km(shape, size, pixel_km, pairs[source]) for shape in shapes if shape.label in kept]
        write_outlines(out / f"outlines/{name}.json", outlines)
    return [
        Sample(name := source.relative_to(root).as_posix(), *place, stored[source], f"outlines/{name}.json")
        for source, place in zip(pairs, _places(root, times), strict=True)
    ]


def _pairs(root: Path) -> dict[Path, Path]:
    """Each scan or picture with its Labelme file."""
    files = [path for path in files_under(root) if path.name != SPAN_FILE]
    labels = [path for path in files if path.suffix.lower() == ".json"]
    sources: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in files:
        if _is_picture(path) or not path.name.lower().endswith(NOT_SCANS):
            sources[_key(path, root)].append(path)
    pairs = {}
    for label in labels:
        named = sources.pop(_key(label, root), [])
        chosen = [path for path in named if not _is_picture(path)] or named
        if len(chosen) != 1:
            fault = f"fits both {chosen[0]} and {chosen[1]}" if chosen else "has no scan or picture of its own"
            raise InputError(f"{label} {fault}")
        pairs[chosen[0]] = label
    if sources or not pairs:
        first = min((paths[0] for paths in sources.values()), default=root)
        raise InputError(f"{first} has no Labelme file. For a scan without fronts, save one without shapes")
    return pairs


def _is_picture(path: Path) -> bool:
    return path.name.lower().endswith(IMAGE_SUFFIXES)


def _key(path: Path, root: Path) -> tuple[str, ...]:
    """`a.bin.bz2` goes with `a.json`, `a.bin.json` and `a.bin.bz2.png`."""
    place = path.relative_to(root)
    while place.suffix[1:2].isalpha() and len(place.suffix) <= 5:
        place = place.with_suffix("")
    return pairing_key(place.with_name(f"{place.name}.png"))


def _noted_span(label: Path, root: Path) -> float:
    notes = [folder / SPAN_FILE for folder in label.parents if folder.is_relative_to(root)]
    if not (note := next(filter(Path.exists, notes), None)):
        raise InputError(f"say in ingest.span_km how many km wide the picture of {label} is")
    return float(read_json(note)["span_km"])


def _store(
    source: Path, out: Path, name: str, size: tuple[int, int], pixel_km: float, legend: Path
) -> tuple[str, datetime | None]:
    if not _is_picture(source):
        time = read_sweep(source).time
        (out / "scans" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, out / "scans" / name)
        return f"scans/{name}", time
    if (grey := read_radar_picture(source, legend)).shape != size:
        raise InputError(f"it has {grey.shape[::-1]} pixels, but its Labelme file says {size[::-1]}")
    write_picture(out / f"pictures/{name}.png", grey)
    write_json(out / f"pictures/{name}.json", {"pixel_km": pixel_km})
    return f"pictures/{name}.png", observation_time(source.name, {})[0]


def _outline_km(shape: Shape, size: tuple[int, int], pixel_km: float, label: Path) -> np.ndarray:
    if shape.is_box or len(shape.points) < 2 + shape.is_closed:
        raise InputError(
            f"{label}: draw each front as a polygon or a line strip; a rectangle does not say where it runs"
        )
    points = (shape.points - np.array(size[::-1]) / 2) * (pixel_km, -pixel_km)
    return points if shape.is_closed else outline_of(points)


def _places(root: Path, times: dict[Path, datetime | None]) -> list[tuple[str, str]]:
    """Neighbouring radars see the same storms, so an event is never split, whichever radar saw it."""
    if (root / "split.csv").exists():
        return listed_places(root, list(times))
    if undated := [path for path, time in times.items() if not time]:
        raise InputError(f"{undated[0]} has no date in its name, so its event is unknown; list the groups in split.csv")
    known = [time for time in times.values() if time]
    starts = spell_starts(known)
    groups = [f"{starts[time]:%Y-%m-%d}" for time in known]
    splits = split_groups(groups)
    return [(group, splits[group]) for group in groups]
