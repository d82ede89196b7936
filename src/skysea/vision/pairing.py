"""Which label belongs to which image in a user's folder."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath

from skysea.errors import InputError
from skysea.files import files_under, read_json
from skysea.vision.faults import Faults
from skysea.vision.images import IMAGE_SUFFIXES, stem

Key = tuple[str, ...]
_LABEL_FOLDERS = {"mask", "masks", "label", "labels", "annotations"}
_IMAGE_FOLDERS = {"image", "images", "img", "imgs"}
_LABEL_ENDING = re.compile(r"[-_.](mask|label)$")


def pairing_key(place: Path) -> Key:
    """What an image's path within the folder has in common with its label's."""
    parents = (part for part in map(str.lower, place.parent.parts) if part not in _LABEL_FOLDERS | _IMAGE_FOLDERS)
    return *parents, _LABEL_ENDING.sub("", stem(place).lower())


def pair_up(
    folder: Path,
    images: Iterable[Path],
    labels: Iterable[Path],
    faults: Faults,
    key: Callable[[Path], Key] = pairing_key,
    may_embed: bool = True,
) -> dict[Path, Path]:
    """Each labelled image with its label. A Labelme file that holds its only picture stands for that too."""
    by_key: dict[Key, list[Path]] = defaultdict(list)
    for image in images:
        by_key[key(image.relative_to(folder))].append(image)
    keys = {label: key(label.relative_to(folder)) for label in labels}
    spare: dict[str, list[Key]] = defaultdict(list)
    for place in by_key.keys() - keys.values():
        spare[place[-1]].append(place)

    def named_in(label: Path) -> list[Path]:
        document = read_json(label)
        if not isinstance(document, dict):
            return []
        named = PureWindowsPath(str(document.get("imagePath") or label.name))  # Takes either kind of slash.
        exact = key(Path(os.path.normpath(label.parent.relative_to(folder).joinpath(*named.parts))))
        # A path from another machine leaves only the name to go by. A bare name means the label's own folder.
        places = [exact] if exact in spare[exact[-1]] else spare[exact[-1]] if len(named.parts) > 1 else []
        found = sorted(image for place in places for image in by_key[place])
        return found or ([label] if may_embed and document.get("imageData") else [])

    pairs: dict[Path, Path] = {}
    for label, place in keys.items():
        with faults.about(label):
            found = by_key.get(place) or (named_in(label) if is_labelme(label) else [])
            if len(found) != 1:
                raise InputError(
                    f"{label} fits both {found[0]} and {found[1]}" if found else f"{label} has no image or map"
                )
            if pairs.setdefault(found[0], label) != label:
                raise InputError(f"{found[0]} is labelled twice, in {pairs[found[0]]} and {label}; keep one")
    return dict(sorted(pairs.items()))


def pair_masks(folder: Path, faults: Faults) -> dict[Path, Path]:
    """Each image with its mask or Labelme file, which has its name and lies beside it or in a label folder."""
    images, labels = list[Path](), list[Path]()
    for path in files_under(folder):
        if is_labelme(path) or path.name.lower().endswith(IMAGE_SUFFIXES):
            in_label_folder = _LABEL_FOLDERS.intersection(map(str.lower, path.relative_to(folder).parent.parts))
            is_label = is_labelme(path) or in_label_folder or _LABEL_ENDING.search(stem(path).lower())
            (labels if is_label else images).append(path)
    if not images + labels:
        raise InputError(f"{folder} holds no images")
    pairs = pair_up(folder, images, labels, faults)
    faults += [f"{image} has no mask or Labelme file" for image in images if image not in pairs]
    return pairs


def is_labelme(path: Path) -> bool:
    return path.suffix.lower() == ".json"
