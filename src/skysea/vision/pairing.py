"""Which label belongs to which image in a user's folder."""

import re
from collections import defaultdict
from pathlib import Path

from skysea.errors import InputError
from skysea.files import files_under
from skysea.vision.images import IMAGE_SUFFIXES, stem

_LABEL_FOLDERS = {"mask", "masks", "label", "labels", "annotations"}
_IMAGE_FOLDERS = {"image", "images", "img", "imgs"}
_LABEL_ENDING = re.compile(r"[-_.](mask|label)$")


def pairing_key(place: Path) -> tuple[str, ...]:
    """What an image's path within the folder has in common with its label's."""
    parents = (part for part in map(str.lower, place.parent.parts) if part not in _LABEL_FOLDERS | _IMAGE_FOLDERS)
    return *parents, _LABEL_ENDING.sub("", stem(place).lower())


def pair_files(folder: Path) -> dict[Path, Path]:
    """Each image with its mask or Labelme file, which has its name and lies beside it or in a label folder."""
    images: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    labels: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in files_under(folder):
        is_json = path.suffix.lower() == ".json"
        if not is_json and not path.name.lower().endswith(IMAGE_SUFFIXES):
            continue
        place = path.relative_to(folder)
        in_label_folder = _LABEL_FOLDERS.intersection(map(str.lower, place.parent.parts))
        is_label = is_json or in_label_folder or _LABEL_ENDING.search(stem(path).lower())
        (labels if is_label else images)[pairing_key(place)].append(path)
    if not images:
        raise InputError(f"{folder} holds no images")

    faults = [f"{paths[0]} has no mask or Labelme file" for key, paths in images.items() if key not in labels]
    faults += [f"{paths[0]} has no image" for key, paths in labels.items() if key not in images]
    for paths in (*images.values(), *labels.values()):
        if len(paths) > 1:
            faults.append(f"{' and '.join(map(str, paths))} have the same name; keep one")
    if faults:
        more = [f"and {len(faults) - 10} more"] if len(faults) > 10 else []
        raise InputError("\n  ".join([f"images and labels in {folder} do not pair up:", *faults[:10], *more]))
    return {paths[0]: labels[key][0] for key, paths in images.items()}
