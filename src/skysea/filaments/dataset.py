"""The `preprocess` stage for filaments: frames and masks on the models' grid."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat
from tqdm import tqdm

from skysea.errors import InputError
from skysea.filaments.preprocess import Preprocessing
from skysea.files import write_csv
from skysea.vision.images import read_image, read_picture, write_picture
from skysea.vision.samples import Sample, read_index


def prepare(
    raw: Path,
    out: Path,
    /,
    size: Annotated[int, Field(ge=64, le=4096, multiple_of=32)],
    disagreement_px: PositiveFloat,
    tv_weight: NonNegativeFloat,
    clip: PositiveFloat,
) -> list[Sample]:
    """Also writes `disks.csv`, which flags the circles that a person should check."""
    preprocessing = Preprocessing(size, disagreement_px, tv_weight, clip)
    samples, disks, faults = [], [], []
    for sample in tqdm(read_index(raw), "preprocess", leave=False, disable=None):
        try:
            frame = preprocessing(read_image(raw / sample.image).pixels)
        except InputError as error:
            faults.append(f"{sample.name}: {error}")
            continue
        mask = frame.window.cut(read_picture(raw / sample.label) > 0, 0) >= 0.5
        samples.append(replace(sample, image=f"images/{sample.name}.png", label=f"masks/{sample.name}.png"))
        write_picture(out / samples[-1].image, frame.pixels)
        write_picture(out / samples[-1].label, mask * np.uint8(255))
        numbers = vars(frame.disk) | {"disagreement_px": frame.disagreement_px}
        disks.append(
            {"name": sample.name} | {k: round(v, 2) for k, v in numbers.items()} | {"check": frame.needs_check}
        )
    if faults:
        raise InputError("\n  ".join(["some images cannot be used:", *faults]))
    write_csv(out / "disks.csv", list(disks[0]), disks)
    if flagged := [str(disk["name"]) for disk in disks if disk["check"]]:
        print(f"The two circles differ by over {disagreement_px:g} px; check: {', '.join(flagged)}")
    return samples
