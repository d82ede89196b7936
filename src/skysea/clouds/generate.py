"""`skysea generate clouds`: a class-balanced folder of synthetic images."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import OutputFolder
from skysea.clouds.models import classes_and_size, load_generator
from skysea.clouds.photos import CONTACT_SHEET, PHOTO_SUFFIXES, contact_sheet, read_photo, write_photo
from skysea.errors import InputError
from skysea.files import as_cell, csv_writer
from skysea.vision.images import encoded
from skysea.vision.model_folder import model_folder, model_record

MAX_COUNT = 1_000_000
_MARKER = ".skysea-synthetic"
_COLUMNS = ("image", "class", "synthetic", "seed_image")
_BATCH, _SHOWN_PER_CLASS = 64, 12


def generate_clouds(
    model: str | Path,
    count: int,
    out: str | Path,
    classes: Sequence[str] = (),
    seed: int = 0,
    images: str | Path | Iterable[str | Path] = (),
) -> dict[str, int]:
    """Write `count` images in all, of the model's classes or of those named. Returns how many of each."""
    folder = model_folder(Path(model))
    generator, (known, size) = load_generator(folder), classes_and_size(folder)
    chosen = list(dict.fromkeys(classes)) or known
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"the model has no class {unknown[0]!r}; it has {', '.join(known)}")
    if not len(chosen) <= count <= MAX_COUNT or seed < 0:
        raise InputError(f"the count must be from {len(chosen)} to {MAX_COUNT:,}, and the seed at least 0")
    sources = list_inputs(images, PHOTO_SUFFIXES)
    if bool(sources) != generator.needs_images:
        needs = "alters real images: give some with --images" if generator.needs_images else "takes no --images"
        raise InputError(f"this generator {needs}")
    seeds = _seed_images(sources, chosen, known, size)

    counts, shown = {}, []
    with OutputFolder(Path(out), sources, _MARKER) as output:
        table = output.files.enter_context(csv_writer(output.claim("index.csv"), _COLUMNS))
        for turn, name in enumerate(chosen):
            counts[name], label = len(range(turn, count, len(chosen))), known.index(name)
            rng, own = np.random.default_rng([seed, label]), seeds.get(name, [("", np.empty(0))])
            for first in range(0, counts[name], _BATCH):
                given = [own[number % len(own)] for number in range(first, min(first + _BATCH, counts[name]))]
                made = generator((np.full(len(given), label), np.stack([pixels for _, pixels in given]), rng))
                for number, (pixels, (source, _)) in enumerate(zip(made, given, strict=True), first):
                    path = output.claim(f"{name}/synthetic_{seed}_{number:06}.png")
                    write_photo(path, pixels, synthetic=True)
                    row = {"image": f"./{output.name_of(path)}", "class": as_cell(name)}
                    table.writerow(row | {"synthetic": True, "seed_image": source})
                shown += [] if first else [(f"{name} (synthetic)", made[:_SHOWN_PER_CLASS])]
        output.add(CONTACT_SHEET, encoded(contact_sheet(shown), ".jpg"))
        run = {"subject": "clouds", "synthetic": True, "model": model_record(folder), "seed": seed, "counts": counts}
        output.finish(run)
    return counts


def _seed_images(
    sources: list[str], chosen: list[str], known: list[str], size: int
) -> dict[str, list[tuple[str, np.ndarray]]]:
    """An image's class is its folder's. If only one class is asked for, images in no class folder are of that."""
    seeds: dict[str, list[tuple[str, np.ndarray]]] = {name: [] for name in chosen if sources}
    for source in sources:
        folders = (parent.name for parent in Path(source).absolute().parents if parent.name in known)
        if (name := next(folders, chosen[0] if len(chosen) == 1 else None)) in seeds:
            try:
                seeds[name].append((source, read_photo(Path(source), size)))
            except InputError as error:
                raise InputError(f"{source}: {error}") from error
    if lacking := [name for name, own in seeds.items() if not own]:
        raise InputError(f"--images has no folder of {lacking[0]}; add one, or choose classes with --class")
    return seeds
