"""Labelled pairs of frames, in MANGO's format, from any backdrops."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt
from tqdm import tqdm

from skysea.vision.boxed import write_corners
from skysea.vision.samples import Sample, split_in_turn
from skysea.waves.backdrops import Backdrop, fractal, made_up_backdrop
from skysea.waves.camera_file import write_camera
from skysea.waves.frames import write_mango
from skysea.waves.sequence import Sequence

_PACKET_ODDS = (0.2, 0.4, 0.28, 0.12)
_START_S = 1_700_000_000


def write_dataset(
    out: Path, /, nights: PositiveInt, pairs_per_night: PositiveInt, size_px: Annotated[int, Field(ge=256)]
) -> list[Sample]:
    samples = []
    for number in tqdm(range(nights), "simulate", leave=False, disable=None):
        rng = np.random.default_rng([4, number])
        clouds = [0.1 * fractal(rng, 2.0, stretch) for stretch in (1, 4)]
        night = f"night{number}", split_in_turn(number)
        samples += write_pairs(out, *night, made_up_backdrop(size_px, rng), clouds, pairs_per_night, rng)
    return samples


def write_pairs(
    out: Path,
    night: str,
    split: str,
    backdrop: Backdrop,
    clouds: list[np.ndarray],
    count: int,
    rng: np.random.Generator,
) -> list[Sample]:
    """Each pair is a folder with its two frames and its camera. Its boxes are in km."""
    samples = []
    for number in range(count):
        sequence, name = Sequence(backdrop, clouds, rng), f"{night}_{number}"
        # Pasting needs wave-free images, so each night's first is one.
        sequence.add_packets(int(rng.choice(len(_PACKET_ODDS), p=_PACKET_ODDS)) if number else 0)
        samples.append(Sample(name, night, split, f"pairs/{name}", f"boxes/{name}.csv"))
        for index in (0, 1):
            header = {"start_time": _START_S + index * sequence.cadence_s, "exposure_time": sequence.exposure_s}
            write_mango(out / samples[-1].image / f"{index}.hdf5", sequence.frame(index), **header)
        write_camera(out / samples[-1].image / "camera.yaml", backdrop.camera)
        boxes = [packet.box_km(sequence.cadence_s / 2) for packet in sequence.packets]
        write_corners(out / samples[-1].label, np.column_stack([np.reshape(boxes, (-1, 4)), sequence.snrs]))
    return samples
