"""GeoJSON as RFC 7946 has it, written feature by feature. Geometries are text, so that workers can make them."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson

_DECIMALS = 5
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


def polygon(ring: np.ndarray) -> str:
    """An anticlockwise ring of (longitude, latitude) that may run past 180, where it is then split."""
    turns = np.floor((ring[0, 0] + 180) / 360)
    closed = (np.concatenate([ring, ring[:1]]) - (360 * turns, 0)).round(_DECIMALS)
    if np.abs(closed[:, 0]).max() <= 180:
        return _geometry({"type": "Polygon", "coordinates": [np.ascontiguousarray(closed)]})
    import shapely

    parts = [part for part in _split(shapely.Polygon, closed) if part.area > 0]
    return _geometry(shapely.orient_polygons(shapely.MultiPolygon(parts)).__geo_interface__)


def line(points: np.ndarray) -> str:
    """(longitude, latitude), split where it crosses 180."""
    if np.ptp(points[:, 0]) < 180:
        return _geometry({"type": "LineString", "coordinates": np.ascontiguousarray(points.round(_DECIMALS))})
    import shapely

    unbroken = np.column_stack([np.unwrap(points[:, 0], period=360), points[:, 1]])
    parts = [part for part in _split(shapely.LineString, unbroken) if part.length]
    return _geometry(shapely.MultiLineString(parts).__geo_interface__)


def _geometry(shape: dict[str, Any]) -> str:
    return orjson.dumps(shape, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _split(kind: Any, points: np.ndarray) -> Iterator[Any]:
    import shapely

    for shift in (-360, 0, 360):
        moved = kind(np.add(points, (shift, 0)))
        yield from shapely.get_parts(
            shapely.intersection(moved, shapely.box(-180, -90, 180, 90), grid_size=10.0**-_DECIMALS)
        )


@contextmanager
def feature_writer(path: Path) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """A function that adds a geometry with its properties."""
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        separator = "\n"

        def add(geometry: str, properties: dict[str, Any]) -> None:
            nonlocal separator
            file.write(f'{separator}{{"type":"Feature","properties":{_encode(properties)},"geometry":{geometry}}}')
            separator = ",\n"

        yield add
        file.write("\n]}\n")
