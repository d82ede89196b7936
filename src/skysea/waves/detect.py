"""`skysea detect waves`: files to a catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any

import numpy as np

from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.jobs import Job
from skysea.catalogue.output import Row
from skysea.catalogue.run import Options, Run, detecting
from skysea.catalogue.tables import Catalogue
from skysea.catalogue.times import dated, iso, spell_starts
from skysea.errors import InputError
from skysea.vision.images import stem
from skysea.vision.model_folder import model_record
from skysea.waves.camera import Camera
from skysea.waves.camera_file import check_frame
from skysea.waves.detector import NEIGHBOURS, Frame, Packet, WaveDetector
from skysea.waves.events import Events, packet_row
from skysea.waves.frames import FRAME_SUFFIXES, Header, read_header, read_pixels
from skysea.waves.measure import Wave
from skysea.waves.pictures import Keogram, draft, overlay, zenith_slices
from skysea.waves.projection import Projection
from skysea.waves.series import unbroken_runs

_PLACE = ("east_km", "north_km", "width_km", "height_km")
_WAVE = ("wavelength_km", "direction_deg", "speed_m_s", "period_min")
_FLAGS = ("axis_deg", "aliased", "cut")
COLUMNS = (*_PLACE, *_WAVE, "track", *_FLAGS)
EVENT_COLUMNS = ("track", "channel", "start", "end", "frames", "score", *_PLACE, *_WAVE, *_FLAGS)
_FRAMES_IN_A_JOB = 50  # Each job maps four more, as its ends' neighbours.


@dataclass(frozen=True)
class _Searched:
    row: Row
    packets: list[Packet]
    difference: np.ndarray | None
    slices: np.ndarray | None


def detect_waves(
    inputs: str | Path | Iterable[str | Path],
    out: str | Path,
    detector: WaveDetector,
    pictures: bool = True,
    **options: Any,
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file becomes a `failed` frame."""
    sources, chosen = list_inputs(inputs, FRAME_SUFFIXES), Options(pictures, **options)
    record: Row = {"subject": "waves", "model": model_record(detector.folder), "camera": detector.camera.model_dump()}
    record |= {"span_km": detector.projection.span_km}
    record |= {name: getattr(detector, name) for name in ("threshold", "min_stars", "screening")}
    columns, kinds = (("channel", "stars"), COLUMNS), (_Searched, Header, Packet, Wave)
    with detecting(out, sources, chosen, record, columns, kinds) as run:
        headers = _distinct(run.for_each("headers", partial(_header, detector.camera, chosen), sources), run)
        nights, numbers, table = _nights(headers), count(1), run.tables.open("events.csv", EVENT_COLUMNS)
        runs = unbroken_runs(headers)
        frames = zip(chain(*runs), run.parts("waves", partial(_search, detector, chosen), _in_jobs(runs)), strict=True)
        for (channel, start), night in groupby(frames, lambda frame: nights[frame[0]]):
            events, keogram = Events(numbers, channel), Keogram()
            for source, found in night:
                _add_frame(run, source, headers[source], found, events, keogram, detector.projection)
            table.writerows(event.row() for event in events.all)
            if len(keogram.times) > 1:
                path = run.folder.claim(f"keograms/{start:%Y%m%dT%H%M}-{channel}".rstrip("-") + ".png")
                keogram.save(path, detector.projection.span_km)
                run.tables.overviews.append(run.folder.name_of(path))
    return run.tables.catalogue


def _header(camera: Camera, options: Options, paths: list[Path]) -> Header:
    check_frame(camera, header := read_header(paths[0], options.time_zone))
    if not header.time:
        raise InputError("no time in its header or its name; name it like 20250920_114250.png")
    return header


def _distinct(read: Iterable[tuple[Job, Header]], run: Run) -> dict[str, Header]:
    headers = {job.sources[0]: header for job, header in read}
    if len(stations := sorted({header.station.lower() for header in headers.values()} - {""})) > 1:
        raise InputError(f"the frames are from {' and '.join(stations)}, but a camera has one station; run each apart")
    moments: dict[tuple[object, ...], str] = {}
    for source, header in headers.items():
        if (first := moments.setdefault((header.channel, header.time), source)) != source:
            run.tables.add_failure(source, InputError(f"it has the same time and channel as {first}"), iso(header.time))
    return {source: headers[source] for source in moments.values()}


def _nights(headers: dict[str, Header]) -> dict[str, tuple[str, datetime]]:
    """Each frame's channel, and the first time of that channel's night."""
    nights: dict[str, tuple[str, datetime]] = {}
    for channel in {header.channel for header in headers.values()}:
        times = {source: one.time for source, one in headers.items() if one.channel == channel and one.time}
        starts = spell_starts(list(times.values()))
        nights |= {source: (channel, starts[time]) for source, time in times.items()}
    return nights


def _in_jobs(runs: list[list[str]]) -> dict[Job, int]:
    """Each job and the number of frames that it searches."""
    jobs = {}
    for sources in runs:
        for first in range(0, len(sources), _FRAMES_IN_A_JOB):
            before, own = min(first, NEIGHBOURS), len(sources[first : first + _FRAMES_IN_A_JOB])
            jobs[Job(tuple(sources[first - before : first + own + NEIGHBOURS]), (before, before + own))] = own
    return jobs


def _search(detector: WaveDetector, options: Options, paths: list[Path], first: int, end: int) -> list[Any]:
    def mapped(path: Path, is_context: bool) -> Frame:
        frame = Frame(read_header(path, options.time_zone), is_context)
        try:
            if (pixels := read_pixels(path)).shape[::-1] != frame.header.size_px:
                raise InputError("an EXIF tag turns the frame, so that it no longer fits the camera")
            return detector.map(frame, pixels)
        except InputError as error:
            frame.status, frame.notes = "failed", [str(error)]
            return frame

    frames = detector.search(mapped(path, not first <= index < end) for index, path in enumerate(paths))
    return [_summary(frame, options) for frame in frames if not frame.is_context]


def _summary(frame: Frame, options: Options) -> _Searched | InputError:
    if frame.status == "failed":
        return InputError(frame.notes[0])
    row: Row = {"status": frame.status, "message": "; ".join(frame.notes), "stars": frame.stars}
    row["usable_fraction"] = frame.usable_fraction and round(frame.usable_fraction, 3)
    difference = frame.difference if options.pictures or options.labelme else None
    return _Searched(row, frame.packets, difference, None if frame.layer is None else zenith_slices(frame.layer))


def _add_frame(
    run: Run,
    source: str,
    header: Header,
    found: _Searched | InputError,
    events: Events,
    keogram: Keogram,
    projection: Projection,
) -> None:
    assert header.time
    if isinstance(found, InputError):
        return run.tables.add_failure(source, found, iso(header.time))
    frame = {"source": source, "time": iso(header.time), "channel": header.channel} | found.row
    tracks, name = events.add(header.time, found.packets), stem(Path(source))
    if found.slices is not None:
        keogram.times.append(header.time)
        keogram.slices.append(found.slices)
    if found.difference is not None and run.options.pictures:
        draw = partial(overlay, found.difference, found.packets, projection, tracks)
        frame["overlay"] = run.painter.add(f"overlays/{name}.jpg", draw)
    if found.difference is not None and run.options.labelme:
        run.add_draft(dated(name, header.time), draft(found.difference, found.packets, projection))
    numbered = enumerate(zip(found.packets, tracks, strict=True), 1)
    run.tables.add(frame, [{"id": number, "track": track} | packet_row(one) for number, (one, track) in numbered])
