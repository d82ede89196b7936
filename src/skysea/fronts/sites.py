"""Where a radar stands, and places around it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pyproj import Geod

from skysea.errors import InputError
from skysea.files import read_csv
from skysea.fronts.sweep import Site

_EARTH = Geod(ellps="WGS84")
_SAME_SITE_KM = 2
_SPELLINGS = (("station", "id", "code"), ("lat", "latitude"), ("lon", "longitude", "lng"))


def as_site(given: str | Site, where: str) -> Site:
    try:
        latitude, longitude = map(float, given.replace("\uff0c", ",").split(",") if isinstance(given, str) else given)
    except ValueError as error:
        raise InputError(f"{where} is {given!r}; write LAT,LON in decimal degrees, such as 33.0,114.0") from error
    if not (abs(latitude) <= 90 and abs(longitude) <= 360):
        raise InputError(f"{where} is {given!r}, which is not on Earth; the latitude comes first")
    return latitude, longitude


def read_stations(path: Path) -> dict[str, Site]:
    rows = read_csv(path)
    columns = [next((name for name in names if rows and name in rows[0]), None) or "" for names in _SPELLINGS]
    if not all(columns):
        raise InputError(f"{path} must have the comma-separated columns station, lat and lon, and a row")
    stations: dict[str, Site] = {}
    for name, latitude, longitude in ([row[column] for column in columns] for row in rows):
        site = as_site(f"{latitude},{longitude}", f"{path}: the position of {name}")
        if stations.setdefault(_key(name), site) != site:
            raise InputError(f"{path} gives {name} two positions")
    return stations


def _key(station: str) -> str:
    """Lists of CINRAD stations often leave out the Z."""
    return f"Z{station}" if station.isdigit() and len(station) == 4 else station.upper()


@dataclass(frozen=True)
class Sites:
    site: Site | None = None
    """For scans that have none."""
    stations: dict[str, Site] = field(default_factory=dict)

    def listed(self, station: str) -> Site | None:
        return self.stations.get(_key(station)) if station else None

    def of(self, station: str, own: Site | None) -> tuple[Site | None, str]:
        """The station file's position, or else the scan's own, or else the option's; and anything to say of it."""
        site = self.listed(station) or own or self.site
        if not site:
            return None, "the file holds no position, so there is no longitude or latitude: give --site or --stations"
        if self.site and np.hypot(*to_km(self.site, site)) > _SAME_SITE_KM:
            return site, f"did not use --site, as the radar is known to stand at {site[0]:.4f},{site[1]:.4f}"
        return site, ""


def to_lon_lat(points_km: np.ndarray, radar: Site) -> np.ndarray:
    east, north = points_km.T
    start = np.full(len(east), radar[1]), np.full(len(east), radar[0])
    return np.column_stack(_EARTH.fwd(*start, np.degrees(np.arctan2(east, north)), 1000 * np.hypot(east, north))[:2])


def to_km(place: Site, radar: Site) -> np.ndarray:
    azimuth, _, metres = _EARTH.inv(radar[1], radar[0], place[1], place[0])
    return metres / 1000 * np.array([np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))])
