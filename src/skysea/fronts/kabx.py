"""The real event at KABX on 8 July 2021: the NFGDA project's grids, drawn labels and own detections."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.ndimage import distance_transform_edt
from skimage.morphology import skeletonize

from skysea.fronts.grid import Grid, as_grey
from skysea.fronts.outlines import write_outlines
from skysea.vision.images import read_picture, write_picture
from skysea.vision.samples import Sample

SPLIT = "kabx"
GRID = Grid(401, 0.5)
_NEAR_KM = 2.0
_MEASURED_ON = "one real event with people's labels (KABX, 8 July 2021, frames 10 to 23), which nothing trains on"


@dataclass(frozen=True)
class Labels:
    drawn: np.ndarray
    band: np.ndarray
    """Where a detection counts as right."""

    def count(self, detected: np.ndarray) -> dict[str, int]:
        """The one scoring of any detector's pixels."""
        line, labelled = skeletonize(detected), skeletonize(self.drawn)
        is_near = distance_transform_edt(~line) * GRID.pixel_km <= _NEAR_KM if line.any() else line
        counts = {"scans_hit": (line & self.band).any(), "line": line, "line_in_band": line & self.band}
        counts |= {"labelled": labelled, "labelled_found": labelled & is_near}
        return {name: int(np.sum(value)) for name, value in counts.items()}


def drawn(lines_km: list[np.ndarray]) -> np.ndarray:
    pixels = np.zeros((GRID.size, GRID.size), np.uint8)
    cv2.polylines(
        pixels, [np.rint(16 * (GRID.to_pixels(line) - 0.5)).astype(np.int32) for line in lines_km], False, 1, shift=4
    )
    return pixels > 0


def write_event(out: Path, frames: list[tuple[Path, Path]]) -> tuple[list[Sample], dict[str, Any]]:
    """From each frame's file of predictions and of labels: the samples, and what tables say of them."""
    samples, peer = [], Counter[str]()
    for predictions, picked in frames:
        grids, name = loadmat(predictions) | loadmat(picked), f"kabx_{predictions.stem}"
        dbz, found, mask, band = (grids[key][::-1] for key in ("REF", "nfout", "handpick", "evalbox"))
        samples.append(Sample(name, "KABX", SPLIT, f"kabx/{name}.png", f"kabx/{name}.json"))
        write_picture(out / samples[-1].image, as_grey(dbz))
        write_picture(labels_file(out, samples[-1]), (mask > 0) + np.uint8(2) * (band > 0))
        contours = cv2.findContours(np.ascontiguousarray(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        write_outlines(out / samples[-1].label, [GRID.to_km(contour[:, 0] + 0.5) for contour in contours])
        peer.update(Labels(mask > 0, band > 0).count(found > 0))
    return samples, {"measured_on": _MEASURED_ON, "peers": {"NFGDA (its stored output)": dict(peer)}}


def labels_file(folder: Path, sample: Sample) -> Path:
    return folder / "kabx" / f"{sample.name}-labels.png"


def read_labels(folder: Path, sample: Sample) -> Labels:
    bits = read_picture(labels_file(folder, sample))
    return Labels(bits & 1 > 0, bits & 2 > 0)
