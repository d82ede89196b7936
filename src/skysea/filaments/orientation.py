"""Which way up an image shows the Sun: from options first, then its header, then a stated assumption."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import numpy as np

from skysea.errors import InputError
from skysea.filaments.ephemeris import AU_IN_SOLAR_RADII, ephemeris
from skysea.filaments.sphere import RowOrder, View
from skysea.vision.images import finite

Header = Mapping[str, Any]
_P_KEYS = ("SOLAR_P", "SOLAR_P0", "P_ANGLE", "SOLAR-P")
_B0_KEYS = ("HGLT_OBS", "CRLT_OBS", "SOLAR_B0", "SOLAR_B", "SOLAR-B0", "OBS_B0", "B0")


@dataclass(frozen=True)
class Orientation:
    """What the observer knows about the images. None leaves a value to the header."""

    p_angle_deg: float | Literal["ephemeris"] | None = None
    """Solar north, counter-clockwise from up; "ephemeris" if celestial north is up."""
    b0_deg: float | None = None
    mirrored: bool | None = None
    row_order: RowOrder | None = None

    def __post_init__(self) -> None:
        if self.b0_deg is not None and not -90 <= self.b0_deg <= 90:
            raise InputError(f"B0 must lie between -90 and 90 degrees, not {self.b0_deg}")
        if self.p_angle_deg not in (None, "ephemeris") and finite(self.p_angle_deg) is None:
            raise InputError(f"the P angle must be a number of degrees or 'ephemeris', not {self.p_angle_deg!r}")
        if self.row_order not in (None, "top-down", "bottom-up"):
            raise InputError(f"the row order must be top-down or bottom-up, not {self.row_order!r}")

    def view(self, header: Header, time: datetime | None) -> tuple[View, bool, list[str]]:
        """The view, whether it is complete enough to give positions, and what was assumed or is missing."""
        sun = ephemeris(time) if time else None
        axes = _sky_axes(header)
        notes = []

        mirrored = self.mirrored
        if mirrored is None:
            mirrored = axes is not None and bool(np.linalg.det(axes) < 0)
            if axes is None:
                notes.append("assumed not mirrored (--mirrored)")

        sign = -1 if mirrored else 1
        if self.p_angle_deg == "ephemeris":
            p_angle = sun and sign * sun.p_deg
        elif self.p_angle_deg is not None:
            p_angle = float(self.p_angle_deg)
        elif axes is not None:
            p_angle = math.degrees(math.atan2(-axes[1, 0], axes[1, 1])) + 0.0
            if _is_celestial(header):
                p_angle = sun and p_angle + sign * sun.p_deg
        elif (p_angle := _number(header, *_P_KEYS)) is not None:
            notes.append("took the header's P angle as solar north's angle counter-clockwise from up (--p-angle)")
        else:
            p_angle = 0.0
            notes.append("assumed solar north is up (--p-angle)")

        stated = axes is None and str(header.get("ROWORDER", "")).upper().strip() == "TOP-DOWN"
        row_order: RowOrder = self.row_order or ("top-down" if stated or not header else "bottom-up")
        if header and axes is None and not self.row_order and "ROWORDER" not in header:
            notes.append("assumed the first FITS row is the bottom (--row-order)")

        b0 = self.b0_deg if self.b0_deg is not None else _number(header, *_B0_KEYS)
        if b0 is None and sun:
            b0 = sun.b0_deg
        if b0 is None:
            notes.append("no B0 angle, so no positions: give --time or --b0")
        if p_angle is None:
            notes.append("the P angle needs a time, so no positions: give --time or --p-angle")
        distance = sun.distance_radii if sun else AU_IN_SOLAR_RADII
        return View(p_angle or 0.0, b0 or 0.0, mirrored, row_order, distance), None not in (b0, p_angle), notes


def _sky_axes(header: Header) -> np.ndarray | None:
    """The header's matrix from (column, row) steps to (west, north), if it fixes one."""
    crota = _number(header, "CROTA2", "CROTA1", "CROTA")
    # Some archives write 0 for an unknown scale.
    scale = np.array([_number(header, f"CDELT{axis}") or 1.0 for axis in (1, 2)])
    if (axes := _matrix(header, "CD", np.zeros((2, 2)))) is not None:
        pass
    elif (axes := _matrix(header, "PC", np.eye(2))) is not None:
        axes *= scale[:, None]
    elif crota is not None or str(header.get("CTYPE1", "")).upper().startswith(("HPLN", "RA-")) or scale.min() < 0:
        cos, sin = math.cos(math.radians(crota or 0)), math.sin(math.radians(crota or 0))
        axes = np.array([[cos, -sin], [sin, cos]]) * scale
    else:
        return None
    return axes * [[-1], [1]] if _is_celestial(header) else axes


def _is_celestial(header: Header) -> bool:
    return str(header.get("CTYPE1", "")).upper().startswith("RA-")


def _matrix(header: Header, prefix: str, default: np.ndarray) -> np.ndarray | None:
    values = np.array([[_number(header, f"{prefix}{i}_{j}") for j in (1, 2)] for i in (1, 2)], float)
    matrix = np.where(np.isnan(values), default, values)
    return None if np.isnan(values).all() or np.linalg.det(matrix) == 0 else matrix


def _number(header: Header, *keys: str) -> float | None:
    return next((value for key in keys if (value := finite(header.get(key))) is not None), None)
