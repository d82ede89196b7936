"""GeoJSON as RFC 7946 has it, written feature by feature."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

_DECIMALS = 5


def polygon(ring: np.ndarray) -> dict[str, Any]:
    """An anticlockwise ring of (longitude, latitude) that may run past 180, where it is then split."""
    turns = np.floor((ring[0, 0] + 180) / 360)
    closed = (np.concatenate([ring, ring[:1]]) - (360 * turns, 0)).round(_DECIMALS)
    if np.abs(closed[:, 0]).max() <= 180:
        return {"type": "Polygon", "coordinates": [closed.tolist()]}
    import shapely

    parts = [part for part in _split(shapely.Polygon, closed) if part.area > 0]
    return shapely.orient_polygons(shapely.MultiPolygon(parts)).__geo_interface__


def line(points: np.ndarray) -> dict[str, Any]:
    """(longitude, latitude), split where it crosses 180."""
    if np.ptp(points[:, 0]) < 180:
        return {"type": "LineString", "coordinates": points.round(_DECIMALS).tolist()}
    import shapely

    unbroken = np.column_stack([np.unwrap(points[:, 0], period=360), points[:, 1]])
    return shapely.MultiLineString(
        [part for part in _split(shapely.LineString, unbroken) if part.length]
    ).__geo_interface__


def _split(kind: Any, points: np.ndarray) -> Iterator[Any]:
    import shapely

    for shift in (-360, 0, 360):
        moved = kind(np.add(points, (shift, 0)))
        yield from shapely.get_parts(
            shapely.intersection(moved, shapely.box(-180, -90, 180, 90), grid_size=10.0**-_DECIMALS)
        )


@contextmanager
def feature_writer(path: Path) -> Iterator[Callable[[dict[str, Any] | None, dict[str, Any]], None]]:
    """A function that adds a geometry with its properties."""
    encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        separator = "\n"

        def add(geometry: dict[str, Any] | None, properties: dict[str, Any]) -> None:
            nonlocal separator
            file.write(separator + encode({"type": "Feature", "properties": properties, "geometry": geometry}))
            separator = ",\n"

        yield add
        file.write("\n]}\n")
