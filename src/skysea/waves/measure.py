"""A packet's wavelength, direction and speed, from the cross-spectra of successive differences."""

from dataclasses import dataclass, replace
from itertools import pairwise, product

import cv2
import numpy as np
import scipy.fft

_FEWEST_CYCLES, _BAND, _LEAST_AGREEMENT = 1.5, 0.3, 0.7
_SHORTEST_PERIOD_S, _FASTEST_M_S = 180.0, 200.0
_FOOT_SHARE, _TAPERED_SHARE = 0.08, 0.3
# A crossing wave has to be plain: many crests, a fair share of the first wave's power, and far above its surroundings.
_CROSSING_CYCLES, _CROSSING_SHARE, _CROSSING_CONTRAST = 4, 0.1, 30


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

    @property
    def is_ring(self) -> bool:
        return self.period_s is not None and self.direction_deg is None

    def is_like(self, other: "Wave", growth: float = 1.2) -> bool:
        turn = abs((self.axis_deg - other.axis_deg + 90) % 180 - 90)
        in_line = turn < 35 or self.is_ring or other.is_ring
        return in_line and 1 / growth < self.wavelength_km / other.wavelength_km < growth


def measure(patches: list[np.ndarray], seconds: list[float], km_per_px: float) -> list[Wave]:
    """The strongest wave in a box, and then any that cross it.

    `patches` are that box of successive differences, and `seconds` the middle of each. One gives no motion.
    """
    spectrum = _Spectrum(patches, seconds, km_per_px)
    wave = spectrum.take_wave()
    if not wave.is_ring:
        waves = [wave]
        while spectrum.has_another():
            other = spectrum.take_wave()
            if not other.is_ring and not any(map(other.is_like, waves)):
                waves.append(other)
        return waves
    # Opposite sides of a ring share their wavevectors, and together look like a standing wave. Its quarters do not.
    halves = [(slice(length // 2), slice(length // 2, None)) for length in patches[0].shape]
    quarters = (_Spectrum([p[part] for p in patches], seconds, km_per_px).take_wave() for part in product(*halves))
    alike = sorted((q.period_s, q.aliased) for q in quarters if q.period_s and q.is_like(wave, 1 + _BAND))
    period, aliased = alike[(len(alike) - 1) // 2] if alike else (None, None)
    return [replace(wave, period_s=period, aliased=aliased)]


class _Spectrum:
    def __init__(self, patches: list[np.ndarray], seconds: list[float], km_per_px: float) -> None:
        shape, self.seconds = patches[0].shape, seconds
        window = np.outer(*map(_tukey, shape)).astype(np.float32)
        # Odd sizes put each wavevector's mirror image exactly opposite it.
        padded = [_odd_fast_length(max(int(1.5 * length), 96)) for length in shape]
        self.spectra = [scipy.fft.fftshift(scipy.fft.fft2((p - p.mean()) * window, padded)) for p in patches]
        frequencies = (scipy.fft.fftshift(scipy.fft.fftfreq(n, km_per_px)).astype(np.float32) for n in padded)
        down, east = np.meshgrid(*frequencies, indexing="ij", sparse=True)
        self.vectors = 1j * east - down
        self.wavenumber, self.cycles = np.abs(self.vectors), np.hypot(down * shape[0], east * shape[1]) * km_per_px
        self.power = np.square(np.abs(self.spectra)).sum(axis=0)
        self.smooth = cv2.GaussianBlur(self.power, (3, 3), 0)
        # Drifting airglow and cloud grow stronger with scale, so peaks are sought against their slope.
        self.left = self.smooth * np.sqrt(self.wavenumber) * (self.cycles >= min(_FEWEST_CYCLES, self.cycles.max()))
        self.first = self._peak()

    def has_another(self) -> bool:
        peak = self._peak()
        if not self.left[peak] or self.smooth[peak] < _CROSSING_SHARE * self.smooth[self.first]:
            return False
        usual = np.median(self.smooth[self._ring(peak, 0.1)])
        return self.cycles[peak] >= _CROSSING_CYCLES and self.smooth[peak] > _CROSSING_CONTRAST * usual

    def take_wave(self) -> Wave:
        """The strongest that is left, from the top of its own hill in the spectrum."""
        peak = self._peak()
        hills = cv2.connectedComponents((self.smooth >= _FOOT_SHARE * self.smooth[peak]).view(np.uint8))[1]
        hill = hills == hills[peak]
        hill = (hill | hill[::-1, ::-1]) & self._ring(peak, _BAND)
        self.left[hill] = 0
        top = hill & (self.power >= 0.35 * self.power[peak])
        weights, heading = self.power[top] - 0.3 * self.power[peak] + 1e-30, self.vectors[top] / self.wavenumber[top]
        wavelength = 1 / float(np.average(self.wavenumber[top], weights=weights))
        axis = float(np.angle(weights @ heading**2, deg=True) / 2 % 180)

        # The phase of a wave's own wavevector falls with time, and that of its mirror image rises.
        turns = sum((a[top] * b[top].conj() for a, b in pairwise(self.spectra)), np.zeros(len(weights), complex))
        forward = turns.imag > 0
        if not forward.any():
            return Wave(wavelength, axis)
        step, phase = float(np.mean(np.diff(self.seconds))), float(np.angle(turns[forward].sum()))
        mean = np.average(heading[forward], weights=weights[forward])
        direction = float(np.angle(mean, deg=True) % 360) if abs(mean) >= _LEAST_AGREEMENT else None
        alias_period = step / (1 - phase / (2 * np.pi))
        aliased = alias_period >= _SHORTEST_PERIOD_S and 1000 * wavelength / alias_period <= _FASTEST_M_S
        return Wave(wavelength, axis, direction, 2 * np.pi * step / phase, aliased)

    def _peak(self) -> tuple[np.intp, ...]:
        return np.unravel_index((self.left + 1e-30 * self.wavenumber).argmax(), self.left.shape)

    def _ring(self, peak: tuple[np.intp, ...], share: float) -> np.ndarray:
        return np.abs(self.wavenumber - self.wavenumber[peak]) < share * self.wavenumber[peak]


def _tukey(length: int) -> np.ndarray:
    """Flat in the middle, without the zeros at its ends. SciPy's takes most of a second to import."""
    from_edge = np.minimum(np.arange(1, length + 1), np.arange(length, 0, -1)) / (length + 1)
    return np.sin(np.pi / 2 * np.minimum(from_edge / _TAPERED_SHARE, 1)) ** 2


def _odd_fast_length(least: int) -> int:
    length = scipy.fft.next_fast_len(least)
    return length if length % 2 else _odd_fast_length(length + 1)
