"""Which frames of an archive belong to one series in time."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any, TypeVar

Key = TypeVar("Key")
_INSTRUMENT_KEYS = ("OBSERVAT", "OBS-SITE", "SITE", "TELESCOP", "INSTRUME")
_CHANNEL_KEYS = ("WAVELNTH", "WAVE_LEN", "FILTER")
# The observatory in the names of the Global H-alpha Network, and the site in GONG's.
_NAME_PATTERNS = (r"([a-z]+)_halph_", r"\d{14}([A-Z])h")
_SAME_GRID = 1.05  # Images that are cropped to the disk change by 3% over a year.


@dataclass(frozen=True)
class Origin:
    instrument: str
    channel: str
    side_px: int
    time: datetime | None

    @classmethod
    def of(cls, name: str, header: Mapping[str, Any], shape: tuple[int, ...], time: datetime | None) -> "Origin":
        instrument, channel = (
            " ".join(dict.fromkeys(str(header[key]).strip() for key in keys if key in header))
            for keys in (_INSTRUMENT_KEYS, _CHANNEL_KEYS)
        )
        named = next((found[1] for pattern in _NAME_PATTERNS if (found := re.match(pattern, name))), "")
        return cls(instrument or named, channel, max(shape), time)


def in_series(origins: Mapping[Key, Origin]) -> list[list[Key]]:
    """The frames of each instrument, channel and grid, in order of time. Those without a time come last."""
    sides = sorted({origin.side_px for origin in origins.values()})
    grids = dict.fromkeys(sides[:1], 0)
    for smaller, side in pairwise(sides):
        grids[side] = grids[smaller] + (side > _SAME_GRID * smaller)
    series: dict[tuple[str, str, int], list[Key]] = defaultdict(list)
    for key, origin in sorted(origins.items(), key=lambda item: (item[1].time is None, item[1].time or 0)):
        series[origin.instrument, origin.channel, grids[origin.side_px]].append(key)
    return [series[name] for name in sorted(series)]
