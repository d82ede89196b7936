"""`skysea detect waves`: files to a catalogue."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import OBJECT_COLUMNS, Catalogue, OutputFolder, Row
from skysea.catalogue.times import iso, spell_starts
from skysea.errors import InputError
from skysea.vision.images import stem
from skysea.vision.model_folder import model_record
from skysea.waves.camera_file import check_frame
from skysea.waves.detector import Frame, WaveDetector
from skysea.waves.events import Events, packet_row
from skysea.waves.frames import FRAME_SUFFIXES, Header, read_header, read_pixels
from skysea.waves.pictures import Keogram, overlay
from skysea.waves.series import unbroken_runs

_PLACE = ("east_km", "north_km", "width_km", "height_km")
_WAVE = ("wavelength_km", "direction_deg", "speed_m_s", "period_min")
_FLAGS = ("axis_deg", "aliased", "cut")
COLUMNS = (*_PLACE, *_WAVE, "track", *_FLAGS)
EVENT_COLUMNS = ("track", "channel", "start", "end", "frames", "score", *_PLACE, *_WAVE, *_FLAGS)


def detect_waves(
    inputs: str | Path | Iterable[str | Path], out: str | Path, detector: WaveDetector, pictures: bool = True
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file becomes a `failed` frame."""
    sources = list_inputs(inputs, FRAME_SUFFIXES)
    catalogue, events = Catalogue(), Events()
    headers = _headers(sources, detector, catalogue)  # It may refuse the run, so earlier results go only after it.
    folder = OutputFolder(Path(out), sources)
    nights = spell_starts([header.time for header in headers.values() if header.time])
    keograms: dict[str, Keogram] = defaultdict(Keogram)
    frames = (
        frame
        for run in unbroken_runs(headers)
        for frame in detector.search(_mapped(Frame(headers[source], source), detector) for source in run)
    )
    with folder.table("catalogue.csv", [*OBJECT_COLUMNS, *COLUMNS]) as table:
        for frame in tqdm(frames, "waves", len(headers), leave=False, unit="frame", disable=None):
            row, tracks = _frame_row(frame), events.add(frame)
            row["table"] = [
                {"id": number, "track": track} | packet_row(packet)
                for number, (packet, track) in enumerate(zip(frame.packets, tracks, strict=True), 1)
            ]
            if pictures and frame.status == "ok":
                picture = overlay(frame, detector.projection, tracks)
                row["overlay"] = folder.add_picture(f"overlays/{stem(Path(frame.source))}.jpg", picture)
            table.writerows(row | entry for entry in row["table"])
            catalogue.frames.append(row)
            catalogue.count += len(tracks)
            keograms[f"{nights[frame.time]:%Y%m%dT%H%M}-{frame.header.channel}"].add(frame)

    with folder.table("events.csv", EVENT_COLUMNS) as table:
        table.writerows(event.row() for event in events.all)
    overviews = []
    for name, keogram in sorted(keograms.items()):
        if len(keogram.times) > 1:
            path = folder.claim(f"keograms/{name.rstrip('-')}.png")
            keogram.save(path, detector.projection.span_km)
            overviews.append(path.relative_to(folder.path).as_posix())
    folder.finish(catalogue, ("channel", "stars"), _run_record(detector) | {"pictures": pictures}, overviews)
    return catalogue


def _headers(sources: list[str], detector: WaveDetector, catalogue: Catalogue) -> dict[str, Header]:
    headers: dict[str, Header] = {}
    moments: dict[tuple[object, ...], str] = {}
    for source in sources:
        try:
            header = read_header(Path(source))
            check_frame(detector.camera, header)
            if not header.time:
                raise InputError("no time in its header or its name; name it like 20250920_114250.png, in UTC")
            if (first := moments.setdefault((header.station, header.channel, header.time), source)) != source:
                raise InputError(f"it has the same time and channel as {first}")
            headers[source] = header
        except InputError as error:
            catalogue.add_failure(source, error)
    if len(stations := sorted({header.station.lower() for header in headers.values()} - {""})) > 1:
        raise InputError(f"the frames are from {' and '.join(stations)}, but a camera has one station; run each apart")
    return headers


def _mapped(frame: Frame, detector: WaveDetector) -> Frame:
    try:
        pixels = read_pixels(Path(frame.source))
        if pixels.shape[::-1] != frame.header.size_px:
            raise InputError("an EXIF tag turns the frame, so that it no longer fits the camera")
        return detector.map(frame, pixels)
    except InputError as error:
        frame.status, frame.notes = "failed", [str(error)]
        return frame


def _frame_row(frame: Frame) -> Row:
    row: Row = {"source": frame.source, "time": iso(frame.time), "status": frame.status, "stars": frame.stars}
    usable = frame.usable_fraction and round(frame.usable_fraction, 3)
    return row | {"message": "; ".join(frame.notes), "usable_fraction": usable, "channel": frame.header.channel}


def _run_record(detector: WaveDetector) -> Row:
    return {
        "subject": "waves",
        "model": model_record(detector.folder),
        "camera": detector.camera.model_dump(),
        "span_km": detector.projection.span_km,
    } | {name: getattr(detector, name) for name in ("threshold", "min_stars", "screening")}
