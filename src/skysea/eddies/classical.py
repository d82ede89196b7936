"""The closed-contour detector: the default of `detect`, and the classical row of the tables."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from skysea.eddies.contours import Limits, closed_contours
from skysea.eddies.conversion import boxes_of
from skysea.eddies.eddies import Eddies
from skysea.eddies.evaluator import EddyEvaluator
from skysea.eddies.geostrophy import geostrophic_velocity
from skysea.eddies.scene import Prediction, Scene, read_scene
from skysea.eddies.seamap import KM_PER_DEGREE, SeaMap
from skysea.errors import InputError
from skysea.vision.samples import read_index
from skysea.vision.tuning import one_at_a_time

_WRAP_DEG = 45
_CHOICES = {
    "min_radius_km": (15.0, 25.0, 30.0, 35.0, 40.0, 45.0, 50.0),
    "max_shape_error": (0.55, 0.7, 1.0, 2.0),
    "min_amplitude_m": (0.0005, 0.001, 0.002, 0.004, 0.008, 0.016),
    "step_m": (0.0005, 0.001, 0.002),
}
_TUNING_MAPS = 8


@dataclass(frozen=True)
class ClosedContours:
    step_m: PositiveFloat = 0.002
    min_amplitude_m: PositiveFloat = 0.004
    min_radius_km: NonNegativeFloat = 25.0
    max_radius_km: PositiveFloat = 500.0
    max_shape_error: PositiveFloat = 0.55

    parameter_count = 5

    def __post_init__(self) -> None:
        if not 0 <= self.min_radius_km < self.max_radius_km <= 1000:
            raise InputError(
                f"radii must rise from 0 to at most 1000 km, not {self.min_radius_km} to {self.max_radius_km}"
            )
        for name in ("step_m", "min_amplitude_m", "max_shape_error"):
            if not 1e-4 <= getattr(self, name) < 100:
                raise InputError(f"{name} must lie between 0.0001 and 100, not {getattr(self, name)}")

    def find(self, sea: SeaMap) -> Eddies:
        wide, extra = sea.widened(_WRAP_DEG)
        grid = wide.grid
        height = np.pad(wide.height_m, 1, constant_values=np.nan)
        u, v = geostrophic_velocity(sea)
        speed = np.pad(np.pad(np.sqrt(u * u + v * v), ((0, 0), (extra, extra)), "wrap"), 1)
        widths_km = np.pad(np.cos(np.radians(grid.lat)), 1, "edge") * grid.lon_step * KM_PER_DEGREE
        areas = np.pi * self.min_radius_km**2, np.pi * self.max_radius_km**2
        limits = Limits(float(self.step_m), float(self.min_amplitude_m), *areas, float(self.max_shape_error))
        lows, highs = (
            closed_contours(values, speed, widths_km, grid.lat_step * KM_PER_DEGREE, extra + 1, limits)
            for values in (-height, height)
        )
        row, column, area, amplitude, fastest, error, cut, sizes = np.vstack([lows[0], highs[0]]).T
        steps = np.array([grid.lon_step, grid.lat_step])
        origin = np.array([grid.west, grid.south]) - steps
        lon, lat = (origin + steps * np.column_stack([column, row])).T
        outlines = np.split(origin + steps * np.vstack([lows[1], highs[1]]), np.cumsum(sizes).astype(int))[:-1]
        anticyclonic = np.arange(len(lon)) >= len(lows[0])
        roundness = np.clip(1 - error, 0, 1)
        radius = np.sqrt(area / np.pi)
        return Eddies(
            anticyclonic, lon, lat, radius, amplitude, fastest, roundness, cut > 0, outlines, lows[2] + highs[2]
        )

    def __call__(self, scene: Scene) -> Prediction:
        boxes = boxes_of(self.find(scene.sea), scene.sea.grid, scene.pixels_per_degree)
        return Prediction(np.column_stack([boxes, np.ones(len(boxes))]), threshold=0.5)

    def tune(self, data: Path) -> tuple[dict[str, Any], float]:
        """The best settings on the training split, and their validation F1."""

        def f1(detector: ClosedContours, scenes: list[tuple[Scene, np.ndarray]]) -> float:
            outcomes = [EddyEvaluator().outcomes(scene, detector(scene), truth) for scene, truth in scenes]
            return (
                2 * sum(hits.sum() for _, hits, _ in outcomes) / max(1, sum(len(hits) + n for _, hits, n in outcomes))
            )

        samples = read_index(data, "train")
        chosen = np.random.default_rng(0).permutation(len(samples))[:_TUNING_MAPS]
        train = [read_scene(data, samples[index]) for index in chosen]
        best = one_at_a_time(self, _CHOICES, lambda option: f1(option, train))
        return asdict(best), float(f1(best, [read_scene(data, sample) for sample in read_index(data, "val")]))
