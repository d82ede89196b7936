"""Removal of limb darkening and uneven illumination from a centred disk."""

import warnings
from dataclasses import dataclass

import cv2
import numpy as np

from skysea.errors import InputError
from skysea.filaments.disk import Disk

_MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True)
class FlatDisk:
    contrast: np.ndarray
    """Departure from the quiet Sun, in units of its texture; 0 where not `seen`."""
    seen: np.ndarray
    """Pixels that are on the disk, in the image and clear of the limb's blur."""
    illumination: np.ndarray
    """Large-scale brightness over the limb-darkening profile: 1 under an even sky."""


def flatten(image: np.ndarray, disk: Disk) -> FlatDisk:
    """`image` is NaN where it has no data. Flat disks, also those centred on zero, pass through."""
    distance = disk.distances(image.shape)
    radii = np.arange(0, disk.radius, 0.5)
    profile = limb_darkening_profile(image, disk, radii)
    quiet_sun = np.interp(distance, radii, profile).astype(np.float32)
    seen = np.isfinite(image) & (distance < disk.radius - 1)
    _check_has_detail(image[::3, ::3][seen[::3, ::3]])
    residual = np.where(seen, image - quiet_sun, np.float32(0))

    # Where the profile plunges, a wobble of the limb would pass for a filament.
    plunging = np.abs(np.gradient(profile, radii)) > 1.5 * _texture(residual, seen, disk)
    seen &= distance < np.min(radii[plunging & (radii > 0.96 * disk.radius)], initial=np.inf)

    sky = _sky_level(image, distance, disk)
    centre = float(np.median(profile))
    # Only over a dark sky are the values intensities, which limb and cloud dim by a factor.
    is_intensity = bool(centre - sky > 12 * _texture(residual, seen, disk))
    if is_intensity:
        residual /= np.maximum(quiet_sun - sky, 0.1 * (centre - sky))
    uneven = local_median(residual, seen, disk)
    illumination = 1 + uneven if is_intensity else np.ones_like(uneven)
    contrast = np.where(seen, (residual - uneven) / np.maximum(illumination, 0.2), np.float32(0))
    return FlatDisk(contrast / np.float32(_texture(contrast, seen, disk)), seen, illumination)


def limb_darkening_profile(image: np.ndarray, disk: Disk, radii: np.ndarray) -> np.ndarray:
    """Ring medians; a polynomial stands in for the inner rings, which one filament can fill."""
    rings = np.sort(disk.rays(image, radii, 240), axis=0)
    counts = np.isfinite(rings).sum(axis=0)
    known = counts > 0
    if known.mean() < 0.5:
        raise InputError("no solar disk: most of the circle found has no data")
    medians = np.interp(radii, radii[known], rings[counts // 2, np.arange(len(radii))][known])
    fraction = radii / disk.radius
    inner = fraction < 0.88
    fit = np.polynomial.Polynomial.fit(fraction[inner] ** 2, medians[inner], 3, w=np.sqrt(fraction[inner]))
    blend = np.clip((fraction - 0.78) / 0.1, 0, 1)
    return (1 - blend) * fit(fraction**2) + blend * medians


def local_median(residual: np.ndarray, seen: np.ndarray, disk: Disk) -> np.ndarray:
    """The median over a quarter of the radius: wider than any filament, finer than most cloud."""
    side = round(56 * len(residual) / disk.radius)
    weight = cv2.resize(seen.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
    total = cv2.resize(residual * seen, (side, side), interpolation=cv2.INTER_AREA)
    # Carry the disk outwards, or the empty surround would drag the median near the limb.
    carried = cv2.GaussianBlur(total, (0, 0), 3) / (cv2.GaussianBlur(weight, (0, 0), 3) + 1e-12)
    small = total + (1 - weight) * carried
    low, high = np.quantile(small, [0.002, 0.998])
    unit = max(high - low, 1e-30) / 255  # OpenCV's wide median takes 8-bit pixels only.
    median = cv2.medianBlur(np.clip((small - low) / unit + 0.5, 0, 255).astype(np.uint8), 13)
    smooth = cv2.GaussianBlur((median * unit + low).astype(np.float32), (0, 0), 1.5)
    return cv2.resize(smooth, residual.shape[::-1], interpolation=cv2.INTER_LINEAR)


def _texture(residual: np.ndarray, seen: np.ndarray, disk: Disk) -> float:
    """The robust spread of the chromospheric network, at scales that seeing and noise barely touch."""
    scale = disk.radius / 250
    fine = cv2.GaussianBlur(residual, (0, 0), max(scale, 0.5))
    window = 2 * round(8 * scale) + 1
    band = (fine - cv2.blur(fine, (window, window)))[::3, ::3][seen[::3, ::3]]
    return max(_MAD_TO_SIGMA * float(np.median(np.abs(band))), 1e-30)


def _check_has_detail(values: np.ndarray) -> None:
    if values.size == 0 or np.isclose(values, np.median(values), rtol=1e-6, atol=0).mean() > 0.5:
        raise InputError("the disk is featureless: it is saturated, or not an image of the Sun")


def _sky_level(image: np.ndarray, distance: np.ndarray, disk: Disk) -> float:
    outside = image[::4, ::4][distance[::4, ::4] > 1.05 * disk.radius]
    with warnings.catch_warnings(action="ignore"):  # A sky of NaN has no level.
        return float(np.nanquantile(outside, 0.25))
