"""Modelled wave packets: bands, ripples and rings."""

from dataclasses import dataclass

import numpy as np

_SHORTEST_PERIOD_S = 300  # About the buoyancy period.


@dataclass(frozen=True)
class Packet:
    kind: str
    east_km: float
    north_km: float
    along_km: float
    """Half the packet's extent along its travel, to half amplitude. `across_km` runs along the crests."""
    across_km: float
    wavelength_km: float
    direction_deg: float
    speed_m_s: float
    source_km: float | None = None
    """For rings: how far behind the packet's centre they start."""
    phase: float = 0.0
    amplitude: float = 0.0
    """As a share of the airglow's brightness."""

    @property
    def period_s(self) -> float:
        return 1000 * self.wavelength_km / self.speed_m_s

    def box_km(self, seconds: float = 0.0, scale: float = 1.0) -> np.ndarray:
        """West, south, east and north ends of the half-amplitude ellipse."""
        half = scale * np.hypot(self.along_km * self._towards, self.across_km * self._towards[::-1])
        return np.concatenate([self._centre(seconds) - half, self._centre(seconds) + half])

    def __call__(self, east: np.ndarray, north: np.ndarray, seconds: float, exposure_s: float) -> np.ndarray:
        """The relative brightness, averaged over an exposure and over each pixel of the grid that is given."""
        (sin, cos), centre = self._towards.tolist(), self._centre(seconds).tolist()
        along, across = _turned(east - centre[0], north - centre[1], sin, cos)
        envelope = np.exp2(-np.square(np.square(along / self.along_km) + np.square(across / self.across_km)))
        along, across = _turned(east - self.east_km, north - self.north_km, sin, cos)
        cycles = (along if self.source_km is None else np.hypot(along + self.source_km, across)) / self.wavelength_km
        down, right = np.gradient(cycles)
        smear = np.sinc(down) * np.sinc(right) * float(np.sinc(exposure_s / self.period_s))
        return self.amplitude * envelope * smear * np.cos(2 * np.pi * (cycles - seconds / self.period_s) + self.phase)

    @property
    def _towards(self) -> np.ndarray:
        return np.array([np.sin(np.radians(self.direction_deg)), np.cos(np.radians(self.direction_deg))])

    def _centre(self, seconds: float) -> np.ndarray:
        """The envelope moves at half the speed of the crests."""
        return (self.east_km, self.north_km) + self._towards * self.speed_m_s * seconds / 2000


def draw_packet(rng: np.random.Generator) -> Packet:
    """Anywhere within 200 km of the zenith, and as yet with no amplitude."""
    kind = str(rng.choice(["band", "ripple", "ring"], p=[0.5, 0.3, 0.2]))
    wavelength = log_uniform(rng, *{"band": (15, 100), "ripple": (5, 15), "ring": (12, 45)}[kind])
    if kind == "ripple":
        along, across, source = wavelength * rng.uniform(2, 4) + 4, rng.uniform(15, 40), None
    elif kind == "band":
        along, across, source = min(wavelength * rng.uniform(1.5, 4) + 10, 160), rng.uniform(45, 150), None
    else:
        along = across = min(wavelength * rng.uniform(2.5, 5) + 15, 140)
        source = along * rng.uniform(0, 2)
    fastest = min(1000 * wavelength / _SHORTEST_PERIOD_S, 110)
    speed = rng.uniform(max(0.4 * fastest, 12), fastest)
    distance, bearing = 200 * np.sqrt(rng.random()), rng.uniform(0, 2 * np.pi)
    east, north = float(distance * np.sin(bearing)), float(distance * np.cos(bearing))
    direction, phase = rng.uniform(0, 360), rng.uniform(0, 2 * np.pi)
    return Packet(kind, east, north, along, across, wavelength, direction, speed, source, phase)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _turned(east: np.ndarray, north: np.ndarray, sin: float, cos: float) -> tuple[np.ndarray, np.ndarray]:
    return east * sin + north * cos, east * cos - north * sin
