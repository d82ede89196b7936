"""From a raw full-disk image to the centred, flat, denoised frame that models see."""

from dataclasses import dataclass

import cv2
import numpy as np

from skysea.filaments.disk import Disk, find_disk
from skysea.filaments.flatten import flatten
from skysea.vision.denoise import denoise_tv
from skysea.vision.masks import GREY

_DISK_SHARE = 0.97
_PAPER_RADIUS_PX = 248


@dataclass(frozen=True)
class Window:
    """The square of the input that becomes the frame."""

    left: int
    top: int
    side: int
    size: int

    @classmethod
    def around(cls, disk: Disk, size: int) -> "Window":
        # A disk of about the right size is only shifted, by whole pixels, so nothing is blurred.
        fits = 0.9 * size <= 2 * disk.radius <= size
        side = size if fits else round(2 * disk.radius / _DISK_SHARE)
        return cls(round(disk.x - (side - 1) / 2), round(disk.y - (side - 1) / 2), side, size)

    def cut(self, image: np.ndarray, fill: float) -> np.ndarray:
        square = np.full((self.side, self.side), fill, np.float32)
        in_image, in_square = self._overlap(image.shape)
        square[in_square] = image[in_image]
        method = cv2.INTER_AREA if self.side >= self.size else cv2.INTER_CUBIC
        return cv2.resize(square, (self.size, self.size), interpolation=method)

    def paste(self, frame: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """A frame's values on the input's own grid, with 0 around them."""
        method = cv2.INTER_LINEAR if self.side >= self.size else cv2.INTER_AREA
        square = cv2.resize(frame, (self.side, self.side), interpolation=method)
        image = np.zeros(shape, frame.dtype)
        in_image, in_square = self._overlap(shape)
        image[in_image] = square[in_square]
        return image

    def disk_in_frame(self, disk: Disk) -> Disk:
        return Disk(disk.x - self.left, disk.y - self.top, disk.radius).scaled(self.size / self.side)

    def to_input(self, xy: np.ndarray) -> np.ndarray:
        return (xy + 0.5) * self.side / self.size - 0.5 + (self.left, self.top)

    def _overlap(self, shape: tuple[int, ...]) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
        in_image, in_square = [], []
        for origin, length in zip((self.top, self.left), shape, strict=True):
            start = max(origin, 0)
            stop = max(start, min(origin + self.side, length))
            in_image.append(slice(start, stop))
            in_square.append(slice(start - origin, stop - origin))
        return tuple(in_image), tuple(in_square)


@dataclass(frozen=True)
class Frame:
    pixels: np.ndarray
    """8-bit, with the quiet Sun and the surround at `GREY`."""
    seen: np.ndarray
    illumination: np.ndarray
    extremes: tuple[float, float]
    """The darkest and brightest thousandth before clipping, in units of the quiet Sun's texture."""
    window: Window
    disk: Disk
    """In the input's pixels."""
    disagreement_px: float
    """Between the Hough and least-squares circles, on the scale of the paper's 512 px images."""
    needs_check: bool


@dataclass(frozen=True)
class Preprocessing:
    """The settings travel in each model folder, so `detect` sees what training saw."""

    size: int = 512
    disagreement_px: float = 5.0
    tv_weight: float = 0.2
    clip: float = 20.0

    def __call__(self, image: np.ndarray) -> Frame:
        disk, hough = find_disk(image)
        gap = max(np.hypot(disk.x - hough.x, disk.y - hough.y), abs(disk.radius - hough.radius))
        gap = float(gap * _PAPER_RADIUS_PX / disk.radius)
        window = Window.around(disk, self.size)
        flat = flatten(window.cut(image, np.nan), window.disk_in_frame(disk))
        pixels = stretch(denoise_tv(flat.contrast, self.tv_weight), self.clip)
        pixels[~flat.seen] = GREY
        low, high = np.quantile(flat.contrast[::2, ::2][flat.seen[::2, ::2]], [0.001, 0.999])
        return Frame(pixels, flat.seen, flat.illumination, (low, high), window, disk, gap, gap > self.disagreement_px)


def stretch(contrast: np.ndarray, clip: float) -> np.ndarray:
    """Clip the extremes, and spread what is left over 8 bits."""
    return np.rint(GREY + np.clip(contrast, -clip, clip) * (127 / clip)).astype(np.uint8)
