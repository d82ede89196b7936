"""Modelled gust fronts, with their storms and with things that look like them, in any background."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_closing, find_objects, gaussian_filter1d, label
from scipy.spatial import KDTree

from skysea.fronts import weather
from skysea.fronts.scene import NOTHING_DBZ, Scene
from skysea.fronts.sweep import Sweep

_FRONT_ODDS = (0.2, 0.62, 0.18)
_SHORTEST_KM, _LONGEST_KM, _FARTHEST_KM, _APART_KM = 25, 150, 122, 14
_STRONGEST_DBZ, _LEAST_MARGIN_DB, _LONGEST_HIDDEN_KM = 25.0, 2.5, 7
_BEAM_SIGMA = np.radians(1) / 2.355
_TRIES = 25


def inject(scene: Scene) -> list[np.ndarray]:
    """Returns the fronts' lines, in km, with a point every km. A front is drawn only where it can be seen."""
    rng = scene.rng
    for _ in range(rng.choice(3, p=(0.55, 0.35, 0.1))):
        _storm_behind(scene, _arc(rng))  # Many storms have no front.
    if rng.random() < 0.25:
        weather.blockage(scene)
    placed: list[tuple[np.ndarray, float]] = []
    level = scene.level_dbz()
    for _ in range(rng.choice(len(_FRONT_ODDS), p=_FRONT_ODDS)):
        for _ in range(_TRIES):
            line, peak = _arc(rng), _STRONGEST_DBZ * rng.random() ** 2.2
            seen = _visible(scene, level, line, peak)
            is_apart = all(KDTree(other).query(line)[0].min() > _APART_KM for other, _ in placed)
            if is_apart and len(seen) >= max(_SHORTEST_KM, 0.6 * len(line)):
                placed.append((line, peak))
                break
    for line, _ in placed:
        if rng.random() < 0.8:
            _storm_behind(scene, line)
    level = scene.level_dbz()
    fronts = [(seen, peak) for line, peak in placed if len(seen := _visible(scene, level, line, peak)) >= _SHORTEST_KM]
    for line, peak in fronts:
        _draw_front(scene, line, peak)
    if rng.random() < 0.4:
        weather.spokes(scene)
    for _ in range(rng.choice(3, p=(0.6, 0.3, 0.1))):
        weather.clutter_line(scene, _arc(rng, farthest_km=70))
    return [line for line, _ in fronts]


def varied(backgrounds: list[Sweep], first: Sweep, rng: np.random.Generator) -> Scene:
    """More backgrounds from a few: stronger or weaker, nearer or farther, and with other weather mixed in."""
    scene = Scene(_zoomed(first, rng), rng)
    is_wet = np.mean(scene.dbz > 20) > 0.3
    scene.floor_dbz += np.float32(rng.uniform(-2, 7))
    scene.dbz += np.float32(rng.uniform(-42, -12) if is_wet else rng.uniform(-8, 8))
    scene.dbz[scene.dbz < scene.floor_dbz] = NOTHING_DBZ
    if rng.random() < 0.3:
        other = Scene(_zoomed(backgrounds[rng.integers(len(backgrounds))], rng), rng)
        cells = other.cells(np.column_stack([scene.east.ravel(), scene.north.ravel()]))
        dbz = np.where(scene.range_km < other.range_km[-1], other.dbz[cells].reshape(scene.dbz.shape), NOTHING_DBZ)
        scene.add(dbz - np.float32(rng.uniform(20, 38) if np.mean(dbz > 20) > 0.3 else 0), 0.1)
    if rng.random() < 0.5:
        weather.clear_air(scene)
    if rng.random() < 0.3:
        weather.rain(scene)
    return scene


def _zoomed(sweep: Sweep, rng: np.random.Generator) -> Sweep:
    return replace(sweep, gate_km=round(sweep.gate_km * np.exp(rng.uniform(-0.4, 0.3)), 3))


def _arc(rng: np.random.Generator, farthest_km: float = 100) -> np.ndarray:
    """A line that turns to its left, with lobes and clefts."""
    length = round(_SHORTEST_KM * (_LONGEST_KM / _SHORTEST_KM) ** rng.random() ** 0.8)
    turn = min(length / np.exp(rng.uniform(np.log(22), np.log(300))), 2.6)
    heading = rng.uniform(0, 2 * np.pi) + np.linspace(0, turn, length) + rng.uniform(0, 0.4) * _wobble(rng, length, 6)
    line = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
    bearing = rng.uniform(0, 2 * np.pi)
    return line - line[length // 2] + farthest_km * rng.random() ** 0.75 * np.array([np.cos(bearing), np.sin(bearing)])


def _wobble(rng: np.random.Generator, length: int, scale_km: float) -> np.ndarray:
    return gaussian_filter1d(rng.standard_normal(length), scale_km) * np.sqrt(3.5 * scale_km)


def _visible(scene: Scene, level: np.ndarray, line: np.ndarray, peak_dbz: float) -> np.ndarray:
    """The longest stretch that stands out from the background, but for short breaks."""
    is_clear = level[scene.cells(line)] + _LEAST_MARGIN_DB <= peak_dbz
    is_clear &= np.hypot(*line.T) < min(_FARTHEST_KM, scene.range_km[-1])
    stretches = find_objects(label(is_clear | binary_closing(is_clear, np.ones(_LONGEST_HIDDEN_KM)))[0])
    return max((line[stretch] for stretch in stretches if is_clear[stretch].mean() > 0.75), key=len, default=line[:0])


def _storm_behind(scene: Scene, line: np.ndarray) -> None:
    rng = scene.rng
    along = np.gradient(gaussian_filter1d(line, 10, axis=0, mode="nearest"), axis=0)
    left = along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True)
    radius, places = rng.uniform(5, 18), rng.integers(len(line), size=rng.integers(1, 3 + len(line) // 12))
    behind = radius + np.exp(rng.uniform(np.log(2), np.log(45))) + rng.uniform(0, 14, (len(places), 1))
    weather.storm(scene, line[places] + behind * left[places], radius)


def _draw_front(scene: Scene, line: np.ndarray, peak_dbz: float) -> None:
    """A Gaussian ridge in power, widened by the beam, that waxes and wanes and has gaps."""
    rng, length = scene.rng, len(line)
    strength = peak_dbz + rng.uniform(0.5, 2.5) * _wobble(rng, length, 3) + rng.uniform(0, 2) * _wobble(rng, length, 10)
    for _ in range(rng.poisson(length / 70)):
        first = rng.integers(6, length - 10)
        strength[first : first + rng.integers(2, 6)] -= rng.uniform(5, 25)
    sigma = rng.uniform(0.35, 1.2) * np.exp(0.2 * _wobble(rng, length, 5))
    sigma = np.hypot(sigma, _BEAM_SIGMA * np.hypot(*line.T))

    fine = np.linspace(0, length - 1, 4 * length)
    east, north, strength, sigma = (np.interp(fine, range(length), row) for row in (*line.T, strength, sigma))
    where = (np.abs(scene.east - (east.max() + east.min()) / 2) < np.ptp(east) / 2 + 7) & (
        np.abs(scene.north - (north.max() + north.min()) / 2) < np.ptp(north) / 2 + 7
    )
    cells = np.column_stack([scene.east[where], scene.north[where]])
    distance, nearest = KDTree(np.column_stack([east, north])).query(cells, distance_upper_bound=7)
    where[where] = is_near = np.isfinite(distance)
    distance, nearest = distance[is_near], nearest[is_near]
    # Real fronts fade more slowly on their flanks than a Gaussian does.
    falloff = 4.343 / 2 * (distance / sigma[nearest]) ** rng.uniform(1.4, 2)
    patches = rng.uniform(0, 2) * scene.sampled(scene.texture(3))[where]
    scene.add((strength[nearest] - falloff + patches).astype(np.float32), rng.uniform(1.2, 3.5), where)
