"""A detection as a picture, and as labels to correct."""

import cv2
import numpy as np

from skysea.catalogue.drafts import Draft, shape
from skysea.filaments.detector import Detection
from skysea.filaments.screening import clear_sky
from skysea.vision.images import encoded
from skysea.vision.masks import GREY

_SIDE, _OUTLINE_ERROR_PX = 1024, 0.15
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


def draft(detection: Detection) -> Draft:
    """The input in 8 bits, on its own grid, with a polygon around each piece of a filament."""
    from skimage.measure import find_contours

    pixels, probability = detection.image.pixels, detection.probability
    if pixels.dtype != np.uint8:
        low, high = np.quantile(pixels[np.isfinite(pixels)][::7], [0.0002, 0.9998])
        pixels = np.rint(255 * np.nan_to_num(np.clip((pixels - low) / (high - low), 0, 1))).astype(np.uint8)
    shapes = []
    for contour in find_contours(np.pad(probability, 1), detection.threshold, fully_connected="high"):
        outline = cv2.approxPolyDP((contour[:, ::-1] - 1).astype(np.float32), _OUTLINE_ERROR_PX, True)[:, 0]
        if cv2.contourArea(outline, oriented=True) > 0:  # Holes run the other way round.
            left, top, width, height = cv2.boundingRect(outline.clip(0))
            score = probability[top : top + height + 1, left : left + width + 1].max()
            shapes.append(shape("filament", "polygon", detection.frame.window.to_input(outline) + 0.5, score))
    return Draft(encoded(pixels, ".png"), pixels.shape, shapes)
