"""Labelled sweeps, in the CMA standard format, from any backgrounds."""

import gzip
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from pydantic import PositiveInt
from tqdm import tqdm

from skysea.fronts import cinrad, weather
from skysea.fronts.grid import GREYS_PER_DB, ZERO_DBZ_GREY, as_grey
from skysea.fronts.injection import inject
from skysea.fronts.outlines import outline_of, write_outlines
from skysea.fronts.scene import REACH_KM, Scene
from skysea.fronts.sweep import Sweep
from skysea.vision.samples import Sample, split_in_turn


def write_dataset(out: Path, /, radars: PositiveInt, scans_per_radar: PositiveInt) -> list[Sample]:
    samples = []
    for number in tqdm(range(radars), "simulate", leave=False, disable=None):
        samples += write_scans(out, f"radar{number}", split_in_turn(number), made_up_scene, scans_per_radar)
    return samples


def made_up_scene(rng: np.random.Generator) -> Scene:
    """Clear air, and at times rain, as a CINRAD SA radar samples them."""
    empty = np.full((360, REACH_KM), np.nan, np.float32)
    scene = Scene(Sweep(empty, np.arange(360.0), 0.5, 1.0, 0.5, datetime(2024, 7, 1, 8, tzinfo=UTC)), rng)
    scene.floor_dbz += np.float32(rng.uniform(-6, 2))
    weather.clear_air(scene)
    if rng.random() < 0.3:
        weather.rain(scene)
    return scene


def write_scans(
    out: Path, radar: str, split: str, background: Callable[[np.random.Generator], Scene], count: int
) -> list[Sample]:
    """Outlines are in km east and north."""
    samples = []
    for number in range(count):
        scene, name = background(np.random.default_rng([number, *radar.encode()])), f"{radar}_{number}"
        samples.append(Sample(name, radar, split, f"scans/{name}.bin.gz", f"outlines/{name}.json"))
        write_outlines(out / samples[-1].label, list(map(outline_of, inject(scene))))
        write_sweep(out / samples[-1].image, scene.finished())
    return samples


def write_sweep(path: Path, sweep: Sweep) -> None:
    """A volume of one cut, gzipped."""
    codes, seconds = as_grey(sweep.dbz), round(sweep.time.timestamp()) if sweep.time else 0
    codes[codes < cinrad.FIRST_ECHO_CODE] = 0
    gate_m, start_m = round(1000 * sweep.gate_km), round(1000 * (sweep.first_gate_km - sweep.gate_km / 2))
    parts = [
        cinrad.VOLUME.pack(cinrad.STANDARD_MAGIC, 2, 0, 1, sweep.station.encode(), *(sweep.site or (0, 0)), 0, 1),
        cinrad.CUT.pack(0, sweep.elevation_deg, gate_m, start_m),
    ]
    moment = cinrad.MOMENT.pack(cinrad.DBZ, GREYS_PER_DB, ZERO_DBZ_GREY, 1, codes.shape[1])
    for state, azimuth, ray in zip([3, *[1] * (len(codes) - 2), 4], sweep.azimuth_deg, codes, strict=True):
        parts += [cinrad.RADIAL.pack(state, 1, azimuth, seconds, 0, 1, 0), moment, ray.tobytes()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(b"".join(parts), 1, mtime=0))
