"""Agreement with py-eddy-tracker's stored outlines: `SKYSEA_DATA=... python benchmarks/eddy_agreement.py`."""

import gzip
import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely

from skysea.eddies.classical import ClosedContours
from skysea.eddies.public import read_map
from skysea.eddies.reading import Reading, open_sea_level
from skysea.eddies.seamap import KM_PER_DEGREE, signed

MAPS = {
    "sla_19921014": "Global `sla`, 1/4°, 1992-10-14 (used in development)",
    "sla_19921230": "Global `sla`, 1/4°, 1992-12-30",
    "nrt_global_allsat_phy_l4_20190223_20190226": "Global `adt`, 1/4°, 2019-02-23",
    "dt_med_allsat_phy_l4_20160515_20190101": "Mediterranean `sla`, 1/8°, one day",
    "dt_med_allsat_phy_l4_2005T2": "Mediterranean `adt`, 1/8°, 91 days",
    "dt_blacksea_allsat_phy_l4_20160707_20200801": "Black Sea `sla`, 1/8°, one day",
}


def sea_maps(data, name):
    if not (data / f"samples/{name}.nc").exists():
        yield read_map(data / f"faghmous/SSH/{name.replace('sla', 'ssh')}.mat")
        return
    with open_sea_level(data / f"samples/{name}.nc", Reading()) as maps:
        yield from map(maps.load, range(len(maps.times)))


def detector_for(grid):
    """The defaults at 1/4°. On finer grids, the peer's limit of five cells, as a radius."""
    if grid.lat_step > 0.2:
        return ClosedContours()
    cell_km2 = grid.lat_step * grid.lon_step * KM_PER_DEGREE**2 * np.cos(np.radians(grid.lat.mean()))
    return ClosedContours(min_radius_km=np.sqrt(4.5 * cell_km2 / np.pi))


def shapes(outlines):
    centred = (np.subtract(ring, (ring[0][0] - signed(ring[0][0]), 0)) for ring in outlines)
    return shapely.make_valid([shapely.Polygon(ring) for ring in centred])


def agreement(data, name):
    """Counts, F1 at IoU 0.4 within each polarity, and the median relative errors of the matches."""
    days = defaultdict(list)
    with gzip.open(data / f"py-eddy-tracker/{name}.geojson.gz") as file:
        for feature in json.load(file)["features"]:
            days[feature["properties"]["time"]].append(feature)
    ours_count, theirs_count, errors = 0, 0, []
    for sea, day in zip(sea_maps(data, name), sorted(days), strict=True):
        eddies, theirs = detector_for(sea.grid).find(sea), [feature["properties"] for feature in days[day]]
        mine, peers = shapes(eddies.outlines), shapes([f["geometry"]["coordinates"][0] for f in days[day]])
        a, b = shapely.STRtree(peers).query(mine)
        shared = shapely.area(shapely.intersection(mine[a], peers[b]))
        ious = shared / (shapely.area(mine[a]) + shapely.area(peers[b]) - shared)
        used_a, used_b = set(), set()
        for iou, i, j in sorted(zip(ious, a, b, strict=True), reverse=True):
            alike = eddies.anticyclonic[i] == (theirs[j]["polarity"] == "anticyclonic")
            if iou >= 0.4 and alike and i not in used_a and j not in used_b:
                used_a.add(i), used_b.add(j)
                columns = ("radius_km", "amplitude_m", "speed_m_s")
                errors.append([abs(getattr(eddies, c)[i] / (theirs[j][c] or np.nan) - 1) for c in columns])
        ours_count, theirs_count = ours_count + len(eddies), theirs_count + len(theirs)
    return ours_count, theirs_count, 2 * len(errors) / (ours_count + theirs_count), *np.nanmedian(errors, axis=0)


if __name__ == "__main__":
    import harness

    headings = ("Maps", "Ours", "Theirs", "F1", "Radius", "Amplitude", "Speed")
    with harness.Table("eddy_agreement", "real maps", *headings) as table:
        for name, title in MAPS.items():
            ours, theirs, f1, *errors = agreement(Path(os.environ["SKYSEA_DATA"], "eddies"), name)
            table.add(title, f"{ours:,}", f"{theirs:,}", f"{f1:.3f}", *(f"{error:.1%}" for error in errors))
