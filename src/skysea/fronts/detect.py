"""`skysea detect fronts`: files to a catalogue."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from skysea.catalogue import geojson
from skysea.catalogue.drafts import Draft
from skysea.catalogue.jobs import Job
from skysea.catalogue.output import Row
from skysea.catalogue.run import Options, Run, detecting
from skysea.catalogue.tables import OBJECT_COLUMNS, Catalogue
from skysea.catalogue.times import iso
from skysea.errors import InputError
from skysea.fronts.detector import FrontDetector, Scan
from skysea.fronts.front import Front
from skysea.fronts.grid import Grid
from skysea.fronts.labelling import draft, note_span, picture_name
from skysea.fronts.pictures import LEADS_MIN, overlay
from skysea.fronts.reading import list_scans, read_sweep
from skysea.fronts.sites import Sites, as_site, read_stations, to_km, to_lon_lat
from skysea.fronts.sweep import Site
from skysea.fronts.tracks import Tracks
from skysea.vision.model_folder import model_record

_MEASURES = ("east_km", "north_km", "length_km", "direction_deg", "speed_m_s", "track")
COLUMNS = (*_MEASURES, "lon", "lat", "cut", "arrival", "arrival_min")
_LINE_COLUMNS = ("source", "id", "lead_min", "east_km", "north_km")
_FRAME_COLUMNS = ("station", "site_lat", "site_lon", "elevation_deg")


def detect_fronts(
    inputs: str | Path | Iterable[str | Path],
    out: str | Path,
    detector: FrontDetector | None = None,
    site: str | Site | None = None,
    stations: str | Path | None = None,
    place: str | Site | None = None,
    pictures: bool = True,
    **options: Any,
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file becomes a `failed` frame."""
    sources, chosen = list_scans(inputs), Options(pictures, **options)
    sites = Sites(as_site(site, "--site") if site else None, read_stations(Path(stations)) if stations else {})
    target, detector = as_site(place, "--place") if place else None, detector or FrontDetector()
    record: Row = {"subject": "fronts", "model": model_record(detector.folder), "site": sites.site, "place": target}
    record |= {"threshold": detector.threshold, "range_km": detector.grid.size * detector.grid.pixel_km / 2}
    work, numbers = partial(_search, detector, chosen), count(1)
    with detecting(out, sources, chosen, record, (_FRAME_COLUMNS, COLUMNS), (Scan, Front)) as run:
        found = {job: (scan.station, scan.site, scan.time) for job, (scan, _) in run.for_each("fronts", work, sources)}
        writer = _Writer(run, sites, detector.grid, target)
        for series in _by_radar(found, sites):
            writer.add_series(run.again("fronts", work, series), Tracks(numbers))
    return run.tables.catalogue


def _search(detector: FrontDetector, options: Options, paths: list[Path]) -> tuple[Scan, Draft | None]:
    scan = detector(sweep := read_sweep(paths[0]))
    labels = draft(sweep, scan.fronts) if options.labelme else None
    return scan if options.pictures else replace(scan, image=np.empty(0)), labels


def _by_radar(found: dict[Job, tuple[str, Site | None, datetime | None]], sites: Sites) -> list[list[Job]]:
    """Each radar's scans in order of time. A site names a radar better than a file's name does."""
    lacking = {station for station, site, _ in found.values() if not (site or sites.listed(station))} - {""}
    if sites.site and len(lacking) > 1:
        raise InputError(f"--site is one position, but {' and '.join(sorted(lacking))} each need one; use --stations")
    radars: dict[str, list[Job]] = defaultdict(list)
    for job, (station, own, _) in sorted(found.items(), key=lambda item: iso(item[1][2])):
        site = sites.of(station, own)[0]
        radars[f"{site[0]:.2f},{site[1]:.2f}" if site else station].append(job)
    return [radars[name] for name in sorted(radars)]


class _Writer:
    def __init__(self, run: Run, sites: Sites, grid: Grid, place: Site | None) -> None:
        self.run, self.sites, self.grid, self.place = run, sites, grid, place
        self.points = run.tables.open("lines.csv", _LINE_COLUMNS)
        self.add_present, self.add_forecast = (
            run.folder.files.enter_context(geojson.feature_writer(run.folder.claim(f"{name}.geojson")))
            for name in ("catalogue", "forecast")
        )

    def add_series(self, series: Iterable[tuple[str, Any]], tracks: Tracks) -> None:
        last_time, last_source = None, ""
        for source, (scan, labels) in series:
            scan.site, note = self.sites.of(scan.station, scan.site)
            scan.notes += filter(None, [note])
            if not scan.time:
                scan.notes.append("the file holds no time, so there is no motion")
            elif scan.time == last_time:
                copy = InputError(f"it has the same radar and time as {last_source}")
                self.run.tables.add_failure(source, copy, iso(scan.time))
                continue
            else:
                last_time, last_source = scan.time, source
                tracks.add(scan.time, scan.fronts)
                if any(front.velocity_m_s is None for front in scan.fronts):
                    scan.notes.append("a front has no motion yet: that needs a scan from 2 to 20 minutes before")
            self._add_scan(source, scan)
            if self.run.options.labelme:
                note_span(Path(self.run.options.labelme))
                self.run.add_draft(picture_name(source, scan.station, scan.time), labels)

    def _add_scan(self, source: str, scan: Scan) -> None:
        frame = _frame_row(source, scan)
        place_km = to_km(self.place, scan.site) if self.place and scan.site else None
        rows = [{"id": number} | _front_row(front, scan, place_km) for number, front in enumerate(scan.fronts, 1)]
        for front, entry in zip(scan.fronts, rows, strict=True):
            row = {name: (frame | entry)[name] for name in (*OBJECT_COLUMNS, *COLUMNS)}
            self.add_present(_geometry(front.line_km, scan.site), row)
            ahead = {lead: line for lead in LEADS_MIN if (line := front.ahead_km(lead)) is not None}
            for lead, line in ahead.items():
                valid = iso(scan.time and scan.time + timedelta(minutes=lead))
                self.add_forecast(_geometry(line, scan.site), row | {"lead_min": lead, "valid_time": valid})
            for lead, line in ({0: front.line_km} | ahead).items():
                points = line.round(2).tolist()
                self.points.writerows(row | {"lead_min": lead, "east_km": x, "north_km": y} for x, y in points)
        if self.run.options.pictures:
            draw = partial(overlay, scan.image, self.grid, scan.fronts, f"{scan.station} {frame['time']}", place_km)
            frame["overlay"] = self.run.painter.add(f"overlays/{Path(source).name}.jpg", draw)
        self.run.tables.add(frame, rows)


def _geometry(line_km: np.ndarray, site: Site | None) -> str:
    return geojson.line(to_lon_lat(line_km, site)) if site else "null"


def _frame_row(source: str, scan: Scan) -> Row:
    row: Row = {"source": source, "time": iso(scan.time), "message": "; ".join(scan.notes)}
    row["status"] = "ok" if scan.has_echo else "skipped"
    row |= {"usable_fraction": round(scan.usable_fraction, 3), "station": scan.station}
    row |= dict(zip(("site_lat", "site_lon"), scan.site or (), strict=False))
    return row | {"elevation_deg": scan.elevation_deg and round(scan.elevation_deg, 2)}


def _front_row(front: Front, scan: Scan, place_km: np.ndarray | None) -> Row:
    values: Row = dict(zip(("east_km", "north_km"), front.middle_km.tolist(), strict=True))
    values |= {"length_km": front.length_km, "direction_deg": front.direction_deg, "speed_m_s": front.speed_m_s}
    values["arrival_min"] = minutes = None if place_km is None else front.arrival_min(place_km)
    row = {"score": round(front.score, 3)} | {name: value and round(value, 1) for name, value in values.items()}
    row["arrival"] = iso(scan.time + timedelta(minutes=minutes)) if scan.time and minutes is not None else None
    lon, lat = to_lon_lat(front.middle_km[None], scan.site)[0].round(4).tolist() if scan.site else (None, None)
    return row | {"track": front.track, "lon": lon, "lat": lat, "cut": front.cut}
