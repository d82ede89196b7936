"""`skysea detect eddies`: files to a catalogue, a few maps in memory at a time."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from skysea.catalogue.drafts import Draft
from skysea.catalogue.geojson import feature_writer, polygon
from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import Row
from skysea.catalogue.run import Options, Run, detecting
from skysea.catalogue.tables import Catalogue
from skysea.eddies.detector import EddyDetector
from skysea.eddies.eddies import Eddies
from skysea.eddies.labelling import draft
from skysea.eddies.map_times import MapTime
from skysea.eddies.netcdf_catalogue import NetCDFCatalogue
from skysea.eddies.pictures import TrackMap, overlay
from skysea.eddies.reading import NETCDF_SUFFIXES, Reading, open_sea_level
from skysea.eddies.scene import CLASSES
from skysea.eddies.seamap import Grid, SeaMap, signed
from skysea.eddies.series import Contents, Map, in_jobs, in_series
from skysea.eddies.tracks import Track, Tracker
from skysea.errors import InputError
from skysea.vision.images import encoded

FRAME_COLUMNS = ("index", "variable", "high_pass_km", "eddies", "too_small")
COLUMNS = ("polarity", "lon", "lat", "radius_km", "amplitude_m", "speed_m_s", "track", "cut")
TRACK_COLUMNS = ("track", "polarity", "start", "end", "lifetime_days", "sightings", "distance_km", "cut")
_DECIMALS = {"score": 3, "lon": 4, "lat": 4, "radius_km": 2, "amplitude_m": 4, "speed_m_s": 4}
_COARSEST_STEP_DEG = 0.5


@dataclass(frozen=True)
class _Searched:
    eddies: Eddies
    geometries: list[str]
    notes: list[str]
    usable_fraction: float
    land: np.ndarray | None
    """As packed bits, if there are to be pictures."""
    overlay: bytes | None
    draft: Draft | None


def detect_eddies(
    inputs: str | Path | Iterable[str | Path],
    out: str | Path,
    detector: EddyDetector | None = None,
    pictures: bool = True,
    **options: Any,
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file or map becomes a `failed` frame."""
    sources, chosen = list_inputs(inputs, NETCDF_SUFFIXES), Options(pictures, **options)
    detector = detector or EddyDetector()
    record = {"subject": "eddies", "model": detector.record, "reading": asdict(detector.reading)}
    kinds = (_Searched, Eddies, Contents, Grid, MapTime)
    with detecting(out, sources, chosen, record, (FRAME_COLUMNS, COLUMNS), kinds) as run:
        listed = run.for_each("files", partial(_contents, detector.reading, chosen), sources)
        all_series = in_series({job.sources[0]: contents for job, contents in listed})
        calendars = {one.time.calendar for series in all_series for one in series if one.time} or {"standard"}
        if len(calendars) > 1:
            raise InputError(f"the files use different calendars ({', '.join(sorted(calendars))}); run each on its own")
        writer = _Writer(run, calendars.pop())
        for series in all_series:
            results = run.parts("eddies", partial(_search, detector, chosen), in_jobs(series))
            writer.add_series(series, results)
    return run.tables.catalogue


def _contents(reading: Reading, options: Options, paths: list[Path]) -> Contents:
    with open_sea_level(paths[0], reading, options.time_zone) as maps:
        return Contents(maps.grid, maps.variable, maps.high_pass_km, maps.times)


def _search(detector: EddyDetector, options: Options, paths: list[Path], *indices: int) -> list[Any]:
    results: list[Any] = []
    with open_sea_level(paths[0], detector.reading) as maps:
        for index in indices:
            try:
                results.append(_summary(sea := maps.load(index), detector.find(sea), options))
            except InputError as error:
                results.append(InputError(str(error)))
    return results


def _summary(sea: SeaMap, eddies: Eddies, options: Options) -> _Searched:
    land = np.isnan(sea.height_m)
    return _Searched(
        eddies,
        list(map(polygon, eddies.outlines)),
        _notes(sea, eddies),
        round(float(1 - land.mean()), 3),
        np.packbits(land, axis=1) if options.pictures else None,
        encoded(overlay(sea, eddies), ".jpg") if options.pictures else None,
        draft(sea, eddies) if options.labelme else None,
    )


class _Writer:
    def __init__(self, run: Run, calendar: str) -> None:
        self.run, files, claim = run, run.folder.files, run.folder.claim
        self.tracks = run.tables.open("tracks.csv", TRACK_COLUMNS)
        self.add_feature = files.enter_context(feature_writer(claim("catalogue.geojson")))
        self.netcdf = files.enter_context(closing(NetCDFCatalogue(claim("catalogue.nc"), calendar)))
        self.numbers = count(1)

    def add_series(self, series: list[Map], results: Iterable[_Searched | InputError]) -> None:
        days, grid = sorted({entry.time.days for entry in series if entry.time}), series[0].contents.grid
        track_map: TrackMap | None = None

        def on_end(track: Track) -> None:
            self.tracks.writerow(_track_row(track, cut=track.start.days == days[0] or track.end.days == days[-1]))
            if track_map:
                track_map.add(track)

        tracker = Tracker(float(np.median(np.diff(days))) if len(days) > 1 else 1, self.numbers, on_end)
        previous: Map | None = None
        for entry, found in zip(series, results, strict=True):
            if isinstance(found, InputError):
                self.run.tables.add_failure(entry.source, found, entry.time.iso if entry.time else "")
                continue
            if found.land is not None and len(days) > 1 and track_map is None:
                land = np.unpackbits(found.land, axis=1, count=grid.columns) > 0
                track_map = TrackMap(grid, land, days[-1] - days[0])
            tracks = None
            if entry.time is None:
                found.notes.append("no time in the file or its name, so no tracks")
            elif previous and previous.time == entry.time:
                found.notes.append(f"a map in {previous.source} has the same time, so this one has no tracks")
            else:
                tracks, previous = tracker.add(entry.time, found.eddies), entry
            self._add_map(entry, found, tracks)
        tracker.end_tracks()
        if track_map:
            track_map.save(path := self.run.folder.claim("tracks.png"))
            self.run.tables.overviews.append(path.name)

    def _add_map(self, entry: Map, found: _Searched, tracks: list[int] | None) -> None:
        time, rows, tables = entry.time.iso if entry.time else "", list(_rows(found.eddies, tracks)), self.run.tables
        for row, geometry in zip(rows, found.geometries, strict=True):
            self.add_feature(geometry, {"source": entry.source, "time": time or None} | row)
        self.netcdf.add(len(tables.catalogue.frames), entry.time, found.eddies, tracks)
        frame: Row = {"source": entry.source, "time": time, "status": "ok", "message": "; ".join(found.notes)}
        frame |= {
            "index": entry.index,
            "variable": entry.contents.variable,
            "high_pass_km": entry.contents.high_pass_km,
        }
        frame |= {"usable_fraction": found.usable_fraction, "eddies": len(rows), "too_small": found.eddies.too_small}
        name = f"{Path(entry.source).stem}_{entry.index:04}"
        if found.overlay:
            frame["overlay"] = self.run.folder.add(f"overlays/{name}.jpg", found.overlay)
        self.run.add_draft(f"{time[:10]}_{name}".lstrip("_"), found.draft)
        tables.add(frame, rows, listed=False)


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
    return dict(zip(TRACK_COLUMNS, (*values, len(track.path), round(track.distance_km, 1), cut), strict=True))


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
