"""A user's own images, with masks or Labelme files."""

from datetime import date
from pathlib import Path

import cv2
import numpy as np
from pydantic import PositiveInt
from scipy.sparse.csgraph import connected_components
from tqdm import tqdm

from skysea.catalogue.times import observation_time
from skysea.filaments.preprocess import Preprocessing
from skysea.vision.faults import Faults, content_key
from skysea.vision.images import read_image, stem
from skysea.vision.labels import chosen_labels, read_labelme, read_mask, read_shapes
from skysea.vision.masks import centred
from skysea.vision.pairing import is_labelme, pair_masks
from skysea.vision.raw_masks import add_sample
from skysea.vision.samples import Sample
from skysea.vision.splits import places_of

_SAME_SUN_CORRELATION = 0.3  # Unrelated BBSO frames reach 0.21.


def read_folder(out: Path, /, folder: str, group_days: PositiveInt, labels: list[str] | None) -> list[Sample]:
    root, faults = Path(folder), Faults()
    pairs, days, thumbnails, contents, used = pair_masks(root, faults), [], [], {}, set[str]()
    for image, label in tqdm(pairs.items(), "check", leave=False, disable=None):
        with faults.about(image):
            grey = read_image(image)
            with faults.about(label):
                faults.check_size(image, grey.pixels.shape, label, _mask(label, labels).shape)
                used |= {shape.label for shape in read_shapes(label)[1]} if is_labelme(label) else set()
            thumbnails.append(thumbnail(grey.pixels))
            contents[image] = content_key(grey.pixels)
            time = observation_time(image.name, grey.header)[0]
            days.append(str(date.fromordinal(time.toordinal() // group_days * group_days)) if time else None)
    faults.report(root)
    chosen_labels(used, labels)

    names = [image.relative_to(root).with_name(stem(image)).as_posix() for image in pairs]
    places = places_of(root, contents, lambda: group_frames(names, days, np.array(thumbnails)))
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


def _mask(label: Path, names: list[str] | None) -> np.ndarray:
    return read_labelme(label, names) if is_labelme(label) else read_mask(label)
