"""A map drawn as the paper draws it: colours, contours and current vectors, with north up."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from skysea.eddies.geostrophy import geostrophic_velocity
from skysea.eddies.seamap import SeaMap
from skysea.errors import InputError

_SHADES = 2047
_MAX_PIXELS = 200_000_000
_ARROW = np.array([-0.5, 0.5, 0.2 + 0.16j, 0.5, 0.2 - 0.16j])


@dataclass(frozen=True)
class Chart:
    """The scale is in degrees, so that a network sees the same picture from any grid."""

    pixels_per_degree: int = 32
    colour_scale_m: float = 0.2
    """Colours follow tanh(height / scale), so that weak eddies show and strong ones do not saturate."""
    contour_step_m: float = 0.02
    arrow_spacing_px: int = 16

    def size(self, sea: SeaMap) -> tuple[int, int]:
        width, height = np.rint(sea.grid.span * self.pixels_per_degree).astype(int).tolist()
        if width * height > _MAX_PIXELS:
            raise InputError(f"a chart of {width} x {height} pixels is over the limit of {_MAX_PIXELS:,}")
        return width, height

    def __call__(self, sea: SeaMap) -> np.ndarray:
        """RGB, from blue for lows to red for highs, with land black."""
        size, land = self.size(sea), np.isnan(sea.height_m[::-1])
        height = cv2.resize(_filled(sea.height_m[::-1].astype(np.float32)), size, interpolation=cv2.INTER_CUBIC)
        band = np.floor(height * np.float32(1 / self.contour_step_m))
        ink = np.zeros(band.shape, bool)
        ink[:-1] = band[:-1] != band[1:]
        ink[:, :-1] |= band[:, :-1] != band[:, 1:]
        ink = ink.view(np.uint8)
        cv2.polylines(ink, self._arrows(sea, ink.shape), False, 2)
        ink[cv2.resize(land.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT).view(bool)] = 3
        shades = (np.tanh(height * np.float32(1 / self.colour_scale_m)) + 1) * np.float32((_SHADES - 1) / 2)
        packed = _palette().take(shades.astype(np.int16) + ink * np.int16(_SHADES))
        return cv2.cvtColor(packed.view(np.uint8).reshape(*packed.shape, 4), cv2.COLOR_RGBA2RGB)

    def _arrows(self, sea: SeaMap, shape: tuple[int, ...]) -> np.ndarray:
        spacing = self.arrow_spacing_px
        y, x = (np.arange(spacing // 2, length, spacing) for length in shape)
        rows = sea.grid.rows - 1 - (y * sea.grid.rows) // shape[0]
        u, v = (part[rows][:, (x * sea.grid.columns) // shape[1]] for part in geostrophic_velocity(sea))
        flow = u - 1j * v
        drawn = np.abs(flow) > 1e-6
        # Length grows with the root of speed, up to the spacing at 0.3 m/s, so that slow eddies show too.
        arrows = flow[drawn] / np.abs(flow[drawn]) * np.sqrt(np.minimum(np.abs(flow[drawn]) / 0.3, 1)) * spacing
        points = (x + 1j * y[:, None])[drawn][:, None] + arrows[:, None] * _ARROW
        return np.rint(np.stack([points.real, points.imag], -1)).astype(np.int32)


def _filled(height: np.ndarray) -> np.ndarray:
    """The sea carried two cells inland, as far as cubic interpolation reaches."""
    known = np.isfinite(height)
    if known.all():
        return height
    total, weight = (
        cv2.GaussianBlur(values, (5, 5), 0.7) for values in (np.nan_to_num(height), known.astype(np.float32))
    )
    return np.where(known, height, total / np.maximum(weight, 1e-12))


@cache
def _palette() -> np.ndarray:
    """Packed RGBA for each shade: plain, under a contour, under an arrow, and on land.

    Red less blue is linear in the shade, and lines darken all channels alike, so they hide nothing.
    """
    shade = np.linspace(-1, 1, _SHADES)
    # Red and blue round at different shades, which doubles the steps in their difference.
    colours = np.column_stack([164.75 + 90 * shade, 165 - 90 * np.abs(shade), 164.75 - 90 * shade])
    table = np.rint(np.vstack([colours, colours - 35, colours - 75, 0 * colours]))
    return np.pad(table, ((0, 0), (0, 1))).astype(np.uint8).view(np.uint32).ravel()
