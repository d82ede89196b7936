"""`skysea detect eddies`: files to a catalogue, one map in memory at a time."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from itertools import count, groupby
from pathlib import Path

import numpy as np
from tqdm import tqdm

from skysea.catalogue.geojson import feature_writer, polygon
from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import OBJECT_COLUMNS, Catalogue, OutputFolder, Row
from skysea.eddies.detector import EddyDetector
from skysea.eddies.eddies import Eddies
from skysea.eddies.map_times import MapTime
from skysea.eddies.netcdf_catalogue import NetCDFCatalogue
from skysea.eddies.pictures import TrackMap, overlay
from skysea.eddies.reading import NETCDF_SUFFIXES, Reading, open_sea_level
from skysea.eddies.scene import CLASSES
from skysea.eddies.seamap import Grid, SeaMap, signed
from skysea.eddies.tracks import Track, Tracker
from skysea.errors import InputError

FRAME_COLUMNS = ("index", "variable", "high_pass_km", "eddies", "too_small")
COLUMNS = ("polarity", "lon", "lat", "radius_km", "amplitude_m", "speed_m_s", "track", "cut")
TRACK_COLUMNS = ("track", "polarity", "start", "end", "lifetime_days", "sightings", "distance_km", "cut")
_DECIMALS = {"score": 3, "lon": 4, "lat": 4, "radius_km": 2, "amplitude_m": 4, "speed_m_s": 4}
_COARSEST_STEP_DEG = 0.5


@dataclass(frozen=True)
class _Map:
    source: str
    index: int
    time: MapTime | None
    variable: str
    high_pass_km: float


def detect_eddies(
    inputs: str | Path | Iterable[str | Path],
    out: str | Path,
    detector: EddyDetector | None = None,
    pictures: bool = True,
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file or map becomes a `failed` frame."""
    sources, detector, catalogue = list_inputs(inputs, NETCDF_SUFFIXES), detector or EddyDetector(), Catalogue()
    all_series = _find_series(sources, detector.reading, catalogue)
    calendars = {entry.time.calendar for series in all_series for entry in series if entry.time} or {"standard"}
    if len(calendars) > 1:
        raise InputError(f"the files use different calendars ({', '.join(sorted(calendars))}); run each on its own")
    folder = OutputFolder(Path(out), sources)
    with ExitStack() as files:
        writer = _Writer(folder, files, catalogue, calendars.pop(), pictures)
        for series in all_series:
            writer.add_series(series, detector)
    run = {"subject": "eddies", "model": detector.record, "reading": asdict(detector.reading), "pictures": pictures}
    folder.finish(catalogue, FRAME_COLUMNS, run, writer.track_maps)
    return catalogue


def _find_series(sources: list[str], reading: Reading, catalogue: Catalogue) -> list[list[_Map]]:
    """The maps of each grid and variable, in order of time."""
    series: dict[tuple[Grid, str, bool], list[_Map]] = defaultdict(list)
    for source in sources:
        try:
            with open_sea_level(Path(source), reading) as maps:
                grid = Grid(*(round(value, 3) for value in vars(maps.grid).values()))
                for index, time in enumerate(maps.times):
                    entry = _Map(source, index, time, maps.variable, maps.high_pass_km)
                    series[grid, maps.variable, time is None].append(entry)
        except InputError as error:
            catalogue.add_failure(source, error)
    return [sorted(maps, key=lambda entry: entry.time.days if entry.time else 0) for maps in series.values()]


def _loaded(series: list[_Map], reading: Reading) -> Iterator[tuple[_Map, SeaMap | InputError]]:
    for source, entries in groupby(series, lambda entry: entry.source):
        with open_sea_level(Path(source), reading) as maps:
            for entry in entries:
                try:
                    yield entry, maps.load(entry.index)
                except InputError as error:
                    yield entry, error


class _Writer:
    def __init__(
        self, folder: OutputFolder, files: ExitStack, catalogue: Catalogue, calendar: str, pictures: bool
    ) -> None:
        self.folder, self.catalogue, self.pictures = folder, catalogue, pictures
        self.table = files.enter_context(folder.table("catalogue.csv", [*OBJECT_COLUMNS, *COLUMNS]))
        self.tracks = files.enter_context(folder.table("tracks.csv", TRACK_COLUMNS))
        self.add_feature = files.enter_context(feature_writer(folder.claim("catalogue.geojson")))
        self.netcdf = files.enter_context(closing(NetCDFCatalogue(folder.claim("catalogue.nc"), calendar)))
        self.numbers = count(1)
        self.track_maps: list[str] = []

    def add_series(self, series: list[_Map], detector: EddyDetector) -> None:
        days = sorted({entry.time.days for entry in series if entry.time})
        track_map: TrackMap | None = None

        def on_end(track: Track) -> None:
            self.tracks.writerow(_track_row(track, cut=track.start.days == days[0] or track.end.days == days[-1]))
            if track_map:
                track_map.add(track)

        tracker = Tracker(float(np.median(np.diff(days))) if len(days) > 1 else 1, self.numbers, on_end)
        previous: _Map | None = None
        for entry, sea in tqdm(
            _loaded(series, detector.reading), "eddies", len(series), False, unit="map", disable=None
        ):
            time = entry.time.iso if entry.time else ""
            try:
                if isinstance(sea, InputError):
                    raise sea
                eddies = detector.find(sea)
            except InputError as error:
                self.catalogue.add_failure(entry.source, error, time)
                continue
            notes = _notes(sea, eddies)
            if self.pictures and len(days) > 1 and track_map is None:
                track_map = TrackMap(sea, days[-1] - days[0])
            tracks = None
            if entry.time is None:
                notes.append("no time in the file or its name, so no tracks")
            elif previous and previous.time == entry.time:
                notes.append("an earlier map has the same time, so this one has no tracks")
            else:
                tracks, previous = tracker.add(entry.time, eddies), entry
            self._add_map(entry, time, sea, eddies, tracks, notes)
        tracker.end_tracks()
        if track_map:
            track_map.save(path := self.folder.claim("tracks.png"))
            self.track_maps.append(path.name)

    def _add_map(
        self, entry: _Map, time: str, sea: SeaMap, eddies: Eddies, tracks: list[int] | None, notes: list[str]
    ) -> None:
        for row, outline in zip(_rows(eddies, tracks), eddies.outlines, strict=True):
            row = {"source": entry.source, "time": time or None} | row
            self.table.writerow(row)
            self.add_feature(polygon(outline), row)
        self.netcdf.add(len(self.catalogue.frames), entry.time, eddies, tracks)
        frame = vars(entry) | {"time": time, "status": "ok", "message": "; ".join(notes), "eddies": len(eddies)}
        frame |= {"too_small": eddies.too_small, "usable_fraction": round(float(np.isfinite(sea.height_m).mean()), 3)}
        if self.pictures:
            name = f"overlays/{Path(entry.source).stem}_{entry.index:04}.jpg"
            frame["overlay"] = self.folder.add_picture(name, overlay(sea, eddies))
        self.catalogue.frames.append(frame)
        self.catalogue.count += len(eddies)


def _rows(eddies: Eddies, tracks: list[int] | None) -> Iterator[Row]:
    measures = vars(eddies) | {"lon": signed(eddies.lon)}
    columns: dict[str, Sequence[object]] = {
        name: [None if math.isnan(v) else v for v in measures[name].round(n).tolist()] for name, n in _DECIMALS.items()
    }
    columns |= {
        "id": list(range(1, len(eddies) + 1)),
        "polarity": [CLASSES[high] for high in eddies.anticyclonic.tolist()],
    }
    columns |= {"track": [None] * len(eddies) if tracks is None else tracks, "cut": eddies.cut.tolist()}
    return (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))


def _track_row(track: Track, cut: bool) -> Row:
    values = (track.number, CLASSES[track.anticyclonic], track.start.iso, track.end.iso, round(track.lifetime_days, 3))
    distance = round(track.distance_km, 1) if len(track.path) > 1 else 0.0
    return dict(zip(TRACK_COLUMNS, (*values, len(track.path), distance, cut), strict=True))


def _notes(sea: SeaMap, eddies: Eddies) -> list[str]:
    """Why a map may have given few eddies."""
    notes = []
    if max(sea.grid.lat_step, sea.grid.lon_step) > _COARSEST_STEP_DEG:
        notes.append(f"a grid of {sea.grid.lat_step:.2g} degrees is too coarse for most eddies")
    if eddies.too_small > 0.25 * len(eddies):
        notes.append("many closed contours are under --min-radius-km (see too_small)")
    if not len(eddies):
        notes.append("no eddies: check --variable, --units and --high-pass-km")
    return notes
