"""Modelled echoes that are not fronts: clear air, rain, storms, interference and clutter."""

import cv2
import numpy as np

from skysea.fronts.scene import NOTHING_DBZ, REACH_KM, Scene


def clear_air(scene: Scene) -> None:
    """Insects in the boundary layer, which the beam leaves at some range, often gathered into faint rolls."""
    rng = scene.rng
    reach = rng.uniform(35, 140) * np.exp(0.2 * scene.texture(90))
    plan = rng.uniform(-16, 18) - 18 * (np.hypot(*scene.plan_km) / reach) ** rng.uniform(2, 5)
    plan += rng.uniform(1, 3.5) * scene.texture(rng.uniform(15, 60))
    plan += rng.uniform(0, 1.5) * scene.texture(rng.uniform(3, 6), rng.uniform(1.5, 6))
    scene.add(scene.sampled(plan), rng.uniform(1.5, 5))


def rain(scene: Scene) -> None:
    """Showers, or bands of light rain or snow."""
    rng = scene.rng
    plan = scene.texture(rng.uniform(9, 35), rng.uniform(1, 4)) + rng.uniform(0.3, 1) * scene.texture(110)
    above = plan - rng.uniform(0.5, 1.9)
    dbz = np.where(above > 0, rng.uniform(12, 40) * np.tanh(above * rng.uniform(0.5, 1.5)), 45 * above)
    scene.add(scene.sampled(dbz + rng.uniform(-4, 4)), rng.uniform(1, 2))


def storm(scene: Scene, cores_km: np.ndarray, radius_km: float) -> None:
    """Convective cells, each with a skirt of weaker rain."""
    rng, (east, north) = scene.rng, scene.plan_km
    east, north = east + 0.3 * radius_km * scene.texture(14), north + 0.3 * radius_km * scene.texture(14)
    plan, top = np.full(east.shape, NOTHING_DBZ, np.float32), rng.uniform(30, 60)
    for x, y in cores_km.tolist():
        reach = np.hypot(east - x, north - y) / np.float32(radius_km * rng.uniform(0.6, 1.2))
        peak = top - rng.uniform(0, 14)
        plan = np.maximum(plan, peak * (1 - np.minimum(reach, 3) ** 1.4) - 15 * np.maximum(reach - 0.8, 0))
    scene.add(scene.sampled(plan + 2.5 * scene.texture(6)), 1.3)


def spokes(scene: Scene) -> None:
    """Interference has the same power at every range, so its reflectivity grows as the floor does."""
    rng = scene.rng
    for _ in range(rng.integers(1, 5)):
        where = np.zeros(scene.dbz.shape, bool)
        first, near_km = rng.integers(len(where)), rng.choice([0, rng.uniform(0, 80)])
        rays = where[first : first + rng.choice([1, 1, 2, 2, 3, 5])]
        rays[:] = (rng.random(rays.shape) < rng.uniform(0.35, 1.5)) & (scene.range_km > near_km)
        dbz = np.broadcast_to(scene.floor_dbz + np.float32(rng.uniform(1, 22)), where.shape)
        scene.add(dbz[where], rng.uniform(0.5, 3), where)


def clutter_line(scene: Scene, line_km: np.ndarray) -> None:
    """A ridge, a road or a coast: jagged, and very uneven from gate to gate."""
    rng = scene.rng
    wander = np.cumsum(rng.normal(0, rng.uniform(0, 0.5), line_km.shape), axis=0)
    plan = np.zeros((2 * REACH_KM, 2 * REACH_KM), np.uint8)
    cv2.polylines(plan, [np.rint(line_km + wander + REACH_KM).astype(np.int32)], False, 1, int(rng.integers(1, 4)))
    patchy = scene.sampled(plan * (scene.texture(4) > rng.uniform(-1.2, 0))) > 0.5
    where = patchy & (rng.random(patchy.shape, np.float32) < rng.uniform(0.35, 0.9))
    scene.add(np.full(where.sum(), rng.uniform(5, 35), np.float32), rng.uniform(6, 10), where)


def blockage(scene: Scene) -> None:
    """Hills and masts shade a few sectors, which leaves bright strips between them."""
    rng = scene.rng
    first = rng.integers(len(scene.dbz))
    for _ in range(rng.integers(1, 4)):
        last = first + round(rng.uniform(1, 9) / scene.sweep.ray_deg)
        shaded = scene.dbz[first:last, np.searchsorted(scene.range_km, rng.uniform(0, 40)) :]
        shaded -= rng.uniform(4, 30)
        shaded[shaded < scene.floor_dbz[len(scene.range_km) - shaded.shape[1] :]] = NOTHING_DBZ
        first = last + round(rng.uniform(1, 6) / scene.sweep.ray_deg)
