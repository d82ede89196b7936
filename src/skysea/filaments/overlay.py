"""A detection as a picture."""

import cv2
import numpy as np

from skysea.filaments.detector import Detection
from skysea.filaments.screening import clear_sky
from skysea.vision.masks import GREY

_SIDE = 1024
_OUTLINE, _TEXT = (0, 140, 255), (120, 255, 255)  # BGR


def overlay(detection: Detection) -> np.ndarray:
    """The flattened disk, upright as its file is displayed: filaments outlined and numbered, unused parts blue."""
    frame = detection.frame
    flip = -1 if detection.view.row_order == "bottom-up" else 1

    def shown(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values[::flip], (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)

    picture = cv2.cvtColor(cv2.addWeighted(frame.pixels, 1.4, frame.pixels, 0, 150 - 1.4 * GREY), cv2.COLOR_GRAY2BGR)
    unused = ~clear_sky(frame)
    picture[unused] = picture[unused] * (0.55, 0.35, 0.25)
    picture = shown(picture)
    found = cv2.dilate((shown(detection.probability) > detection.threshold).view(np.uint8), np.ones((3, 3), np.uint8))
    cv2.drawContours(picture, cv2.findContours(found, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, _OUTLINE, 1)

    window = frame.window
    for filament in detection.filaments:
        x, y = ((np.array([filament.x, filament.y]) - (window.left, window.top)) * _SIDE / window.side).astype(int)
        corner = (int(x) + 8, int(y if flip == 1 else _SIDE - y) - 8)
        cv2.putText(picture, str(filament.id), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5, _TEXT, 1, cv2.LINE_AA)
    return picture
