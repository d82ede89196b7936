"""The same photograph twice, though resized, saved again, mirrored or a little retouched."""

from collections.abc import Iterator

import cv2
import numpy as np

THUMBNAIL_PX = 32
_LEAST_LAYOUT, _LEAST_DETAIL = 0.98, 0.8
_ROWS_AT_ONCE = 1024


def duplicate_pairs(thumbnails: np.ndarray) -> Iterator[tuple[int, int]]:
    """Both the layout and the detail must correlate: any two plain skies agree in the first."""
    firsts: dict[bytes, int] = {}
    for index, thumbnail in enumerate(thumbnails):  # Flat images correlate with nothing.
        if (first := firsts.setdefault(thumbnail.tobytes(), index)) != index:
            yield first, index
    layouts, details = _signatures(thumbnails)
    for other_layouts, other_details in ((layouts, details), _signatures(thumbnails[:, :, ::-1])):
        for start in range(0, len(layouts), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            alike = details[rows] @ other_details[start:].T > _LEAST_DETAIL
            for a, b in (np.argwhere(np.triu(alike, 1)) + start).tolist():
                if layouts[a] @ other_layouts[b] > _LEAST_LAYOUT:
                    yield a, b


def _signatures(thumbnails: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    greys = thumbnails.mean(axis=3, dtype=np.float32)
    smooth = np.stack([cv2.GaussianBlur(grey, (0, 0), 2) for grey in greys])
    return _unit(smooth), _unit(greys - smooth)


def _unit(images: np.ndarray) -> np.ndarray:
    rows = images.reshape(len(images), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
