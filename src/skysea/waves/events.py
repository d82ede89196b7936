"""The same wave from frame to frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median
from typing import Any

import numpy as np

from skysea.catalogue.times import iso
from skysea.vision.boxes import iou_matrix
from skysea.vision.corners import as_rotated
from skysea.waves.detector import Packet

_PATIENCE_S = 900
_LEAST_IOU, _LARGEST_GROWTH = 0.15, 1.4


def packet_row(packet: Packet) -> dict[str, Any]:
    wave = packet.wave
    values = {name: getattr(packet, name) for name in ("east_km", "north_km", "width_km", "height_km")}
    values |= {"wavelength_km": wave.wavelength_km, "direction_deg": wave.direction_deg, "speed_m_s": wave.speed_m_s}
    values |= {"period_min": wave.period_s and wave.period_s / 60, "axis_deg": wave.axis_deg}
    rounded = {name: value and round(value, 2) for name, value in values.items()}
    return {"score": round(packet.score, 3)} | rounded | {"aliased": wave.aliased, "cut": packet.cut}


@dataclass
class Event:
    number: int
    channel: str
    times: list[datetime] = field(default_factory=list)
    packets: list[Packet] = field(default_factory=list)

    def row(self) -> dict[str, Any]:
        """Medians over its frames. A value that most of them lack is left out."""
        rows = [packet_row(packet) for packet in self.packets]
        summary = {
            "track": self.number,
            "channel": self.channel,
            "start": iso(self.times[0]),
            "end": iso(self.times[-1]),
        }
        for name in rows[0]:
            values = [row[name] for row in rows if row[name] is not None]
            if 2 * len(values) < len(rows):
                continue
            if name.endswith("_deg"):
                summary[name] = round(_circular_median(values, 180 if name == "axis_deg" else 360), 2)
            else:
                summary[name] = median(values) >= 0.5 if isinstance(values[0], bool) else round(median(values), 3)
        return summary | {"frames": len(rows)}


class Events:
    """Takes one night's frames of one channel in order of time. Nights can share `numbers`."""

    def __init__(self, numbers: Iterator[int], channel: str) -> None:
        self._numbers, self._channel = numbers, channel
        self.all: list[Event] = []
        self._live: list[Event] = []

    def add(self, time: datetime, packets: list[Packet]) -> list[int]:
        """Each packet's track number. The pairs that overlap most choose first."""
        self._live = [event for event in self._live if (time - event.times[-1]).total_seconds() <= _PATIENCE_S]
        last = [event.packets[-1] for event in self._live]
        alike = [new.wave.is_like(old.wave, _LARGEST_GROWTH) for new in packets for old in last]
        overlaps = iou_matrix(_boxes(packets), _boxes(last)) * np.reshape(alike, (len(packets), len(last)))
        owners: dict[int, Event] = {}
        while overlaps.size and overlaps.max() >= _LEAST_IOU:
            new, old = np.unravel_index(overlaps.argmax(), overlaps.shape)
            owners[int(new)] = self._live[old]
            overlaps[new], overlaps[:, old] = 0, 0
        for index, packet in enumerate(packets):
            if index not in owners:
                owners[index] = Event(next(self._numbers), self._channel)
                self.all.append(owners[index])
                self._live.append(owners[index])
            owners[index].times.append(time)
            owners[index].packets.append(packet)
        return [owners[index].number for index in range(len(packets))]


def _boxes(packets: list[Packet]) -> np.ndarray:
    return as_rotated(np.reshape([packet.corners for packet in packets], (-1, 4)))


def _circular_median(degrees: list[float], turn: float) -> float:
    mean = np.angle(np.exp(2j * np.pi * np.array(degrees) / turn).sum()) * turn / (2 * np.pi)
    return float((mean + np.median((np.array(degrees) - mean + turn / 2) % turn - turn / 2)) % turn)
