"""A sweep that modelled echoes are added to, in its own polar coordinates."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from skysea.fronts.sweep import Sweep

REACH_KM = 184
_FINEST_GATE_KM = 0.45
NOTHING_DBZ = -99.0


class Scene:
    def __init__(self, sweep: Sweep, rng: np.random.Generator) -> None:
        """The sweep is turned, and perhaps mirrored. Its gates are thinned to about 0.5 km."""
        step, self.rng = max(1, round(_FINEST_GATE_KM / sweep.gate_km)), rng
        azimuth_deg = (sweep.azimuth_deg * rng.choice([-1, 1]) + rng.uniform(0, 360)) % 360
        order = np.argsort(azimuth_deg)
        dbz = sweep.dbz[order, : np.searchsorted(sweep.range_km, REACH_KM) : step]
        self.sweep = replace(sweep, dbz=dbz, azimuth_deg=azimuth_deg[order], gate_km=step * sweep.gate_km)
        self.range_km = np.maximum(self.sweep.range_km, 1).astype(np.float32)
        azimuth = np.radians(self.sweep.azimuth_deg, dtype=np.float32)[:, None]
        self.east, self.north = self.range_km * np.sin(azimuth), self.range_km * np.cos(azimuth)
        self.dbz = np.nan_to_num(dbz, nan=NOTHING_DBZ)
        # The weakest echo that a radar reports grows with the square of range.
        spreading = 20 * np.log10(self.range_km / 100)
        weakest = np.nanpercentile((dbz - spreading)[::8], 2) if np.isfinite(dbz[::8]).any() else 0
        self.floor_dbz = np.maximum(spreading + np.float32(np.clip(weakest, -10, 3)), -28)

    def add(self, dbz: np.ndarray, speckle_db: float, where: np.ndarray | None = None) -> None:
        """Echo powers add. `dbz` is for every cell, or for those `where` it is true."""
        if where is None:
            where = dbz > self.floor_dbz - 3 * speckle_db
            dbz = dbz[where]
        noisy = dbz + speckle_db * self.rng.standard_normal(len(dbz), np.float32)
        old, floor = self.dbz[where], np.broadcast_to(self.floor_dbz, where.shape)[where]
        total = 10 * np.log10(10 ** (old / 10) + 10 ** (noisy / 10))
        self.dbz[where] = np.where(total >= floor, total, old)

    def sampled(self, plan: np.ndarray) -> np.ndarray:
        """A square plan that spans the scene, with its rows running north, at each cell."""
        x, y = ((axis / (2 * REACH_KM) + 0.5) * len(plan) - 0.5 for axis in (self.east, self.north))
        return cv2.remap(plan.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def level_dbz(self) -> np.ndarray:
        """What a front must stand out from: the echo, or else the floor, over a few km."""
        gates = round(5 / self.sweep.gate_km) | 1
        return cv2.blur(np.maximum(self.dbz, self.floor_dbz), (gates, round(3 / self.sweep.ray_deg) | 1))

    def cells(self, points_km: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rays and the gates that points lie in."""
        rays = np.searchsorted(self.sweep.azimuth_deg, np.degrees(np.arctan2(*points_km.T)) % 360)
        gates = np.searchsorted(self.range_km, np.hypot(*points_km.T))
        return rays % len(self.dbz), np.minimum(gates, len(self.range_km) - 1)

    @cached_property
    def plan_km(self) -> tuple[np.ndarray, np.ndarray]:
        """East and north in a plan of 1 km."""
        axis = np.arange(0.5 - REACH_KM, REACH_KM, dtype=np.float32)
        return axis[None], axis[:, None]

    def texture(self, scale_km: float, stretch: float = 1.0) -> np.ndarray:
        """A plan of random patches of about this size, and finer ones, with a spread near one."""
        side = 3 * REACH_KM if stretch > 1 else 2 * REACH_KM
        field = np.zeros((side, side), np.float32)
        for octave, weight in enumerate((1.0, 0.5, 0.27)):
            count = min(side, round(side / scale_km * 2.3**octave)) + 2
            coarse = self.rng.standard_normal((count, max(2, round(count / stretch))), np.float32)
            field += weight * cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
        if stretch > 1:
            turn = cv2.getRotationMatrix2D((side / 2, side / 2), self.rng.uniform(0, 180), 1)
            turn[:, 2] -= REACH_KM / 2
            field = cv2.warpAffine(field, turn, (2 * REACH_KM, 2 * REACH_KM))
        return field

    def finished(self) -> Sweep:
        return replace(self.sweep, dbz=np.where(self.dbz > NOTHING_DBZ + 40, self.dbz, np.float32("nan")))
