"""A packet's wavelength, direction and speed, from the cross-spectra of successive differences."""

from dataclasses import dataclass, replace
from itertools import pairwise, product

import cv2
import numpy as np
import scipy.fft
from scipy.signal.windows import tukey

_FEWEST_CYCLES = 1.5
_BAND = 0.3
_LEAST_AGREEMENT = 0.7
_SHORTEST_PERIOD_S, _FASTEST_M_S = 180.0, 200.0


@dataclass(frozen=True)
class Wave:
    wavelength_km: float
    axis_deg: float
    """The direction across the crests, with its 180 degree ambiguity."""
    direction_deg: float | None = None
    """Towards, clockwise from north. Rings, which spread every way, have none."""
    period_s: float | None = None
    aliased: bool | None = None
    """A faster wave that runs the other way would give the same frames."""

    @property
    def speed_m_s(self) -> float | None:
        return self.period_s and 1000 * self.wavelength_km / self.period_s


def measure(patches: list[np.ndarray], seconds: list[float], km_per_px: float) -> Wave:
    """`patches` are one box of successive differences, and `seconds` the middle of each. One gives no motion."""
    wave = _measure(patches, seconds, km_per_px)
    if wave.period_s is None or wave.direction_deg is not None:
        return wave
    # Opposite sides of a ring share their wavevectors, and together look like a standing wave. Its quarters do not.
    halves = [(slice(length // 2), slice(length // 2, None)) for length in patches[0].shape]
    quarters = [_measure([patch[part] for patch in patches], seconds, km_per_px) for part in product(*halves)]
    alike = [q for q in quarters if q.period_s and abs(np.log(q.wavelength_km / wave.wavelength_km)) < _BAND]
    if not alike:
        return replace(wave, period_s=None, aliased=None)
    middle = sorted(alike, key=lambda quarter: quarter.period_s or 0)[(len(alike) - 1) // 2]
    return replace(wave, period_s=middle.period_s, aliased=middle.aliased)


def _measure(patches: list[np.ndarray], seconds: list[float], km_per_px: float) -> Wave:
    shape = np.array(patches[0].shape)
    window = np.outer(*(tukey(length + 2, 0.6)[1:-1] for length in shape)).astype(np.float32)
    padded = [scipy.fft.next_fast_len(max(int(1.5 * length), 96)) for length in shape]
    spectra = [scipy.fft.fftshift(scipy.fft.fft2((patch - patch.mean()) * window, padded)) for patch in patches]
    down, east = np.meshgrid(*(scipy.fft.fftshift(scipy.fft.fftfreq(n, km_per_px)) for n in padded), indexing="ij")
    wavenumber = np.hypot(east, down)

    power = np.square(np.abs(spectra)).sum(axis=0)
    cycles = np.hypot(down * shape[0], east * shape[1]) * km_per_px
    # Drifting airglow and cloud grow stronger with scale, so the peak is sought against their slope.
    weighted = cv2.GaussianBlur(power, (3, 3), 0) * np.sqrt(wavenumber) * (cycles >= min(_FEWEST_CYCLES, cycles.max()))
    peak = np.unravel_index(weighted.argmax(), power.shape)
    band = (np.abs(wavenumber - wavenumber[peak]) < _BAND * wavenumber[peak]) & (power >= 0.35 * power[peak])
    weights, heading = power[band] - 0.3 * power[peak] + 1e-30, (-down[band] + 1j * east[band]) / wavenumber[band]
    wavelength = 1 / float(np.average(wavenumber[band], weights=weights))
    axis = float(np.angle(weights @ heading**2, deg=True) / 2 % 180)
    if len(patches) < 2:
        return Wave(wavelength, axis)

    # The phase of a wave's own wavevector falls with time, and that of its mirror image rises.
    turns = [before[band] * after[band].conj() for before, after in pairwise(spectra)]
    forward = np.sum(turns, axis=0).imag > 0
    if not forward.any():
        return Wave(wavelength, axis)
    step = float(np.mean(np.diff(seconds)))
    phase = float(np.angle(np.sum(turns, axis=0)[forward].sum()))
    mean = np.average(heading[forward], weights=weights[forward])
    direction = float(np.angle(mean, deg=True) % 360) if abs(mean) >= _LEAST_AGREEMENT else None
    alias_period = step / (1 - phase / (2 * np.pi))
    aliased = alias_period >= _SHORTEST_PERIOD_S and 1000 * wavelength / alias_period <= _FASTEST_M_S
    return Wave(wavelength, axis, direction, 2 * np.pi * step / phase, aliased)
