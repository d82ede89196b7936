"""A user's folder of class folders."""

import shutil
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image
from scipy.cluster.hierarchy import DisjointSet
from tqdm import tqdm

from skysea.catalogue.times import observation_time
from skysea.clouds.duplicates import THUMBNAIL_PX, duplicate_pairs
from skysea.clouds.photos import PHOTO_SUFFIXES, is_synthetic, read_photo
from skysea.errors import InputError
from skysea.files import digest, files_under, write_csv
from skysea.vision.faults import Faults
from skysea.vision.samples import SPLITS, Sample
from skysea.vision.splits import listed_places, split_groups

_MOST_LISTED = 5


def read_folder(out: Path, /, folder: str) -> list[Sample]:
    """Duplicates, and images of one day, stay in one split. Synthetic images only ever train."""
    root = Path(folder)
    paths = _photos(root)
    names = [path.relative_to(root).as_posix() for path in paths]
    labels = [name.partition("/")[0] for name in names]
    thumbnails, faults = np.zeros((len(paths), THUMBNAIL_PX, THUMBNAIL_PX, 3), np.uint8), Faults()
    for index, path in enumerate(tqdm(paths, "ingest", leave=False, disable=None)):
        with faults.about(path):
            thumbnails[index] = read_photo(path, THUMBNAIL_PX)
    faults.report(root)
    real = [index for index, path in enumerate(paths) if not is_synthetic(path)]
    twins = DisjointSet(real)
    for a, b in duplicate_pairs(thumbnails[real]) if real else []:
        twins.merge(real[a], real[b])
    _report(sorted(sorted(group) for group in twins.subsets() if len(group) > 1), names, labels, out)

    places = _listed(root, paths, real, twins) if (root / "split.csv").exists() else _drawn(paths, names, labels, twins)
    samples = []
    for index, (path, name) in enumerate(zip(paths, names, strict=True)):
        group, split = places.get(index, ("synthetic", "train"))
        samples.append(Sample(f"{digest(group)}/{name}", group, split, f"images/{name}", labels[index]))
        (out / samples[-1].image).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, out / samples[-1].image)
    for split in SPLITS:
        if lacking := sorted(set(labels) - {sample.label for sample in samples if sample.split == split}):
            if split == "train":
                raise InputError(f"no image of {lacking[0]} is in the training split; see split.csv")
            print(f"The {split} split has no {', '.join(lacking)}: its scores leave that out")
    return samples


def _photos(root: Path) -> list[Path]:
    files = [path for path in files_under(root) if "__MACOSX" not in path.parts]
    photos = [path for path in files if path.name.lower().endswith(PHOTO_SUFFIXES) and path.parent != root]
    classes = {path.relative_to(root).parts[0] for path in photos}
    if len(classes) < 2:
        raise InputError(f"{root} must hold a folder of images for each class, and at least two classes")
    if {name.lower() for name in classes} <= {*SPLITS, "valid", "validation"}:
        raise InputError(f"the folders in {root} are splits; make them classes, and list the splits in split.csv")
    if strays := sorted(set(files) - set(photos) - {root / "split.csv"}):
        print(f"Passed over {len(strays)} files that are not images in a class folder, such as {strays[0]}")
    return photos


def _report(groups: list[list[int]], names: list[str], labels: list[str], out: Path) -> None:
    conflicts = [group for group in groups if len({labels[index] for index in group}) > 1]
    rows = (
        {"group": number, "image": f"./{names[index]}", "conflicting": group in conflicts}
        for number, group in enumerate(groups, 1)
        for index in group
    )
    write_csv(out / "duplicates.csv", ("group", "image", "conflicting"), rows)
    if groups:
        print(f"{len(groups)} groups of duplicates, {len(conflicts)} with conflicting labels: {out / 'duplicates.csv'}")
    for group in conflicts[:_MOST_LISTED]:
        print("  " + " = ".join(names[index] for index in group))


def _listed(root: Path, paths: list[Path], real: list[int], twins: DisjointSet) -> dict[int, tuple[str, str]]:
    places = dict(zip(real, listed_places(root, [paths[index] for index in real]), strict=True))
    faults = Faults()
    faults.check_apart((paths[index], str(twins[index]), split) for index, (_, split) in places.items())
    faults.report(root)
    return places


def _drawn(paths: list[Path], names: list[str], labels: list[str], twins: DisjointSet) -> dict[int, tuple[str, str]]:
    """Joins each day's images too. A group is named after its first day, or else its first image."""
    days = {index: day for index in twins if (day := _day(paths[index]))}
    firsts: dict[str, int] = {}
    for index, day in days.items():
        twins.merge(index, firsts.setdefault(day, index))
    groups: dict[int, str] = {}
    for members in twins.subsets():
        name = min((days[i] for i in members if i in days), default=names[min(members)])
        groups |= dict.fromkeys(members, name)
    splits = split_groups(groups.values())
    by_class: dict[str, Counter[str]] = defaultdict(Counter)
    for index in sorted(groups):
        by_class[labels[index]][groups[index]] += 1
    for sizes in by_class.values():
        if all(splits[group] != "train" for group in sizes):
            splits[sizes.most_common(1)[0][0]] = "train"
    return {index: (group, splits[group]) for index, group in groups.items()}


def _day(path: Path) -> str | None:
    with Image.open(path) as picture:
        taken = picture.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal, "")
    texts = (str(taken)[:10].replace(":", "-"), path.name, path.parent.name)
    return next((f"{time:%Y-%m-%d}" for text in texts if (time := observation_time(text, {})[0])), None)
