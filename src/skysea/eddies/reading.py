"""Sea level maps from NetCDF files and xarray objects, however they are laid out."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from skysea.eddies.map_times import MapTime, map_times
from skysea.eddies.seamap import Grid, SeaMap
from skysea.errors import InputError

NETCDF_SUFFIXES = (".nc", ".nc4", ".cdf", ".netcdf")
MAX_CELLS, MAX_AXIS = 80_000_000, 1_000_000
DEFAULT_HIGH_PASS_KM = 500.0

_ANOMALIES = ("sla", "ssha", "msla", "sea_surface_height_above_sea_level", "sea_surface_height_above_mean_sea_level")
_HEIGHTS = ("adt", "zos", "ssh", "surf_el", "sea_surface_height_above_geoid", "sea_surface_elevation")
_AXES = {
    "latitude": (r"(nav_|nb)?lat(itudes?)?", r"degrees?_?n(orth)?"),
    "longitude": (r"(nav_|nb)?lon(g|gitudes?)?", r"degrees?_?e(ast)?"),
}
_METRES = {r"m|met(er|re)s?": 1.0, r"cm|centimet(er|re)s?": 0.01, r"mm|millimet(er|re)s?": 0.001}
_SPREAD_M, _NO_DATA_M = (1e-5, 1.5), 90.0


@dataclass(frozen=True)
class Reading:
    """None leaves a choice to the file."""

    variable: str | None = None
    units: str | None = None
    high_pass_km: float | None = None
    """By default anomalies are not filtered, and other heights are at 500 km. 0 turns the filter off."""

    def __post_init__(self) -> None:
        if self.high_pass_km and not 100 <= self.high_pass_km <= 3000:
            raise InputError(f"the high-pass wavelength must be 0, or from 100 to 3000 km, not {self.high_pass_km}")


class SeaLevel:
    """The maps of one dataset, which are loaded one at a time."""

    def __init__(
        self, data: xr.Dataset | xr.DataArray, reading: Reading, name: str = "", zone: str | None = None
    ) -> None:
        if isinstance(data, xr.DataArray):
            self.variable, data = str(data.name), data.to_dataset(name=str(data.name))
        else:
            self.variable = reading.variable or _find_variable(data)
        if self.variable not in data.data_vars:
            raise InputError(f"there is no variable {self.variable} (found: {_listed(data)})")
        field = data[self.variable]
        _check_size(field)
        (lat_dim, lat), (lon_dim, lon) = (_axis(data, field, axis) for axis in _AXES)
        if lat_dim == lon_dim:
            raise InputError("unsupported grid: these are points along a track or a mesh, not a gridded map")
        self._rows, self._columns, self.grid = _regular_grid(lat, lon)
        self._scale = _metres(reading.units or field.attrs.get("units"), self.variable)

        others = [dim for dim in field.dims if dim not in (lat_dim, lon_dim)]
        time_dim, times = map_times(data, field, others, name, zone)
        self.times: list[MapTime | None] = times
        field = field.isel({dim: 0 for dim in others if dim != time_dim})
        self._field, self._time_dim, self._order = field, time_dim, (lat_dim, lon_dim)
        is_anomaly = bool(_names(field) & set(_ANOMALIES))
        default = 0.0 if is_anomaly else DEFAULT_HIGH_PASS_KM
        self.high_pass_km = default if reading.high_pass_km is None else reading.high_pass_km

    def load(self, index: int) -> SeaMap:
        """The map in metres, high-passed if it is to be."""
        field = self._field.isel({self._time_dim: index}) if self._time_dim else self._field
        try:
            values = field.transpose(*self._order).to_numpy()
        except (OSError, RuntimeError) as error:
            raise InputError(f"the file is damaged or cut short: {error}") from error
        height = values[self._rows][:, self._columns].astype(float) * self._scale
        height[~(np.abs(height) < _NO_DATA_M)] = np.nan  # Fill values that the file did not declare.
        known = height[np.isfinite(height)]
        if known.size == 0 or np.ptp(known) == 0:
            raise InputError(f"{self.variable} is empty or constant")
        if not _SPREAD_M[0] < known.std() < _SPREAD_M[1]:
            spread = f"{known.std():.2g} m"
            raise InputError(
                f"{self.variable} varies by {spread}, unlike any sea; if its units are wrong, give --units"
            )
        # Some models write 0 on land. A real sea is never exactly level over so much of a map.
        if np.count_nonzero(known == 0) > 0.05 * known.size:
            height[_level_patches(height)] = np.nan
        sea = SeaMap(height, self.grid)
        if not self.high_pass_km:
            return sea
        from skysea.eddies.highpass import high_pass  # Its part of SciPy loads slowly.

        return high_pass(sea, self.high_pass_km)


@contextmanager
def open_sea_level(path: Path, reading: Reading, zone: str | None = None) -> Iterator[SeaLevel]:
    try:
        with warnings.catch_warnings(action="ignore"):
            # Indexes would load each axis, however long.
            lazily = {"decode_times": False, "decode_timedelta": False, "cache": False, "create_default_indexes": False}
            data = xr.open_dataset(path, engine=xr.backends.NetCDF4BackendEntrypoint, **lazily)  # type: ignore[arg-type]
    except (OSError, ValueError) as error:
        raise InputError(f"not a readable NetCDF file: {error}") from error
    with data:
        # Classic files that are cut short still open, and read as zeros.
        stored = sum(v.size * np.dtype(v.encoding.get("dtype", v.dtype)).itemsize for v in data.variables.values())
        with path.open("rb") as file:
            if file.read(3) == b"CDF" and path.stat().st_size < stored:
                raise InputError("the file is cut short")
        yield SeaLevel(data, reading, path.name, zone)


def _check_size(field: xr.DataArray) -> None:
    """Before anything is loaded. A time axis may be the longest of all."""
    if max(field.shape, default=0) > MAX_AXIS:
        raise InputError(f"an axis of {max(field.shape):,} values is over the limit of {MAX_AXIS:,}")
    sides = sorted(size for name, size in field.sizes.items() if "time" not in str(name).lower())[-2:]
    if np.prod(sides, dtype=float) > MAX_CELLS:
        raise InputError(f"{' x '.join(map(str, sides))} cells is over the limit of {MAX_CELLS:,}")


def _level_patches(height: np.ndarray) -> np.ndarray:
    from scipy.ndimage import binary_opening

    return binary_opening(height == 0, np.ones((3, 3)))


def _names(variable: xr.DataArray) -> set[str]:
    return {str(variable.name).lower(), str(variable.attrs.get("standard_name", "")).lower()}


def _listed(data: xr.Dataset) -> str:
    return ", ".join(map(str, data.data_vars)) or "none"


def _find_variable(data: xr.Dataset) -> str:
    for wanted in (*_ANOMALIES, *_HEIGHTS):
        for name, variable in data.data_vars.items():
            if wanted in _names(variable):
                return str(name)
    raise InputError(f"there is no sea level variable (found: {_listed(data)}); name one with --variable")


def _axis(data: xr.Dataset, field: xr.DataArray, axis: str) -> tuple[str, np.ndarray]:
    """The dimension that an axis runs along, and its values. A 2-D axis must vary along one dimension only."""
    names, units = _AXES[axis]
    for name, variable in data.variables.items():
        named = re.fullmatch(names, str(name), re.I) or re.fullmatch(units, str(variable.attrs.get("units")), re.I)
        if (
            (named or variable.attrs.get("standard_name") == axis)
            and variable.dims
            and set(variable.dims) <= set(field.dims)
        ):
            varying = [
                dim
                for dim in variable.dims
                if not np.allclose(np.diff(variable.values, axis=variable.dims.index(dim)), 0, atol=1e-5)
            ]
            if len(varying) > 1:
                raise InputError(
                    f"unsupported grid: {name} is 2-D (curvilinear or projected); regrid to regular lat/lon"
                )
            if varying:
                line = variable.isel({dim: 0 for dim in variable.dims if dim != varying[0]})
                return str(varying[0]), line.to_numpy().astype(float)
    raise InputError(f"unsupported grid: {field.name} has no {axis} axis among {', '.join(map(str, field.dims))}")


def _regular_grid(lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray, Grid]:
    """The order in which to take rows and columns, and the grid that they then make."""
    if not (np.abs(lat).max() <= 90.001 and np.abs(lon).max() <= 720):
        raise InputError("unsupported grid: its latitudes or longitudes are not in degrees")
    rows = np.argsort(lat)
    # Drop a repeated seam, and start after the widest gap, wherever a subset crosses 0 or 180.
    around, columns = np.unique(np.round(lon % 360, 4) % 360, return_index=True)
    gaps = np.diff(around, prepend=around[-1] - 360)
    start = gaps.argmax() if gaps.max() > 1.5 * np.median(gaps) else np.argmin((around + 180) % 360)
    columns = np.roll(columns, -start)
    east = np.unwrap(lon[columns], period=360)
    steps = [_even_step(values, axis) for values, axis in zip((lat[rows], east), _AXES, strict=True)]
    west = float((east[0] + 180) % 360 - 180)
    return rows, columns, Grid(float(lat[rows[0]]), west, steps[0], steps[1], len(rows), len(columns))


def _even_step(values: np.ndarray, axis: str) -> float:
    if len(values) < 5:
        raise InputError(f"unsupported grid: {len(values)} values of {axis} are too few to hold an eddy")
    step = (values[-1] - values[0]) / (len(values) - 1)
    if np.abs(values - values[0] - step * np.arange(len(values))).max() > 0.1 * step:
        raise InputError(f"unsupported grid: its {axis}s are unevenly spaced; regrid to regular lat/lon")
    return float(step)


def _metres(units: object, variable: str) -> float:
    for pattern, scale in _METRES.items():
        if re.fullmatch(pattern, str(units).strip(), re.I):
            return scale
    stated = "has no units" if units is None else f"is in {units!r}"
    raise InputError(f"{variable} {stated}; give --units m, cm or mm")
