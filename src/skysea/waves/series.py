"""Frames in order of time, in runs that have no gap."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from typing import TypeVar

import numpy as np

from skysea.waves.frames import Header

Key = TypeVar("Key")
LONGEST_STEP_S = 600
NIGHT_GAP = timedelta(hours=5)
_GAP_STEPS = 1.6


def unbroken_runs(headers: Mapping[Key, Header]) -> list[list[Key]]:
    """Each channel's frames, cut wherever a step is well over the usual one nearby. Times must be distinct."""
    channels: dict[tuple[str, str], list[tuple[float, Key]]] = defaultdict(list)
    for key, header in headers.items():
        assert header.time
        channels[header.station.lower(), header.channel].append((header.time.timestamp(), key))
    runs: list[list[Key]] = []
    for channel in sorted(channels):
        times, keys = zip(*sorted(channels[channel], key=lambda frame: frame[0]), strict=True)
        steps = np.diff(times)
        runs.append([keys[0]])
        for index, step in enumerate(steps):
            usual = np.quantile(steps[max(index - 4, 0) : index + 5], 0.5, method="lower")
            if step > min(_GAP_STEPS * usual, LONGEST_STEP_S):
                runs.append([])
            runs[-1].append(keys[index + 1])
    return runs


def night_starts(times: list[datetime]) -> dict[datetime, datetime]:
    """Each time's first of the same night. UT dates will not do: they change at night in much of the world."""
    ordered = sorted(set(times))
    starts = dict(zip(ordered[:1], ordered, strict=False))
    for before, time in pairwise(ordered):
        starts[time] = starts[before] if time - before < NIGHT_GAP else time
    return starts
