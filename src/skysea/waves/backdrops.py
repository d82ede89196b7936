"""Wave-free skies to simulate on: taken apart from a real frame, or made up."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from skysea.waves.camera import Camera, van_rhijn
from skysea.waves.projection import Projection
from skysea.waves.stars import remove_stars

TEXTURE_PX, TEXTURE_KM = 192, 300.0  # Low enough in the sky to fill the square, and above the trees.
_READ_NOISE, _LARGEST_AIRGLOW_SPREAD = 22.0, 0.05


@dataclass(frozen=True)
class Backdrop:
    camera: Camera
    """With a latitude, about whose pole the stars turn."""
    steady: np.ndarray
    """Counts above the dark level: the lens, the horizon and the slant path, without stars or texture."""
    stars: np.ndarray
    texture: np.ndarray
    """Relative brightness on the layer."""
    dark: float
    gain: float
    """Variance for each count."""

    @cached_property
    def layer(self) -> np.ndarray:
        """Each pixel's east and north."""
        return np.array(self.camera.pixel_to_layer(*np.indices(self.steady.shape)[::-1]), np.float32)

    def noise(self, counts: np.ndarray) -> np.ndarray:
        return np.sqrt(self.gain * np.maximum(counts, 0) + _READ_NOISE**2)


def real_texture(frame: np.ndarray, camera: Camera) -> np.ndarray:
    """A frame's airglow or cloud structure, with its photon noise smoothed away."""
    projection = Projection(camera, TEXTURE_KM)
    relative = projection.relative(projection(cv2.medianBlur(remove_stars(frame).sky, 5), TEXTURE_PX))
    rings = (np.hypot(*projection.grid(TEXTURE_PX)) / 4).astype(int)
    profile = np.bincount(rings.ravel(), relative.ravel()) / np.bincount(rings.ravel())
    return cv2.GaussianBlur(np.clip(relative - profile[rings], -0.5, 0.5).astype(np.float32), (0, 0), 2)


def real_backdrop(frame: np.ndarray, camera: Camera) -> Backdrop:
    field, dark = remove_stars(frame), float(np.median(frame[:15, :15]))
    smooth = cv2.GaussianBlur(cv2.medianBlur(field.sky, 5), (0, 0), 3) - dark
    column, row = map(round, camera.zenith_px)
    overhead = np.s_[row - 60 : row + 60, column - 60 : column + 60]
    gain = (np.median(field.noise[overhead]) ** 2 - _READ_NOISE**2) / np.median(smooth[overhead])
    stars = np.maximum(frame - field.sky, 0) * (field.excess > 3 * field.noise)
    texture = real_texture(frame, camera)
    texture *= min(1, _LARGEST_AIRGLOW_SPREAD / texture.std())  # More is the Milky Way or a town, which do not drift.
    return Backdrop(camera, np.maximum(smooth, 0), stars, texture, dark, float(gain))


def made_up_backdrop(size_px: int, rng: np.random.Generator) -> Backdrop:
    bend = round(rng.uniform(-0.15, 0.1), 3)
    camera = Camera(
        size_px=(size_px, size_px),
        zenith_px=tuple((size_px * rng.uniform(0.48, 0.52, 2)).round(2).tolist()),
        horizon_px=round(size_px * rng.uniform(0.46, 0.52), 2),
        rotation_deg=round(rng.uniform(-180, 180), 2),
        mirrored=bool(rng.integers(2)),
        lens=(-np.pi / 2 - bend, 0, bend),
        layer_km=87,
        latitude=round(rng.uniform(25, 45), 2),
        longitude=0,
    )
    zenith_angle = camera.to_sky(*np.indices((size_px, size_px))[::-1])[1]
    vignetting = np.clip(np.cos(zenith_angle), 0, 1) ** 0.55
    steady = rng.uniform(1500, 4000) * van_rhijn(zenith_angle, camera.layer_km) * vignetting
    stars = np.zeros((size_px, size_px), np.float32)
    count = size_px**2 // 120
    np.add.at(stars, tuple(rng.integers(size_px, size=(2, count))), np.minimum(700 * (1 + rng.pareto(1.1, count)), 3e5))
    stars = cv2.GaussianBlur(stars, (0, 0), 0.8) * vignetting.astype(np.float32)
    return Backdrop(camera, steady.astype(np.float32), stars, 0.02 * fractal(rng, 1.7), 320, 4.0)


def fractal(rng: np.random.Generator, slope: float, stretch: float = 1.0) -> np.ndarray:
    """A texture of unit spread, whose amplitude falls as wavenumber to the power of `slope`."""
    wavenumber = np.hypot(np.fft.fftfreq(TEXTURE_PX)[:, None] * stretch, np.fft.rfftfreq(TEXTURE_PX))
    spectrum = np.fft.rfft2(rng.standard_normal((TEXTURE_PX, TEXTURE_PX))) / (wavenumber + 2 / TEXTURE_PX) ** slope
    texture = np.fft.irfft2(spectrum)
    return ((texture - texture.mean()) / texture.std()).astype(np.float32)
