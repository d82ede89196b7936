"""The Sun as seen from the Earth (Meeus, Astronomical Algorithms, chapters 25 and 29), to within 0.05°."""

from dataclasses import dataclass
from datetime import UTC, datetime
from math import asin, atan, atan2, cos, degrees, radians, sin, tan

SOLAR_RADIUS_MM = 695.7
AU_IN_SOLAR_RADII = 215.032
_J2000 = datetime(2000, 1, 1, 12, tzinfo=UTC)
_INCLINATION = radians(7.25)


@dataclass(frozen=True)
class Ephemeris:
    p_deg: float
    """Solar north, counter-clockwise from celestial north."""
    b0_deg: float
    l0_deg: float
    """The Carrington longitude of the central meridian."""
    distance_radii: float


def ephemeris(time: datetime) -> Ephemeris:
    days = (time - _J2000).total_seconds() / 86400 + 69 / 86400  # Terrestrial Time is 69 s ahead.
    anomaly = radians(357.52911 + 0.98560028 * days)
    centre = 1.914602 * sin(anomaly) + 0.019993 * sin(2 * anomaly)
    longitude = radians(280.46646 + 0.98564736 * days + centre - 0.00569)
    distance_au = 1.00014 - 0.01671 * cos(anomaly) - 0.00014 * cos(2 * anomaly)

    obliquity = radians(23.439291 - 3.563e-7 * days)
    from_node = longitude - radians(73.6667 + 1.3958333 * (days + 54787) / 36525)
    p = atan(-cos(longitude) * tan(obliquity)) + atan(-cos(from_node) * tan(_INCLINATION))
    b0 = asin(sin(from_node) * sin(_INCLINATION))
    along_equator = atan2(-sin(from_node) * cos(_INCLINATION), -cos(from_node))
    l0 = degrees(along_equator) - (days + 53325) * 360 / 25.38
    return Ephemeris(degrees(p), degrees(b0), l0 % 360, distance_au * AU_IN_SOLAR_RADII)
