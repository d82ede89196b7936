"""Frames as maps of the emission layer, and the difference of two.

A map is square, centred on the zenith, with north up and east to the right.
"""

from functools import cache
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from skysea.vision.masks import GREY
from skysea.waves.camera import LOWEST_ELEVATION_DEG, Camera, van_rhijn, zenith_angle_at

MapSize = Annotated[int, Field(ge=64, le=1024, multiple_of=32)]
FINE_PX = 1024  # Fine enough to use nearly every pixel at the zenith.
OWN_DIFFERENCE = "a difference of frames, as skysea's models see it"
_MESOSPHERE_KM = 100
_BROAD_PX = 32


class Projection:
    def __init__(self, camera: Camera, span_km: PositiveFloat) -> None:
        """A layer above the mesosphere gets a wider map, which shows the same part of the sky."""
        self.camera, self.span_km = camera, span_km * max(1, camera.layer_km / _MESOSPHERE_KM)
        east, north = self.grid(FINE_PX)
        self._pixels = np.dstack(camera.layer_to_pixel(east, north)).astype(np.float32)
        zenith_angle = zenith_angle_at(np.hypot(east, north), camera.layer_km)
        in_frame = ((self._pixels >= 0) & (self._pixels <= np.subtract(camera.size_px, 1))).all(axis=2)
        self._seen = in_frame & (zenith_angle < np.radians(90 - LOWEST_ELEVATION_DEG))
        self._gain = np.where(self._seen, 1 / van_rhijn(zenith_angle, camera.layer_km), 0).astype(np.float32)
        rows, columns = np.ogrid[: camera.size_px[1] : 4, : camera.size_px[0] : 4]
        self._unlit = np.hypot(columns - camera.zenith_px[0], rows - camera.zenith_px[1]) > 1.1 * camera.horizon_px
        self.seen, self._noise_shapes = cache(self._seen_at), cache(self._noise_shapes_at)

    def __call__(self, sky: np.ndarray, size: int) -> np.ndarray:
        """Brightness as it would be overhead, and zero where the camera does not see."""
        dark = np.median(sky[::4, ::4][self._unlit]) if self._unlit.any() else 0
        return shrunk(cv2.remap(sky - np.float32(dark), self._pixels, None, cv2.INTER_LINEAR) * self._gain, size)

    def grid(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's east and north."""
        centres = np.arange(size) + 0.5
        east, north = self.to_km(np.column_stack([centres, centres]), size).T
        return np.broadcast_to(east, (size, size)), np.broadcast_to(north[:, None], (size, size))

    def to_km(self, xy: np.ndarray, size: int) -> np.ndarray:
        return (xy / size - 0.5) * (self.span_km, -self.span_km)

    def to_map(self, east_north: np.ndarray, size: int) -> np.ndarray:
        return (east_north / (self.span_km, -self.span_km) + 0.5) * size

    def relative(self, layer: np.ndarray) -> np.ndarray:
        """Brightness over its broad surroundings, less one. Vignetting, gain and exposure cancel."""
        seen = self.seen(len(layer))
        total, weight = (cv2.GaussianBlur(shrunk(x, _BROAD_PX), (0, 0), 3) for x in (layer * seen, seen))
        broad = cv2.resize(total / np.maximum(weight, 1e-6), layer.shape, interpolation=cv2.INTER_CUBIC)
        return (layer / np.maximum(broad, max(0.02 * float(broad.max()), 1e-12)) - 1) * seen

    def in_noise_units(self, difference: np.ndarray) -> np.ndarray:
        """Far pixels are large and few, so the noise grows outwards in a way that the geometry gives."""
        whole, fine = self._noise_shapes(len(difference))
        level = np.median(np.abs(_fine_part(difference) / fine)[::2, ::2][self.seen(len(difference))[::2, ::2] > 0])
        return difference / (whole * np.float32(max(level / 0.6745, 1e-7)))

    def _seen_at(self, size: int) -> np.ndarray:
        return (shrunk(self._seen.astype(np.float32), size) > 0.999).astype(np.float32)

    def _noise_shapes_at(self, size: int) -> list[np.ndarray]:
        """The spread of projected white noise, and of its finest part, in rings."""
        white = np.random.default_rng(0).standard_normal((4, *self.camera.size_px[::-1]), np.float32)
        maps = [shrunk(cv2.remap(noise, self._pixels, None, cv2.INTER_LINEAR), size) for noise in white]
        radius, seen = np.hypot(*self.grid(size)) / self.span_km * 32, self.seen(size) > 0
        rings, shapes = radius[seen].astype(int), []
        for parts in (maps, list(map(_fine_part, maps))):
            variance = np.bincount(rings, np.mean(np.square(parts), axis=0)[seen]) / np.maximum(np.bincount(rings), 1)
            known = np.flatnonzero(variance)
            shapes.append(np.sqrt(np.interp(radius, known + 0.5, variance[known])).astype(np.float32))
        return shapes


def shrunk(image: np.ndarray, size: int) -> np.ndarray:
    return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)


def as_grey(in_noise_units: np.ndarray) -> np.ndarray:
    """Eight bits that keep both the faintest waves and the strongest."""
    return np.clip(np.rint(GREY + 40 * np.arcsinh(in_noise_units / 2)), 0, 255).astype(np.uint8)


def from_grey(image: np.ndarray) -> np.ndarray:
    return (2 * np.sinh((np.arange(256, dtype=np.float32) - GREY) / 40))[image]


def _fine_part(image: np.ndarray) -> np.ndarray:
    return image - cv2.GaussianBlur(image, (5, 5), 0)
