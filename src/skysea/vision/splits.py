"""Which groups train, validate and test."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from skysea.errors import InputError
from skysea.files import digest, read_csv
from skysea.vision.faults import Faults
from skysea.vision.images import stem
from skysea.vision.samples import SPLITS

_TEST_SHARE, _VAL_SHARE = 0.2, 0.15


def split_groups(groups: Iterable[str]) -> dict[str, str]:
    """Each group's name alone decides its split, so added groups never move old ones.

    Only a set so small that a split stays empty borrows a group from the largest split.
    """
    draws = {group: int(digest(group), 16) / 16**16 for group in groups}
    if len(draws) < len(SPLITS):
        raise InputError(f"training, validation and test need 3 independent groups; found {len(draws)}")
    members: dict[str, list[str]] = {split: [] for split in SPLITS}
    for group in sorted(draws, key=draws.__getitem__):
        draw = draws[group]
        members["test" if draw < _TEST_SHARE else "val" if draw < _TEST_SHARE + _VAL_SHARE else "train"].append(group)
    for held in members.values():
        if not held:
            held.append(max(members.values(), key=len).pop(0))
    return {group: split for split, held in members.items() for group in held}


def read_split_file(path: Path) -> dict[str, tuple[str, str]]:
    """Image name to (group, split), from the columns `image`, `group` and, optionally, `split`."""
    rows = read_csv(path)
    if not rows or not {"image", "group"} <= rows[0].keys():
        raise InputError(f"{path} must start with the comma-separated columns image, group and, optionally, split")
    groups: dict[str, str] = {}
    splits: dict[str, str] = {}
    for row in rows:
        image, group, split = (
            row["image"].replace("\\", "/"),
            " ".join(row["group"].split()),
            row.get("split", "").lower(),
        )
        if not group:
            raise InputError(f"{path}: {image} has no group")
        if "split" in row and split not in SPLITS:
            raise InputError(f"{path}: the split of {image} is {split!r}; use train, val or test")
        if groups.setdefault(image, group) != group:
            raise InputError(f"{path}: {image} is in two groups")
        if splits.setdefault(group, split) != split:
            raise InputError(f"{path}: group {group} is in both {splits[group]} and {split}")
    if "split" not in rows[0]:
        splits = split_groups(splits)
    return {image: (group, splits[group]) for image, group in groups.items()}


def listed_places(root: Path, images: list[Path]) -> list[tuple[str, str]]:
    """A row may name an image by its path in the folder or, if no other shares it, by its name."""
    listed = read_split_file(root / "split.csv")
    uses = Counter(map(stem, images))
    places = []
    for image in images:
        spellings = [image.relative_to(root).as_posix(), *([image.name, stem(image)] if uses[stem(image)] == 1 else [])]
        place = next((listed[spelling] for spelling in spellings if spelling in listed), None)
        if place is None:
            raise InputError(f"{root / 'split.csv'} has no row for {spellings[0]}")
        places.append(place)
    return places


def places_of(root: Path, contents: dict[Path, str], grouped: Callable[[], list[str]]) -> list[tuple[str, str]]:
    """Each image's group and split: the user's own, if the folder has a split.csv. Duplicates never lie in two."""
    if (root / "split.csv").exists():
        places, faults = listed_places(root, list(contents)), Faults()
        faults.check_apart((*item, split) for item, (_, split) in zip(contents.items(), places, strict=True))
        faults.report(root)
        return places
    joined, firsts = DisjointSet(groups := grouped()), dict[str, tuple[Path, str]]()
    for (image, content), group in zip(contents.items(), groups, strict=True):
        twin, other = firsts.setdefault(content, (image, group))
        if content and joined.merge(group, other):
            print(f"{image} and {twin} are duplicates, so {group} and {other} are one group")
    names = {group: min(members) for members in joined.subsets() for group in members}
    splits = split_groups(names.values())
    return [(names[group], splits[names[group]]) for group in groups]
