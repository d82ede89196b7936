"""Whether a frame's sky can show airglow: no twilight, no moon and no cloud."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from skysea.waves.camera import Camera
from skysea.waves.stars import StarField, star_positions

FEWEST_STARS = 20
_STAR_SIGMAS = 6.0
_LOWEST_STAR_DEG = 30.0
_TWILIGHT_DEG = -12.0
_LOWEST_MOON_DEG, _THINNEST_MOON = 10.0, 0.25
_MOST_SATURATED = 0.01
_J2000 = datetime(2000, 1, 1, 12, tzinfo=UTC)


@dataclass(frozen=True)
class Sky:
    stars: int
    clear_fraction: float
    """The share of twelve equal parts of the sky in which a star shows."""
    reason: str
    """Why the frame is of no use, if it is not."""


def screen(
    frame: np.ndarray,
    field: StarField,
    camera: Camera,
    time: datetime,
    site: tuple[float, float] | None,
    fewest_stars: int = FEWEST_STARS,
) -> Sky:
    azimuth, zenith_angle = camera.to_sky(*star_positions(field, _STAR_SIGMAS).T)
    height = (1 - np.cos(zenith_angle)) / (1 - np.sin(np.radians(_LOWEST_STAR_DEG)))
    parts = (6 * (height > 0.5) + (azimuth / (2 * np.pi) % 1 * 6).astype(int))[height < 1]
    reason = _light_reason(time, site) if site else ""
    if not reason and _saturated_share(frame, camera) > _MOST_SATURATED:
        reason = "too bright: part of the sky is saturated, as by the Moon or by twilight"
    if not reason and len(parts) < fewest_stars:
        reason = f"cloudy: {len(parts)} stars show, and a clear sky has {fewest_stars} or more"
    return Sky(len(parts), len(set(parts)) / 12, reason)


def sun_and_moon(time: datetime, site: tuple[float, float]) -> tuple[float, float, float]:
    """Their elevations in degrees, and the Moon's lit share, from the Astronomical Almanac's short formulas."""
    days = (time - _J2000).total_seconds() / 86400

    def series(*terms: tuple[float, float, float]) -> float:
        return sum(size * np.sin(np.radians(start + rate * days / 36525)) for size, start, rate in terms)

    sun = 280.460 + 0.9856474 * days + series((1.915, 357.53, 35999.05), (0.020, 355.06, 71998.1))
    moon = 218.32 + 13.176396 * days + series((6.29, 135.0, 477198.87), (-1.27, 259.3, -413335.36))
    moon += series((0.66, 235.7, 890534.22), (0.21, 269.9, 954397.74), (-0.19, 357.5, 35999.05))
    moon_latitude = series((5.13, 93.3, 483202.02), (0.28, 228.2, 960400.89), (-0.28, 318.3, 6003.15))
    x, y, z = _direction(280.4606 + 360.98564737 * days + site[1], site[0])
    tilt = np.radians(23.44)
    up = np.array([x, y * np.cos(tilt) + z * np.sin(tilt), z * np.cos(tilt) - y * np.sin(tilt)])
    bodies = _direction(sun, 0), _direction(moon, moon_latitude)
    sun_deg, moon_deg = (float(np.degrees(np.arcsin(up @ body))) for body in bodies)
    parallax = 0.95 * np.cos(np.radians(moon_deg))
    return sun_deg, float(moon_deg - parallax), float(1 - bodies[0] @ bodies[1]) / 2


def _light_reason(time: datetime, site: tuple[float, float]) -> str:
    sun, moon, lit = sun_and_moon(time, site)
    if sun > _TWILIGHT_DEG:
        return f"twilight or day: the Sun is at {sun:.0f} degrees at this time, taken as UTC"
    if moon > _LOWEST_MOON_DEG and lit > _THINNEST_MOON:
        return f"moonlit: the Moon is {moon:.0f} degrees up and {lit:.0%} lit"
    return ""


def _saturated_share(frame: np.ndarray, camera: Camera) -> float:
    rows, columns = np.ogrid[: frame.shape[0] : 4, : frame.shape[1] : 4]
    sky = frame[::4, ::4][np.hypot(columns - camera.zenith_px[0], rows - camera.zenith_px[1]) < 0.8 * camera.horizon_px]
    return float(np.mean(sky == sky.max())) if sky.max() > 0 else 0.0


def _direction(longitude_deg: float, latitude_deg: float) -> np.ndarray:
    lon, lat = np.radians([longitude_deg, latitude_deg])
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
