"""Overlays, labels to correct, and keograms."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from skysea.catalogue.drafts import Draft, shape
from skysea.vision.box_evaluator import draw_boxes
from skysea.vision.corners import around
from skysea.vision.images import marked_png
from skysea.waves.detector import MEASURED_PX, Packet
from skysea.waves.projection import OWN_DIFFERENCE, Projection

_MARK = (0, 230, 255)  # BGR
_SLICE = np.s_[MEASURED_PX // 2 - 3 : MEASURED_PX // 2 + 3]


def overlay(difference: np.ndarray, packets: list[Packet], projection: Projection, tracks: list[int]) -> np.ndarray:
    """The difference that the model saw, with each packet's box, track number and direction."""
    picture = cv2.cvtColor(cv2.resize(difference, (MEASURED_PX, MEASURED_PX)), cv2.COLOR_GRAY2BGR)
    for packet, track in zip(packets, tracks, strict=True):
        box = around(projection.to_map(packet.corners, MEASURED_PX))
        draw_boxes(picture, box[None], _MARK)
        start = end = (box[:2] + box[2:]) / 2
        if packet.wave.direction_deg is not None:
            angle = np.radians(packet.wave.direction_deg)
            end = start + 28 * np.array([np.sin(angle), -np.cos(angle)])
            cv2.arrowedLine(picture, *np.rint([start, end]).astype(int).tolist(), _MARK, 2, cv2.LINE_AA, tipLength=0.3)
        # Beyond the arrow's tip, because crossing waves share their box.
        _write(picture, f"{track}: {packet.wave.wavelength_km:.0f} km", start + (2.4, 1.5) * (end - start) + (-32, 4))
    _write(picture, f"N up, E right, {projection.span_km:.0f} km", (4, MEASURED_PX - 6))
    return picture


def draft(difference: np.ndarray, packets: list[Packet], projection: Projection) -> Draft:
    """Waves that cross share one box."""
    scores = {tuple(around(projection.to_map(one.corners, len(difference)))): one.score for one in packets}
    shapes = [shape("wave", "rectangle", np.reshape(box, (2, 2)), score) for box, score in scores.items()]
    return Draft(marked_png(difference, OWN_DIFFERENCE), difference.shape, shapes)


def _write(picture: np.ndarray, text: str, place: tuple[float, float]) -> None:
    cv2.putText(picture, text, (int(place[0]), int(place[1])), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _MARK, 1, cv2.LINE_AA)


def zenith_slices(layer: np.ndarray) -> np.ndarray:
    return np.array([layer[::-1, _SLICE].mean(axis=1), layer[_SLICE].mean(axis=0)])


@dataclass
class Keogram:
    """One night's slices through the zenith."""

    times: list[datetime] = field(default_factory=list)
    slices: list[np.ndarray] = field(default_factory=list)

    def save(self, path: Path, span_km: float) -> None:
        """Less the night's mean, which holds the lens and the horizon. Gaps stay blank."""
        from matplotlib.dates import AutoDateLocator, DateFormatter, date2num
        from matplotlib.figure import Figure

        days, change = date2num(self.times), 100 * (np.array(self.slices) - np.mean(self.slices, axis=0))
        step = np.median(np.diff(days))
        edges = np.column_stack([days, np.minimum(days + 1.5 * step, np.append(days[1:], days[-1] + step))]).ravel()
        cells = np.full((2 * len(days) - 1, *change.shape[1:]), np.nan)
        cells[::2] = change
        figure, limit = (
            Figure(figsize=(12, 6), layout="constrained"),
            max(float(np.quantile(np.abs(change), 0.98)), 1e-3),
        )
        panels = figure.subplots(2, sharex=True)
        for axes, values, name in zip(panels, cells.transpose(1, 2, 0), ("north", "east"), strict=True):
            distances = np.linspace(-span_km / 2, span_km / 2, MEASURED_PX + 1)
            mesh = axes.pcolorfast(edges, distances, values, cmap="gray", vmin=-limit, vmax=limit)
            axes.set(ylabel=f"km {name}", facecolor="#c9d7e8")
        panels[1].xaxis.set_major_locator(AutoDateLocator(minticks=3))
        panels[1].xaxis.set_major_formatter(DateFormatter("%H:%M"))
        panels[1].set_xlabel(f"UTC, from {self.times[0]:%Y-%m-%d}")
        figure.colorbar(mesh, ax=panels, label="brightness, % from the night's mean")
        figure.savefig(path, dpi=100)
