"""A few minutes of sky: drifting airglow, wave packets, cloud, turning stars, moonlight and photon noise."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from skysea.waves.backdrops import TEXTURE_KM, TEXTURE_PX, Backdrop
from skysea.waves.packets import Packet, draw_packet, log_uniform

SNR_RANGE = (0.5, 6.0)
"""A packet's peak in a difference of frames, over that difference's photon noise in a 2 km square."""
_LARGEST_AMPLITUDE, _SHORTEST_WAVE_PX, _FURTHEST_KM = 0.15, 3.0, 250.0
_CLOUDY_SHARE, _MOONLIT_SHARE = 0.4, 0.2
_SIDEREAL_RAD_S = 7.2921e-5
_COARSE = 4  # Smooth fields are worked out on every fourth pixel.


class Drift:
    """A texture that is turned at random, and carried by the wind."""

    def __init__(self, texture: np.ndarray, speed_m_s: float, rng: np.random.Generator) -> None:
        turn, heading = rng.uniform(0, 2 * np.pi, 2)
        axes = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * (rng.choice([-1, 1]), 1)
        self.texture, self.axes = texture, axes * TEXTURE_PX / TEXTURE_KM
        self.start = TEXTURE_PX * rng.uniform(0.3, 0.7, 2)
        self.velocity = self.axes @ (np.sin(heading), np.cos(heading)) * speed_m_s / 1000

    def __call__(self, layer: np.ndarray, seconds: float) -> np.ndarray:
        places = cv2.transform(layer, np.column_stack([self.axes, self.start - self.velocity * seconds]))
        return cv2.remap(self.texture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


class Sequence:
    def __init__(self, backdrop: Backdrop, clouds: list[np.ndarray], rng: np.random.Generator) -> None:
        self.backdrop, self.rng, self.layer = backdrop, rng, cv2.merge(backdrop.layer)
        self.cadence_s, self.exposure_s = [(64, 60), (120, 110)][rng.integers(2)]
        # Two copies that drift apart make a pattern that changes as it goes.
        self.airglow = [Drift(backdrop.texture, rng.uniform(15, 70), rng) for _ in range(2)]
        self.hour_angle = rng.uniform(-0.3, 0.3)
        shape = backdrop.steady.shape
        coarse = np.meshgrid(*(_coarse_centres(length) for length in shape[::-1]))
        azimuth, zenith_angle = backdrop.camera.to_sky(*coarse)
        self.directions = _unit_vectors(azimuth, zenith_angle)
        self.galaxy = _unit_vectors(rng.uniform(0, 2 * np.pi), np.arccos(rng.random())), rng.uniform(0, 0.12)
        self.moon = _unit_vectors(rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(75, 90)))
        self.moonlight = rng.uniform(0.2, 1.5) * (rng.random() < _MOONLIT_SHARE)
        self.cloud: Drift | None = None
        if clouds and rng.random() < _CLOUDY_SHARE:
            # Low cloud in a light wind crosses the layer's map at hundreds of metres a second.
            self.cloud = Drift(clouds[rng.integers(len(clouds))], log_uniform(rng, 40, 300), rng)
            self.cloud_patch = rng.uniform(-220, 220, 2), rng.uniform(50, 150, 2), rng.uniform(0.15, 0.6)
        self.packets: list[Packet] = []
        self.snrs: list[float] = []

    def add_packets(self, count: int) -> None:
        """Each lies within the map, clear of the others, and is not too short for the pixels there."""
        for _ in range(100 * count):
            packet = draw_packet(self.rng)
            box, place = packet.box_km(), (packet.east_km, packet.north_km)
            pixels = self.backdrop.camera.wavelength_px(*place, packet.wavelength_km, packet.direction_deg)
            others = (other.box_km() for other in self.packets)
            meets = any((np.minimum(box[2:], other[2:]) > np.maximum(box[:2], other[:2])).all() for other in others)
            if meets or np.abs(box).max() > _FURTHEST_KM or pixels < _SHORTEST_WAVE_PX:
                continue
            snr, per_amplitude = log_uniform(self.rng, *SNR_RANGE), self._snr_per_amplitude(packet, pixels)
            if snr / per_amplitude <= _LARGEST_AMPLITUDE:
                self.packets.append(replace(packet, amplitude=snr / per_amplitude))
                self.snrs.append(snr)
            if len(self.packets) == count:
                return

    def frame(self, number: int) -> np.ndarray:
        backdrop, seconds = self.backdrop, number * self.cadence_s
        glow: Any = 1 + 0.7 * sum(drift(self.layer, seconds) for drift in self.airglow)
        for packet in self.packets:
            part = self._window(packet.box_km(seconds, scale=1.7))
            east, north = backdrop.layer[:, *part]
            glow[part] += packet(east, north, seconds, self.exposure_s)
        stars, milky_way, moonlight = self._celestial(seconds)
        counts = backdrop.steady * (glow + milky_way) + stars
        if self.cloud:
            cover = self._cover(self.layer, seconds)
            texture = (self.cloud(self.layer, seconds - 15) + self.cloud(self.layer, seconds + 15)) / 2
            counts += cover * (backdrop.steady * (1 + moonlight) * (1 + texture) - counts)
        counts += backdrop.steady * moonlight
        counts += backdrop.noise(counts) * self.rng.standard_normal(counts.shape, np.float32)
        return np.clip(counts + (backdrop.dark + 0.5), 0, 65535).astype(np.uint16)

    def _snr_per_amplitude(self, packet: Packet, wavelength_px: float) -> float:
        camera, place = self.backdrop.camera, np.array([packet.east_km, packet.north_km])
        pixel = np.clip(np.rint(camera.layer_to_pixel(*place)), 0, np.subtract(camera.size_px, 1)).astype(int)
        counts = self.backdrop.steady[pixel[1], pixel[0]]
        pixels_in_square = 4 * abs(np.linalg.det(camera.pixels_per_km(*place)))
        change = 2 * np.sin(np.pi * self.cadence_s / packet.period_s)
        smear = np.sinc(self.exposure_s / packet.period_s) * np.sinc(1 / wavelength_px)
        through = 1 - self._cover(place, 0) if self.cloud else 1
        snr = counts * change * smear * through * np.sqrt(pixels_in_square / 2) / self.backdrop.noise(counts)
        return float(snr) + 1e-9

    def _cover(self, layer: np.ndarray, seconds: float) -> np.ndarray:
        assert self.cloud
        centre, radii, opacity = self.cloud_patch
        x, y = (centre + np.linalg.solve(self.cloud.axes, self.cloud.velocity) * seconds).tolist()
        reach = np.square((layer[..., 0] - x) / float(radii[0])) + np.square((layer[..., 1] - y) / float(radii[1]))
        return opacity / (1 + reach**3)

    def _celestial(self, seconds: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Stars in counts, and the Milky Way and moonlight as shares of the airglow."""
        camera = self.backdrop.camera
        pole = _unit_vectors(0, np.radians(90 - (camera.latitude or 0)))
        fixed = self.directions @ cv2.Rodrigues(pole * (self.hour_angle + _SIDEREAL_RAD_S * seconds))[0].T
        sources = camera.to_pixel(np.arctan2(fixed[..., 0], fixed[..., 1]), np.arccos(np.clip(fixed[..., 2], -1, 1)))
        milky_way = self.galaxy[1] * np.exp(-np.square(fixed @ self.galaxy[0] / 0.13))
        moonlight = self.moonlight * (0.2 + np.exp(5 * (fixed @ self.moon - 1)))
        column, row, milky_way, moonlight = (
            cv2.resize(field.astype(np.float32), camera.size_px) for field in (*sources, milky_way, moonlight)
        )
        return cv2.remap(self.backdrop.stars, column, row, cv2.INTER_LINEAR), milky_way, moonlight

    def _window(self, box_km: np.ndarray) -> tuple[slice, slice]:
        camera = self.backdrop.camera
        grid = np.meshgrid(np.linspace(box_km[0], box_km[2], 9), np.linspace(box_km[1], box_km[3], 9))
        columns, rows = (
            slice(int(np.clip(ends.min() - 3, 0, length - 2)), int(np.clip(ends.max() + 4, 2, length)))
            for ends, length in zip(camera.layer_to_pixel(*grid), camera.size_px, strict=True)
        )
        return rows, columns


def _coarse_centres(length: int) -> np.ndarray:
    count = length // _COARSE
    return (np.arange(count) + 0.5) * length / count - 0.5


def _unit_vectors(azimuth: np.ndarray | float, zenith_angle: np.ndarray | float) -> np.ndarray:
    """East, north and up."""
    sin = np.sin(zenith_angle)
    return np.stack([sin * np.sin(azimuth), sin * np.cos(azimuth), np.cos(zenith_angle)], axis=-1)
