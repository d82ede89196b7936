"""Modelled fronts injected into real scans, and two real test sets that nothing trains on."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import PositiveInt
from tqdm import tqdm

from skysea.files import read_csv, write_json
from skysea.fronts import kabx
from skysea.fronts.injection import varied
from skysea.fronts.outlines import write_outlines
from skysea.fronts.reading import read_sweep
from skysea.fronts.scene import Scene
from skysea.fronts.simulate import write_scans
from skysea.fronts.sweep import Sweep
from skysea.vision.downloads import public_file
from skysea.vision.samples import SPLITS, Sample

_VARIED_SHARES = {"train": 0.8, "val": 0.5, "test": 0.0}
_FRONT_FREE = "the real scans of the five test radars as they are, which show no clear front (model-labelled)"


def inject_dataset(
    out: Path, /, url: str, place: str, manifest: str, train: PositiveInt, val: PositiveInt, test: PositiveInt
) -> list[Sample]:
    """`train`, `val` and `test` are numbers of scans. A split sees its own radars only."""
    rows = read_csv(Path(manifest))
    files = {
        row["file"]: public_file(f"{place}/{row['file']}", f"{url}/{row['upstream']}", row["sha256"]) for row in rows
    }
    samples = []
    for split, count in zip(SPLITS, (train, val, test), strict=True):
        sweeps = {row["group"]: read_sweep(files[row["file"]]) for row in rows if row["split"] == split}
        for number, (radar, sweep) in enumerate(tqdm(sweeps.items(), split, leave=False, disable=None)):
            background = partial(_background, list(sweeps.values()), sweep, _VARIED_SHARES[split])
            samples += write_scans(out, radar, split, background, len(range(number, count, len(sweeps))))

    for row in (row for row in rows if row["split"] == "test"):
        samples.append(Sample(row["group"], row["group"], "front_free", f"scans/{row['group']}", "outlines/none.json"))
        shutil.copyfile(files[row["file"]], out / samples[-1].image)
    write_outlines(out / "outlines/none.json", [])

    event = [files[row["file"]] for row in rows if row["split"] == kabx.SPLIT]
    frames, about = kabx.write_event(out, list(zip(event[::2], event[1::2], strict=True)))
    write_json(out / "source.json", {"test_sets": {kabx.SPLIT: about, "front_free": {"measured_on": _FRONT_FREE}}})
    return samples + frames


def _background(sweeps: list[Sweep], sweep: Sweep, varied_share: float, rng: np.random.Generator) -> Scene:
    return varied(sweeps, sweep, rng) if varied_share and rng.random() < varied_share else Scene(sweep, rng)
