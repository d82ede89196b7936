"""A user's own images, with masks or Labelme files."""

from datetime import date
from pathlib import Path

import cv2
import numpy as np
from pydantic import PositiveInt
from scipy.sparse.csgraph import connected_components
from tqdm import tqdm

from skysea.catalogue.times import observation_time
from skysea.errors import InputError
from skysea.filaments.preprocess import Preprocessing
from skysea.vision.images import read_image, stem
from skysea.vision.labels import chosen_labels, read_labelme, read_mask, read_shapes
from skysea.vision.masks import centred
from skysea.vision.pairing import pair_files
from skysea.vision.raw_masks import add_sample
from skysea.vision.samples import Sample
from skysea.vision.splits import listed_places, split_groups

_SAME_SUN_CORRELATION = 0.3  # Unrelated BBSO frames reach 0.21.


def read_folder(out: Path, /, folder: str, group_days: PositiveInt, labels: list[str] | None) -> list[Sample]:
    root = Path(folder)
    pairs = pair_files(root)
    days, thumbnails = [], []
    for image, label in tqdm(pairs.items(), "check", leave=False, disable=None):
        try:
            grey = read_image(image)
            thumbnails.append(thumbnail(grey.pixels))
        except InputError as error:
            raise InputError(f"{image}: {error}") from error
        if (shape := _mask(label, labels).shape) != grey.pixels.shape:
            raise InputError(f"{image} has {grey.pixels.shape} pixels, but {label} has {shape}")
        time = observation_time(image.name, grey.header)[0]
        days.append(str(date.fromordinal(time.toordinal() // group_days * group_days)) if time else None)
    chosen_labels(
        {shape.label for file in filter(_is_labelme, pairs.values()) for shape in read_shapes(file)[1]}, labels
    )

    names = [image.relative_to(root).with_name(stem(image)).as_posix() for image in pairs]
    if (root / "split.csv").exists():
        places = listed_places(root, list(pairs))
    else:
        groups = group_frames(names, days, np.array(thumbnails))
        splits = split_groups(groups)
        places = [(group, splits[group]) for group in groups]
    return [
        add_sample(out, name, group, split, image, _mask(label, labels))
        for name, (group, split), (image, label) in zip(names, places, pairs.items(), strict=True)
    ]


def thumbnail(image: np.ndarray) -> np.ndarray:
    """A unit vector of the disk's larger features, whose dot product with another is their correlation."""
    small = cv2.resize(centred(Preprocessing(size=256)(image).pixels), (48, 48), interpolation=cv2.INTER_AREA).ravel()
    small -= small.mean()
    return small / np.linalg.norm(small)


def group_frames(names: list[str], days: list[str | None], thumbnails: np.ndarray) -> list[str]:
    """Frames of one day, and frames that look alike, share a group. Its name is its first day or file."""
    known = np.array([day or f"~{name}" for name, day in zip(names, days, strict=True)])
    dated = np.array([day is not None for day in days])
    correlation = thumbnails @ thumbnails.T
    # Two dates settle it, unless the frames are copies: likeness would chain a long series into one group.
    alike = correlation > np.where(dated[:, None] & dated, 0.99, _SAME_SUN_CORRELATION)
    components = connected_components(alike | (known[:, None] == known), directed=False)[1]
    return [str(min(known[components == component])).removeprefix("~") for component in components]


def _is_labelme(label: Path) -> bool:
    return label.suffix.lower() == ".json"


def _mask(label: Path, names: list[str] | None) -> np.ndarray:
    return read_labelme(label, names) if _is_labelme(label) else read_mask(label)
