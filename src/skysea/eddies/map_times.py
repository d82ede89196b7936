"""When each map of a dataset was made."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import UTC, datetime

import cftime
import numpy as np
import xarray as xr

from skysea.catalogue.times import iso, observation_time
from skysea.errors import InputError

EPOCH = "days since 1970-01-01 00:00:00"
_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")


@dataclass(frozen=True, order=True)
class MapTime:
    days: float
    """Since 1970, in `calendar`: models may have years of 360 or 365 days."""
    iso: str
    calendar: str = "standard"

    @classmethod
    def of(cls, time: datetime) -> "MapTime":
        return cls(time.timestamp() / 86400, iso(time))


def map_times(
    data: xr.Dataset, field: xr.DataArray, dims: list[Hashable], name: str, zone: str | None
) -> tuple[Hashable | None, list[MapTime | None]]:
    """Which of the field's other dimensions counts its maps, if any does, and each map's time."""
    long = [dim for dim in dims if field.sizes[dim] != 1]
    clocks = [v for key, v in data.variables.items() if _is_time(v) and set(v.dims) <= set(dims) and v.ndim <= 1]
    clock = next((v for v in clocks if list(v.dims) == long or (not long and v.size == 1)), None)
    if long and clock is None and (len(long) > 1 or "time" not in str(long[0]).lower()):
        raise InputError(f"{field.name} also varies along {', '.join(map(str, long))}; select one map or time series")
    if long and field.sizes[long[0]] == 0:
        raise InputError(f"{field.name} holds no maps")
    if clock is not None:
        return (long[0] if long else None), _decoded(clock)
    if long:
        return long[0], [None] * field.sizes[long[0]]

    stamps = (str(data.attrs.get(f"time_coverage_{end}", "")) for end in ("start", "end"))
    start, end = (observation_time("", {"DATE-OBS": stamp}, 0)[0] for stamp in stamps)
    time = start + (end - start) / 2 if start and end else start or observation_time(name, {}, 0, zone)[0]
    return None, [MapTime.of(time) if time else None]


def _is_time(variable: xr.Variable) -> bool:
    first = variable.values.flat[0] if variable.dtype == object and variable.size else None
    return (
        variable.dtype.kind == "M"
        or isinstance(first, cftime.datetime)
        or " since " in str(variable.attrs.get("units"))
    )


def _decoded(clock: xr.Variable) -> list[MapTime | None]:
    values = np.atleast_1d(clock.values)
    if values.dtype.kind == "M":
        moments = values.astype("datetime64[s]").tolist()
        return [MapTime.of(moment.replace(tzinfo=UTC)) if moment else None for moment in moments]
    if values.dtype != object:
        try:
            calendar = clock.attrs.get("calendar", "standard").lower()
            values = cftime.num2date(np.ma.masked_invalid(values.astype(float)), clock.attrs["units"], calendar)
        except (ValueError, OverflowError) as error:
            raise InputError(f"cannot read times in {clock.attrs['units']!r}: {error}") from error
    return [None if moment is np.ma.masked else _from_cftime(moment) for moment in values]


def _from_cftime(moment: cftime.datetime) -> MapTime:
    seconds = round(float(cftime.date2num(moment, EPOCH)) * 86400)
    whole = cftime.num2date(seconds, EPOCH.replace("days", "seconds"), moment.calendar)
    calendar = "standard" if moment.calendar in _REAL_CALENDARS else moment.calendar
    return MapTime(seconds / 86400, whole.isoformat() + "Z", calendar)
