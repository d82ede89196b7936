"""Frames in order of time, in runs that have no gap."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from skysea.waves.frames import Header

Key = TypeVar("Key")
LONGEST_STEP_S = 600
_GAP_STEPS = 1.6


def unbroken_runs(headers: Mapping[Key, Header]) -> list[list[Key]]:
    """Each channel's frames, cut wherever a step is well over the usual one nearby. Times must be distinct."""
    channels: dict[str, list[tuple[float, Key]]] = defaultdict(list)
    for key, header in headers.items():
        assert header.time
        channels[header.channel].append((header.time.timestamp(), key))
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
