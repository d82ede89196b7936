"""`catalogue.nc`: CF point features, appended map by map."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from skysea import __version__
from skysea.eddies.eddies import Eddies
from skysea.eddies.map_times import EPOCH, MapTime
from skysea.eddies.seamap import signed

OUTLINE_POINTS = 50
_CHUNK = 1024
_FLAG = np.array([0, 1], np.int8)
_VARIABLES: dict[str, tuple[str, dict[str, Any]]] = {
    "time": ("f8", {"standard_name": "time", "units": EPOCH}),
    "lon": ("f4", {"standard_name": "longitude", "units": "degrees_east"}),
    "lat": ("f4", {"standard_name": "latitude", "units": "degrees_north"}),
    "frame": ("i4", {"long_name": "the map's row in frames.csv, from 0"}),
    "id": ("i4", {"long_name": "the eddy's number in its map"}),
    "score": ("f4", {"long_name": "roundness, or a network's confidence", "units": "1"}),
    "polarity": ("i1", {"long_name": "polarity", "flag_values": _FLAG, "flag_meanings": "cyclonic anticyclonic"}),
    "radius_km": ("f4", {"long_name": "radius of the circle with the outline's area", "units": "km"}),
    "amplitude_m": ("f4", {"long_name": "height between the extreme and the outline", "units": "m"}),
    "speed_m_s": ("f4", {"long_name": "greatest mean geostrophic speed round a contour", "units": "m s-1"}),
    "track": ("i4", {"long_name": "track number"}),
    "cut": (
        "i1",
        {
            "long_name": "whether land, a gap or an edge limits the outline",
            "flag_values": _FLAG,
            "flag_meanings": "whole cut",
        },
    ),
    "outline_lon": ("f4", {"long_name": "longitudes of the outline, running on past 180", "units": "degree"}),
    "outline_lat": ("f4", {"long_name": "latitudes of the outline", "units": "degree"}),
}


class NetCDFCatalogue:
    def __init__(self, path: Path, calendar: str) -> None:
        self.file = netCDF4.Dataset(path, "w")
        made = f"skysea {__version__} detect eddies"
        self.file.setncatts({"Conventions": "CF-1.8", "featureType": "point", "title": "Ocean eddies", "history": made})
        self.file.createDimension("obs")
        self.file.createDimension("vertex", OUTLINE_POINTS)
        for name, (kind, attributes) in _VARIABLES.items():
            sizes = {"obs": _CHUNK} | ({"vertex": OUTLINE_POINTS} if name.startswith("outline") else {})
            fill = np.nan if kind[0] == "f" else -1 if name == "track" else None
            variable = self.file.createVariable(
                name, kind, list(sizes), fill_value=fill, chunksizes=list(sizes.values())
            )
            variable.set_var_chunk_cache(2**20)  # The default would hold 16 MB and more of each variable.
            variable.setncatts(attributes | ({} if "standard_name" in attributes else {"coordinates": "time lat lon"}))
        self.file["time"].calendar = calendar

    def add(self, frame: int, time: MapTime | None, eddies: Eddies, tracks: list[int] | None) -> None:
        if not len(eddies):
            return
        lon, outlines = signed(eddies.lon), _resampled(eddies.outlines)
        values = vars(eddies) | {
            "time": time.days if time else np.nan,
            "frame": frame,
            "lon": lon,
            "track": tracks or -1,
        }
        values |= {"id": np.arange(len(eddies)) + 1, "polarity": eddies.anticyclonic}
        values |= {"outline_lon": outlines[..., 0] + (lon - eddies.lon)[:, None], "outline_lat": outlines[..., 1]}
        first = len(self.file.dimensions["obs"])
        for name, (kind, _) in _VARIABLES.items():
            with _as_os_error():
                self.file[name][first : first + len(eddies)] = np.asarray(values[name], kind)

    def close(self) -> None:
        with _as_os_error():
            self.file.close()


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise OSError(f"cannot write catalogue.nc; the disk may be full ({error})") from error


def _resampled(outlines: list[np.ndarray]) -> np.ndarray:
    sizes, points = np.array([len(outline) for outline in outlines])[:, None], np.concatenate(outlines)
    along, firsts = np.arange(OUTLINE_POINTS) / OUTLINE_POINTS * sizes, np.cumsum(sizes)[:, None] - sizes
    before, part = along.astype(int), along[..., None] % 1
    return (1 - part) * points[firsts + before] + part * points[firsts + (before + 1) % sizes]
