"""Modelled waves injected into sequences that are built on MANGO's real frames."""

from pathlib import Path

import numpy as np
from pydantic import PositiveInt
from tqdm import tqdm

from skysea.files import read_csv
from skysea.vision.downloads import public_file
from skysea.vision.samples import SPLITS, Sample
from skysea.waves.backdrops import Backdrop, real_backdrop, real_texture
from skysea.waves.camera import Camera
from skysea.waves.camera_file import read_camera
from skysea.waves.frames import read_header, read_pixels
from skysea.waves.simulate import write_pairs

_LAYER_KM = 97.0  # Red-line frames lend their look too, but the injected waves lie in the mesosphere.


def inject_dataset(
    out: Path, /, url: str, place: str, manifest: str, train: PositiveInt, val: PositiveInt, test: PositiveInt
) -> list[Sample]:
    """`train`, `val` and `test` are numbers of pairs. A split sees the skies and the clouds of its own sites only."""
    samples = []
    for split, count in zip(SPLITS, (train, val, test), strict=True):
        backdrops, clouds = real_skies(url, place, manifest, split)
        for number, (night, backdrop) in enumerate(tqdm(backdrops.items(), split, leave=False, disable=None)):
            share = len(range(number, count, len(backdrops)))
            samples += write_pairs(
                out, night, split, backdrop, clouds, share, np.random.default_rng(list(night.encode()))
            )
    return samples


def real_skies(url: str, place: str, manifest: str, split: str) -> tuple[dict[str, Backdrop], list[np.ndarray]]:
    """A split's clear nights by name, and its cloud textures."""
    rows = {row["file"]: row for row in read_csv(Path(manifest))}

    def fetch(name: str) -> Path:
        return public_file(f"{place}/{name}", f"{url}/{rows[name]['upstream']}", rows[name]["sha256"])

    def frame(name: str) -> tuple[np.ndarray, Camera]:
        header = read_header(path := fetch(name))
        camera = read_camera(fetch(f"calibration/{header.station}-{header.channel}.ini"))
        site = dict(zip(("latitude", "longitude"), header.site or (), strict=True))
        return read_pixels(path), camera.model_copy(update=site | {"layer_km": _LAYER_KM})

    clear, cloudy = (
        [name for name, row in rows.items() if (row["split"], row["use"]) == (split, use)] for use in ("sky", "cloud")
    )
    nights = {name.removeprefix("mango-").rpartition("-")[0]: real_backdrop(*frame(name)) for name in clear}
    return nights, [real_texture(*frame(name)) for name in cloudy]
