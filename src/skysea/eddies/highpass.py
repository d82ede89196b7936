"""Removal of the large scales, which tilt a map until its eddies have no closed contours."""

from functools import lru_cache

import numpy as np
from scipy import fft, special
from scipy.interpolate import make_interp_spline

from skysea.eddies.seamap import EARTH_RADIUS_KM, KM_PER_DEGREE, Grid, SeaMap

_LOBES = 3
_SAMPLES_PER_WAVELENGTH = 6


def bessel_kernel(wavelengths: np.ndarray) -> np.ndarray:
    """An ideal circular low-pass under a Lanczos window, at distances given in cut-off wavelengths."""
    distance = np.maximum(wavelengths, 1e-9)
    return np.where(distance < _LOBES, np.sinc(distance / _LOBES) * special.j1(2 * np.pi * distance) / distance, 0)


def high_pass(sea: SeaMap, wavelength_km: float) -> SeaMap:
    """The map less its weighted mean over the sea within three wavelengths, on the sphere."""
    known = np.isfinite(sea.height_m)
    height = np.where(known, sea.height_m - sea.height_m[known].mean(), 0)
    total, weight = (_convolved(values, sea.grid, wavelength_km) for values in (height, known.astype(float)))
    # The kernel has negative rings, so the weight of a lake beside an ocean can come near zero.
    usable = known & (weight > 0.2 * bessel_kernel(np.zeros(1)))
    return SeaMap(np.where(usable, height - total / np.where(usable, weight, 1), np.nan), sea.grid)


def _convolved(values: np.ndarray, grid: Grid, wavelength_km: float) -> np.ndarray:
    """The result is smooth, so it is computed on a few rows, from the longest waves round each parallel."""
    rows, windows, spectra = _kernel_spectra(grid, wavelength_km)
    ring = round(360 / grid.lon_step)
    waves = fft.rfft(values, ring)[:, : spectra.shape[2]]
    sums = np.array(
        [np.einsum("rk,rk->k", spectrum, waves[window]) for window, spectrum in zip(windows, spectra, strict=True)]
    )
    sampled = fft.irfft(sums, ring)[:, : grid.columns]
    return make_interp_spline(rows, sampled, 3)(np.arange(grid.rows))


@lru_cache(2)
def _kernel_spectra(grid: Grid, wavelength_km: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    spacing = wavelength_km / KM_PER_DEGREE / _SAMPLES_PER_WAVELENGTH
    count = min(grid.rows, max(4, int(grid.span[1] / spacing) + 2))
    rows = np.rint(np.linspace(0, grid.rows - 1, count)).astype(int)
    reach = int(_LOBES * wavelength_km / KM_PER_DEGREE / grid.lat_step)
    windows = rows[:, None] + np.arange(-reach, reach + 1)
    on_grid = (windows >= 0) & (windows < grid.rows)
    windows = np.clip(windows, 0, grid.rows - 1)

    ring = round(360 / grid.lon_step)
    half = min(ring // 2, fft.next_fast_len(int(180 / spacing)))
    lat = np.radians(grid.lat)
    here, there = lat[rows, None, None], lat[windows, None]
    haversine = np.sin((here - there) / 2) ** 2
    haversine = haversine + np.cos(here) * np.cos(there) * np.sin(np.linspace(0, np.pi / 2, half + 1)) ** 2
    near = haversine < np.sin(_LOBES * wavelength_km / EARTH_RADIUS_KM / 2) ** 2
    kernel = np.zeros(haversine.shape)
    kernel[near] = bessel_kernel(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine[near])) / wavelength_km)
    # The kernel is even in longitude, so its spectrum is a cosine transform.
    return rows, windows, fft.dct(kernel, 1) * (on_grid[..., None] * ring / (2 * half))
