"""Stars in a raw frame: finding them and painting them out."""

from dataclasses import dataclass

import cv2
import numpy as np

_BLOCK_PX = 32
_STAR_SIGMAS, _BRIGHT_SIGMAS, _HOT_SIGMAS = 2.7, 40.0, 4.5
_SMOOTHED_NOISE = 6 / 16  # Of white noise, after a 3 x 3 binomial filter.
_PLUS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_DISK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


@dataclass(frozen=True)
class StarField:
    sky: np.ndarray
    """The frame without its stars."""
    excess: np.ndarray
    """The frame less its local median."""
    noise: np.ndarray


def remove_stars(frame: np.ndarray) -> StarField:
    """Pixels that stand above the noise take the median of about 11 x 11 around them.

    The rest stay as they are: far from the zenith, a median over the whole frame would erase short waves.
    """
    frame = np.nan_to_num(frame, nan=0, posinf=0, neginf=0) if frame.dtype.kind == "f" else frame
    frame = frame.astype(np.float32)
    coarse = cv2.medianBlur(cv2.medianBlur(_resized(frame, 1 / 2), 3), 5)
    median = cv2.resize(coarse, frame.shape[::-1])
    excess = frame - median
    noise = _noise(frame)
    smooth = cv2.GaussianBlur(excess, (3, 3), 0) / (noise * _SMOOTHED_NOISE)
    # Stars only add light, while a wave's crests have troughs beside them.
    trough = cv2.erode(cv2.blur(smooth, (2, 2)), np.ones((7, 7), np.uint8))
    stars = (smooth > np.maximum(_STAR_SIGMAS, -1.5 * trough)).view(np.uint8)
    stars = cv2.dilate(stars, _PLUS) | cv2.dilate((smooth > _BRIGHT_SIGMAS).view(np.uint8), _DISK)
    stars |= excess > (_HOT_SIGMAS - np.minimum(trough, 0) * _SMOOTHED_NOISE) * noise
    return StarField(cv2.copyTo(median, stars, frame), excess, noise)


def star_positions(field: StarField, sigmas: float) -> np.ndarray:
    """(column, row) of each point of light. A hot pixel has no bright neighbours, and does not count."""
    smooth = cv2.GaussianBlur(field.excess, (3, 3), 0)
    rows, columns = np.nonzero(smooth[4:-4, 4:-4] > sigmas * _SMOOTHED_NOISE * field.noise[4:-4, 4:-4])
    rows, columns = rows + 4, columns + 4

    def around(image: np.ndarray, reach: int) -> np.ndarray:
        steps = [(y, x) for y in (-reach, 0, reach) for x in (-reach, 0, reach) if y or x]
        return np.array([image[rows + y, columns + x] for y, x in steps])

    peak, neighbours = smooth[rows, columns], around(field.excess, 1)
    is_point = (peak >= around(smooth, 1).max(axis=0)) & (peak > 2 * around(smooth, 4).max(axis=0))
    is_spread = np.sort(neighbours, axis=0)[-3] > np.maximum(
        field.noise[rows, columns], field.excess[rows, columns] / 8
    )
    return np.column_stack([columns, rows])[is_point & is_spread]


def _noise(frame: np.ndarray) -> np.ndarray:
    """Each pixel's noise, from second differences along both axes, which smooth waves barely touch."""
    bends = np.abs(cv2.sepFilter2D(frame, -1, *[np.array([1, -2, 1], np.float32)] * 2)[::2, ::2]) / 6
    # The median takes out the stars, and the mean of the medians is 0.72 sigma.
    blocks = _resized(cv2.medianBlur(bends, 3), 2 / _BLOCK_PX) / 0.72
    floor = max(float(blocks.max()) * 1e-3, 1e-12)
    return cv2.resize(np.maximum(cv2.medianBlur(blocks, 3), floor), frame.shape[::-1])


def _resized(image: np.ndarray, factor: float) -> np.ndarray:
    size = [max(1, round(length * factor)) for length in image.shape[::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)
