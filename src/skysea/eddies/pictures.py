"""Eddies and their tracks as pictures."""

from pathlib import Path

import cv2
import numpy as np

from skysea.eddies.eddies import Eddies
from skysea.eddies.seamap import Grid, SeaMap
from skysea.eddies.tracks import Track

_COLOURS = {False: (20, 70, 190), True: (200, 30, 30)}  # RGB, by whether an eddy is anticyclonic.
_LAND = np.array([170, 165, 150], np.uint8)
_SUBPIXEL_BITS = 4
_SHOWN_FROM_DAYS = 28


class _Canvas:
    def __init__(self, grid: Grid, small: np.ndarray, land: np.ndarray) -> None:
        """`small` has a colour for each cell, with rows as the grid has them."""
        self.grid = grid
        self.scale = np.clip(2 * max(grid.rows, grid.columns), 1400, 2880) / grid.span.max()
        size = np.rint(grid.span * self.scale).astype(int).tolist()
        self.pixels = cv2.resize(np.where(land[..., None], _LAND, small)[::-1], size, interpolation=cv2.INTER_LINEAR)

    def draw(self, lines: list[np.ndarray], closed: bool, anticyclonic: bool) -> None:
        points = [(self.grid.to_chart(line) * self.scale - 0.5) * 2**_SUBPIXEL_BITS for line in lines]
        if self.grid.is_periodic:
            turn = 360 * self.scale * 2**_SUBPIXEL_BITS
            over = [line for line in points if not 0 <= line[:, 0].min() <= line[:, 0].max() <= turn]
            points += [np.add(line, (shift, 0)) for line in over for shift in (-turn, turn)]
        whole = [line.astype(np.int32) for line in points]
        cv2.polylines(self.pixels, whole, closed, _COLOURS[anticyclonic], 1, cv2.LINE_AA, _SUBPIXEL_BITS)


def overlay(sea: SeaMap, eddies: Eddies) -> np.ndarray:
    """BGR: highs red and lows blue, pale for the map and strong for the outlines."""
    land = np.isnan(sea.height_m)
    level = np.tanh(np.nan_to_num(sea.height_m / (3 * sea.height_m[~land].std())).astype(np.float32))
    high, low = np.maximum(level, 0), np.maximum(-level, 0)
    shades = np.stack([255 - 170 * low, 255 - 150 * high - 100 * low, 255 - 190 * high], axis=-1).astype(np.uint8)
    canvas = _Canvas(sea.grid, shades, land)
    for anticyclonic in (False, True):
        canvas.draw(
            [eddies.outlines[i] for i in np.flatnonzero(eddies.anticyclonic == anticyclonic)], True, anticyclonic
        )
    return cv2.cvtColor(canvas.pixels, cv2.COLOR_RGB2BGR)


class TrackMap(_Canvas):
    """Tracks are drawn as they end, so none has to be kept."""

    def __init__(self, grid: Grid, land: np.ndarray, span_days: float) -> None:
        super().__init__(grid, np.full(3, 255, np.uint8), land)
        self.least_days, self.count = max(1, min(_SHOWN_FROM_DAYS, int(span_days / 4))), 0

    def add(self, track: Track) -> None:
        if track.lifetime_days >= self.least_days:
            path = np.array(track.path)
            path[:, 0] = np.unwrap(path[:, 0], period=360)
            self.draw([path], False, track.anticyclonic)
            end = np.rint(self.grid.to_chart(np.array(track.path[-1])) * self.scale).astype(int).tolist()
            cv2.circle(self.pixels, end, 2, _COLOURS[track.anticyclonic], -1, cv2.LINE_AA)
            self.count += 1

    def save(self, path: Path) -> None:
        from matplotlib.figure import Figure

        height, width = self.pixels.shape[:2]
        figure = Figure(figsize=(width / 100 + 1, height / 100 + 1), layout="constrained")
        axes = figure.subplots()
        (west, north), (across, down) = self.grid.corner, self.grid.span
        axes.imshow(self.pixels, extent=(west, west + across, north - down, north))
        title = (
            f"{self.count:,} tracks of {self.least_days} days or more: anticyclones red, cyclones blue; dots mark ends"
        )
        axes.set(title=title, xlabel="degrees east", ylabel="degrees north")
        figure.savefig(path, dpi=100, pil_kwargs={"compress_level": 1})
