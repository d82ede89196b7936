"""The solar disk's centre and radius, by Hough transform and by least squares."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from skysea.errors import InputError

MIN_RADIUS_PX = 40
_RAYS = 360
_MIN_LIMB_SHARE = 0.45
_CLEAR_LIMB_SHARE = 0.98


class _NoCircle(Exception):
    pass


@dataclass(frozen=True)
class Disk:
    """A circle in 0-based pixels: x is the column and y the row."""

    x: float
    y: float
    radius: float

    def scaled(self, factor: float) -> "Disk":
        """The same circle after the image is enlarged by `factor`."""
        return Disk((self.x + 0.5) * factor - 0.5, (self.y + 0.5) * factor - 0.5, self.radius * factor)

    def distances(self, shape: tuple[int, ...]) -> np.ndarray:
        """Each pixel's distance from the centre."""
        rows = np.arange(shape[0], dtype=np.float32)[:, None] - np.float32(self.y)
        columns = np.arange(shape[1], dtype=np.float32) - np.float32(self.x)
        return np.sqrt(rows * rows + columns * columns)

    def rays(self, image: np.ndarray, radii: np.ndarray, count: int = _RAYS) -> np.ndarray:
        """The image sampled along `count` rays (rows) at `radii` (columns); NaN off the image."""
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None]
        x = (self.x + radii * np.cos(angles)).astype(np.float32)
        y = (self.y + radii * np.sin(angles)).astype(np.float32)
        samples = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        samples[(x < 0) | (y < 0) | (x > image.shape[1] - 1) | (y > image.shape[0] - 1)] = np.nan
        return samples


def find_disk(image: np.ndarray) -> tuple[Disk, Disk]:
    """The least-squares circle and, as a check on it, the Hough circle."""
    if min(image.shape) < 2 * MIN_RADIUS_PX:
        raise InputError(f"no solar disk: the image is under {2 * MIN_RADIUS_PX} px across")
    step = max(1, min(image.shape) // 512)
    fits = []
    for view in _views(_binned(image, step)):
        with contextlib.suppress(_NoCircle):
            fits.append(_fit(view))
        if fits and fits[-1][0] > _CLEAR_LIMB_SHARE:
            break
    if not fits:
        raise InputError("no solar disk: nothing in the image has a round edge")
    share, fitted, hough = max(fits, key=lambda fit: fit[0])
    if share < _MIN_LIMB_SHARE:
        raise InputError(f"no solar disk: only {share:.0%} of the best circle follows an edge")
    if fitted.radius * step < MIN_RADIUS_PX:
        raise InputError(f"no solar disk with a radius of {MIN_RADIUS_PX} px or more")
    return fitted.scaled(step), hough.scaled(step)


def _fit(image: np.ndarray) -> tuple[float, Disk, Disk]:
    """The share of the limb that was found, and both circles."""
    step = max(1, round(min(image.shape) / 256))
    fitted = hough = hough_circle(_binned(image, step)).scaled(step)
    smooth = cv2.GaussianBlur(image, (0, 0), 0.7)
    for reach in (0.1, 0.03):
        fitted, misses = least_squares_circle(limb_points(smooth, fitted, max(5.0, reach * fitted.radius)))
    return np.sum(misses < max(0.6, 0.006 * fitted.radius)) / _RAYS, fitted, hough


def hough_circle(image: np.ndarray) -> Disk:
    """Edge pixels vote for a centre along their gradient, and then for a radius."""
    smooth = cv2.GaussianBlur(image, (0, 0), 1.5)
    dx, dy = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    strength = cv2.magnitude(dx, dy)
    y, x = np.nonzero(strength > np.quantile(strength, 0.92))
    if len(x) < 20:
        raise _NoCircle
    # The root keeps sharp captions and frames from outvoting a soft limb.
    weights = np.sqrt(strength[y, x])
    towards_x, towards_y = dx[y, x] / strength[y, x], dy[y, x] / strength[y, x]

    height, width = image.shape
    radii = np.arange(min(image.shape) // 12, 0.62 * max(image.shape), dtype=np.float32)
    vote_x = np.rint(x[:, None] + towards_x[:, None] * radii).astype(np.int32)
    vote_y = np.rint(y[:, None] + towards_y[:, None] * radii).astype(np.int32)
    cast = (vote_x >= 0) & (vote_x < width) & (vote_y >= 0) & (vote_y < height)
    votes = np.bincount((vote_y * width + vote_x)[cast], np.repeat(weights, cast.sum(1)), height * width)
    centre_x, centre_y = cv2.minMaxLoc(cv2.GaussianBlur(votes.reshape(height, width), (0, 0), 2.0))[3]

    distance = np.hypot(centre_x - x, centre_y - y)
    facing = (centre_x - x) * towards_x + (centre_y - y) * towards_y > 0.95 * distance
    radius_votes = np.bincount(np.rint(distance[facing]).astype(int), strength[y, x][facing], 3)
    return Disk(centre_x, centre_y, float(np.argmax(np.convolve(radius_votes, [1, 2, 1], "same"))))


def limb_points(image: np.ndarray, guess: Disk, reach: float) -> np.ndarray:
    """The (x, y) of the steepest outward fall on each ray, within `reach` of the guessed limb."""
    step = 0.5
    radii = guess.radius + np.arange(-reach, reach + step, step)
    samples = guess.rays(image, radii)
    fall = np.nan_to_num(samples[:, :-2] - samples[:, 2:])
    peak = fall[:, 1:-1].argmax(axis=1) + 1
    before, at, after = (fall[np.arange(_RAYS), peak + offset] for offset in (-1, 0, 1))
    found = (at > 0) & (at > before) & (at >= after) & (before != 0) & (after != 0)
    vertex = 0.5 * (before - after)[found] / (before - 2 * at + after)[found]
    radius = radii[peak[found] + 1] + step * vertex
    angles = np.flatnonzero(found) * 2 * np.pi / _RAYS
    return np.column_stack([guess.x + radius * np.cos(angles), guess.y + radius * np.sin(angles)])


def least_squares_circle(points: np.ndarray) -> tuple[Disk, np.ndarray]:
    """Kåsa's linear fit, repeated without outliers, and each point's distance from the circle."""
    if len(points) < 20:
        raise _NoCircle
    design = np.column_stack([2 * points, np.ones(len(points))])
    squares = np.sum(points**2, axis=1)
    kept = np.ones(len(points), bool)
    for _ in range(8):
        x, y, constant = np.linalg.lstsq(design[kept], squares[kept], rcond=None)[0]
        radius = np.sqrt(constant + x * x + y * y)
        misses = np.abs(np.hypot(points[:, 0] - x, points[:, 1] - y) - radius)
        kept = misses <= max(0.3, 3 * np.median(misses[kept]))
    return Disk(float(x), float(y), float(radius)), misses


def _binned(image: np.ndarray, step: int) -> np.ndarray:
    height, width = (length // step for length in image.shape)
    whole = image[: height * step, : width * step]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)


def _views(image: np.ndarray) -> Iterator[np.ndarray]:
    """Versions of the image in which the disk may be brighter than its surround."""
    finite = np.isfinite(image)
    if not finite.any() or np.ptp(image[finite]) == 0:
        raise InputError("no solar disk: the image is blank")
    if not finite.all():
        yield finite.astype(np.float32)
        image = np.where(finite, image, image[finite].min())
    yield image
    # A flattened disk on grey has no step at its limb, so mark what differs from the grey.
    corners = np.roll(image, (12, 12), (0, 1))[:24, :24]
    departure = np.abs(image - np.median(corners))
    textured = (departure > 0.04 * np.quantile(departure[::4, ::4], 0.9)).astype(np.uint8)
    yield cv2.morphologyEx(textured, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)).astype(np.float32)
