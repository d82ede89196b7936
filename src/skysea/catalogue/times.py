"""Times of observation, from FITS headers and file names. All are UTC."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from skysea.errors import InputError

_DATE = r"(?<!\d)((?:19|20)\d\d)[-_./]?(\d\d)[-_./]?(\d\d)"
_CLOCK = r"[-_T .]?(\d\d)[-_:.h]?(\d\d)(?:[-_:.m]?(\d\d))?"
# Products are often named by two dates, and the second is not a time of day.
_NOT_A_DATE = r"(?![-_](?:19|20)\d\d[01]\d[0-3]\d(?!\d))"
_HEADER_KEYS = ("DATE-OBS", "DATE_OBS", "T_OBS", "DATE-AVG", "DATE-BEG", "OBSDATE")
_SPELL_GAP = timedelta(hours=5)
_CLOCK_KEYS = ("TIME-OBS", "TIME_OBS", "OBSSTART")


def as_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def iso(time: datetime | None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ") if time else ""


def as_zone(text: str) -> tzinfo:
    try:
        if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d))?", text.strip(), re.I):
            return timezone(timedelta(hours=int(offset[1] + offset[2]), minutes=int(offset[1] + (offset[3] or "0"))))
        return ZoneInfo(text.strip())
    except (KeyError, ValueError, OSError) as error:
        raise InputError(f"the time zone {text!r} is unknown; write it like Asia/Shanghai or +08:00") from error


def observation_time(
    name: str, header: Mapping[str, Any], hour: int | None = 12, zone: str | None = None
) -> tuple[datetime | None, str]:
    """The time, if there is one, and anything that was assumed to get it.

    A bare date gets `hour`, if there is one. `zone` is that of a time of day in the name.
    """
    stamps = [str(header[key]).strip() for key in _HEADER_KEYS if key in header]
    clock = next((str(header[key]).strip() for key in _CLOCK_KEYS if key in header), "")
    for text in [*stamps, *(f"{stamp}T{clock}" for stamp in stamps)]:
        if time := _first(_DATE + _CLOCK, text):
            offset = re.search(r":\d\d(?:\.\d*)?([+-])(\d\d):?(\d\d)$", text)
            sign, hours, minutes = offset.groups() if offset else "+00"
            return time - timedelta(hours=int(sign + hours), minutes=int(sign + minutes)), ""
    if time := _first(_DATE + _NOT_A_DATE + _CLOCK, name):
        return (_from_local(time, zone), "") if zone else (time, "took the file name's time as UTC (--time-zone)")
    for text in [*stamps, name]:
        if hour is not None and (day := _first(_DATE + r"(?!\d)", text)):
            return day.replace(hour=hour), f"assumed {hour:02}:00 UTC, as only the date is known"
    return None, ""


def dated(name: str, time: datetime | None) -> str:
    """A name that gives the time, for a picture that has no header. Training groups its images by time."""
    return name if time is None or iso(observation_time(name, {})[0]) == iso(time) else f"{time:%Y%m%d_%H%M%S}_{name}"


def spell_starts(times: list[datetime]) -> dict[datetime, datetime]:
    """Each time's first of the same night or event. UT dates will not do: they change in the middle of many."""
    ordered = sorted(set(times))
    starts = dict(zip(ordered[:1], ordered, strict=False))
    for before, time in pairwise(ordered):
        starts[time] = starts[before] if time - before < _SPELL_GAP else time
    return starts


def spell_names(times: dict[Path, datetime | None], spell: str) -> list[str]:
    """Groups for training: the date on which each file's night or event began."""
    if undated := [path for path, time in times.items() if not time]:
        raise InputError(f"{undated[0]} has no date in its name, so its {spell} is unknown; list groups in split.csv")
    starts = spell_starts(known := [time for time in times.values() if time])
    return [f"{starts[time]:%Y-%m-%d}" for time in known]


def _from_local(clock: datetime, zone: str) -> datetime:
    first, second = (as_utc(clock.replace(tzinfo=as_zone(zone), fold=fold)) for fold in (0, 1))
    if first != second:
        raise InputError(f"clocks in {zone} changed at {clock:%H:%M} that day; give --time-zone as, say, +01:00")
    return first


def _first(pattern: str, text: str) -> datetime | None:
    for match in re.finditer(pattern, text):
        try:
            return datetime(*(int(part or 0) for part in match.groups()), tzinfo=UTC)  # type: ignore[arg-type, misc]
        except ValueError:
            continue
    return None
