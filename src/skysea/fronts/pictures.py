"""Reflectivity with its fronts."""

import cv2
import numpy as np

from skysea.fronts.colours import coloured
from skysea.fronts.front import Front
from skysea.fronts.grid import Grid, as_grey

LEADS_MIN = (10, 20)
_SIDE_PX, _RING_KM, _BAR_DBZ = 1024, 50, (-30, 70)
_FRONT, _AHEAD, _RING, _TEXT = (255, 60, 255), (150, 190, 255), (110, 110, 110), (255, 255, 255)  # BGR


def overlay(image: np.ndarray, grid: Grid, fronts: list[Front], title: str, place_km: np.ndarray | None) -> np.ndarray:
    """Fronts are solid, and their positions 10 and 20 minutes on are dotted."""
    picture = cv2.resize(coloured(image), (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_NEAREST)
    view = Grid(_SIDE_PX, grid.pixel_km * grid.size / _SIDE_PX)

    def pixels(points_km: np.ndarray) -> np.ndarray:
        return np.clip(view.to_pixels(points_km), -(10**6), 10**6).astype(np.int32)

    for km in range(_RING_KM, round(0.7 * _SIDE_PX * view.pixel_km), _RING_KM):
        cv2.circle(picture, (_SIDE_PX // 2,) * 2, round(km / view.pixel_km), _RING, 1, cv2.LINE_AA)
        _write(picture, f"{km} km", pixels(np.array([km, -km]) / np.sqrt(2)), 0.45)
    for front in fronts:
        for ahead in (line for lead in LEADS_MIN if (line := front.ahead_km(lead)) is not None):
            for point in pixels(ahead).tolist():
                cv2.circle(picture, point, 2, _AHEAD, -1, cv2.LINE_AA)
        cv2.polylines(picture, [pixels(front.line_km)], False, _FRONT, 2, cv2.LINE_AA)
        speed = "" if front.speed_m_s is None else f": {front.speed_m_s:.0f} m/s"
        _write(picture, f"{front.track or ''}{speed}", pixels(front.line_km[0]) + 8, 0.6)
    if place_km is not None:
        cv2.drawMarker(picture, pixels(place_km).tolist(), _TEXT, cv2.MARKER_DIAMOND, 16, 2)
    picture[-16:-4, 10:410] = coloured(as_grey(np.linspace(*_BAR_DBZ, 400)))
    for dbz in range(-20, _BAR_DBZ[1], 20):
        _write(picture, f"{dbz}" + " dBZ" * (dbz == 60), np.array([4 * (dbz - _BAR_DBZ[0]) + 2, _SIDE_PX - 22]), 0.45)
    _write(picture, title, np.array([10, 24]), 0.6)
    return picture


def _write(picture: np.ndarray, text: str, at: np.ndarray, size: float) -> None:
    for colour, shift in (((0, 0, 0), 1), (_TEXT, 0)):
        cv2.putText(picture, text, (at + shift).tolist(), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
