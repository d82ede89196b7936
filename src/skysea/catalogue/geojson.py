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

    world, parts = shapely.box(-180, -90, 180, 90), []
    for shift in (-360, 0, 360):
        piece = shapely.intersection(shapely.Polygon(np.add(closed, (shift, 0))), world, grid_size=10.0**-_DECIMALS)
        parts += [part for part in shapely.get_parts(piece) if part.area > 0]
    return shapely.orient_polygons(shapely.MultiPolygon(parts)).__geo_interface__


@contextmanager
def feature_writer(path: Path) -> Iterator[Callable[[dict[str, Any], dict[str, Any]], None]]:
    """A function that adds a geometry with its properties."""
    encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        separator = "\n"

        def add(geometry: dict[str, Any], properties: dict[str, Any]) -> None:
            nonlocal separator
            file.write(separator + encode({"type": "Feature", "properties": properties, "geometry": geometry}))
            separator = ",\n"

        yield add
        file.write("\n]}\n")
