"""`skysea detect fronts`: files to a catalogue."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import Path

import numpy as np
from tqdm import tqdm

from skysea.catalogue import geojson
from skysea.catalogue.output import OBJECT_COLUMNS, Catalogue, OutputFolder, Row
from skysea.catalogue.times import iso
from skysea.errors import InputError
from skysea.files import as_cell
from skysea.fronts.detector import FrontDetector, Scan
from skysea.fronts.front import Front
from skysea.fronts.pictures import LEADS_MIN, overlay
from skysea.fronts.reading import list_scans
from skysea.fronts.sites import Sites, as_site, read_stations, to_km, to_lon_lat
from skysea.fronts.sweep import Site
from skysea.fronts.tracks import Tracks
from skysea.vision.model_folder import model_record

_MEASURES = ("east_km", "north_km", "length_km", "direction_deg", "speed_m_s", "track")
COLUMNS = (*OBJECT_COLUMNS, *_MEASURES, "lon", "lat", "cut", "arrival", "arrival_min")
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
) -> Catalogue:
    """Write the catalogue of files and folders to `out`. A bad file becomes a `failed` frame."""
    sources, catalogue = list_scans(inputs), Catalogue()
    sites = Sites(as_site(site, "--site") if site else None, read_stations(Path(stations)) if stations else {})
    target, detector = as_site(place, "--place") if place else None, detector or FrontDetector()
    with tempfile.TemporaryDirectory() as maps:
        scans = _scans(sources, detector, catalogue, Path(maps) if pictures else None)
        _locate(scans, sites)  # It may refuse the run, so earlier results go only after it.
        folder = OutputFolder(Path(out), sources)
        _write(folder, _tracked(scans, catalogue), detector, target, catalogue, pictures)
    settings = {"threshold": detector.threshold, "range_km": detector.grid.size * detector.grid.pixel_km / 2}
    run = {"subject": "fronts", "model": model_record(detector.folder), "site": sites.site, "place": target}
    folder.finish(catalogue, _FRAME_COLUMNS, run | settings | {"pictures": pictures})
    return catalogue


def _scans(sources: list[str], detector: FrontDetector, catalogue: Catalogue, maps: Path | None) -> dict[str, Scan]:
    """Motion needs the scans in order of time, so their maps wait on disk until they can be drawn."""
    scans, size = {}, detector.grid.size
    held = maps and np.memmap(maps / "maps", np.uint8, "w+", shape=(len(sources), size, size))
    for index, source in enumerate(tqdm(sources, "fronts", leave=False, unit="scan", disable=None)):
        try:
            scan = detector(source)
        except InputError as error:
            catalogue.add_failure(source, error)
            continue
        if isinstance(held, np.ndarray):
            held[index] = scan.image
        scans[source] = replace(scan, image=held[index] if isinstance(held, np.ndarray) else np.empty(0))
    return scans


def _locate(scans: dict[str, Scan], sites: Sites) -> None:
    lacking = {scan.station for scan in scans.values() if not (scan.site or sites.listed(scan.station))} - {""}
    if sites.site and len(lacking) > 1:
        raise InputError(f"--site is one position, but {' and '.join(sorted(lacking))} each need one; use --stations")
    for scan in scans.values():
        scan.site, note = sites.of(scan.station, scan.site)
        scan.notes += filter(None, [note])


def _tracked(scans: dict[str, Scan], catalogue: Catalogue) -> dict[str, Scan]:
    """By radar and time, each scan once."""
    numbers, kept = count(1), {}
    radars: dict[str, Tracks] = defaultdict(lambda: Tracks(numbers))
    moments: dict[tuple[object, ...], str] = {}
    for source, scan in sorted(scans.items(), key=lambda item: (_radar(item[1]), iso(item[1].time), item[0])):
        if not scan.time:
            scan.notes.append("the file holds no time, so there is no motion")
        elif (first := moments.setdefault((_radar(scan), scan.time), source)) != source:
            catalogue.add_failure(source, InputError(f"it has the same radar and time as {first}"), iso(scan.time))
            continue
        else:
            radars[_radar(scan)].add(scan.time, scan.fronts)
            if any(front.velocity_m_s is None for front in scan.fronts):
                scan.notes.append("a front has no motion yet: that needs a scan from 2 to 20 minutes before")
        kept[source] = scan
    return kept


def _radar(scan: Scan) -> str:
    """A site names a radar better than a file's name does."""
    return f"{scan.site[0]:.2f},{scan.site[1]:.2f}" if scan.site else scan.station


def _write(
    folder: OutputFolder,
    scans: dict[str, Scan],
    detector: FrontDetector,
    place: Site | None,
    catalogue: Catalogue,
    pictures: bool,
) -> None:
    with (
        folder.table("catalogue.csv", COLUMNS) as table,
        folder.table("lines.csv", _LINE_COLUMNS) as points,
        geojson.feature_writer(folder.claim("catalogue.geojson")) as add_present,
        geojson.feature_writer(folder.claim("forecast.geojson")) as add_forecast,
    ):
        for source, scan in scans.items():
            frame = _frame_row(source, scan)
            place_km = to_km(place, scan.site) if place and scan.site else None
            frame["table"] = [{"id": n} | _front_row(front, scan, place_km) for n, front in enumerate(scan.fronts, 1)]
            for front, entry in zip(scan.fronts, frame["table"], strict=True):
                table.writerow(row := {name: (frame | entry)[name] for name in COLUMNS})
                add_present(_geometry(front.line_km, scan.site), row)
                ahead = {lead: line for lead in LEADS_MIN if (line := front.ahead_km(lead)) is not None}
                for lead, line in ahead.items():
                    valid = iso(scan.time and scan.time + timedelta(minutes=lead))
                    add_forecast(_geometry(line, scan.site), row | {"lead_min": lead, "valid_time": valid})
                for lead, line in ({0: front.line_km} | ahead).items():
                    points.writerows(
                        row | {"lead_min": lead, "east_km": x, "north_km": y} for x, y in line.round(2).tolist()
                    )
            if pictures:
                picture = overlay(scan.image, detector.grid, scan.fronts, f"{scan.station} {frame['time']}", place_km)
                frame["overlay"] = folder.add_picture(f"overlays/{Path(source).name}.jpg", picture)
            catalogue.frames.append(frame)
            catalogue.count += len(scan.fronts)


def _geometry(line_km: np.ndarray, site: Site | None) -> Row | None:
    return geojson.line(to_lon_lat(line_km, site)) if site else None


def _frame_row(source: str, scan: Scan) -> Row:
    row: Row = {"source": source, "time": iso(scan.time), "status": "ok", "message": "; ".join(scan.notes)}
    row |= {"usable_fraction": round(scan.usable_fraction, 3), "station": as_cell(scan.station)}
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
