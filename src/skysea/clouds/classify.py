"""`skysea classify clouds`: each image's class and probabilities."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import trange

from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import OutputFolder, Row
from skysea.clouds.models import classes_and_size, load_classifier
from skysea.clouds.photos import CONTACT_SHEET, PHOTO_SUFFIXES, read_photo, squared
from skysea.errors import InputError
from skysea.files import as_cell, write_csv
from skysea.vision.model_folder import model_folder, model_record

_BATCH = 32


class CloudClassifier:
    def __init__(self, model: str | Path) -> None:
        self.folder = model_folder(Path(model))
        self.model, (self.classes, self.size) = load_classifier(self.folder), classes_and_size(self.folder)

    def __call__(self, image: Any) -> dict[str, float]:
        """Each class's probability, for a file or an 8-bit array of rows, columns and RGB."""
        return self.odds([self.pixels(image)])[0]

    def pixels(self, image: Any) -> np.ndarray:
        if isinstance(image, str | Path):
            pixels = read_photo(Path(image), self.size)
        elif (array := np.asarray(image)).dtype == np.uint8 and array.ndim == 3 and array.shape[2] == 3 and array.size:
            pixels = squared(array, self.size)
        else:
            raise InputError("give a file, or an 8-bit array of rows, columns and RGB")
        if (pixels == pixels[0, 0]).all():
            raise InputError("the picture is blank")
        return pixels

    def odds(self, images: list[np.ndarray]) -> list[dict[str, float]]:
        rows = self.model(np.stack(images)).tolist() if images else []
        return [dict(zip(self.classes, row, strict=True)) for row in rows]


def classify_clouds(inputs: str | Path | Iterable[str | Path], out: str | Path, model: str | Path) -> list[Row]:
    """Write `classes.csv` to `out`, and return its rows. A bad file becomes a `failed` row."""
    sources, classifier = list_inputs(inputs, PHOTO_SUFFIXES, but=(CONTACT_SHEET,)), CloudClassifier(model)
    columns = ["source", "status", "message", "class", "probability", *(f"p_{name}" for name in classifier.classes)]
    with OutputFolder(Path(out), sources) as folder:
        firsts = trange(0, len(sources), _BATCH, desc="clouds", leave=False, unit="batch", disable=None)
        rows = [row for first in firsts for row in _classed(sources[first : first + _BATCH], classifier)]
        write_csv(folder.claim("classes.csv"), columns, rows)
        folder.finish({"subject": "clouds", "model": model_record(classifier.folder)})
    return rows


def _classed(sources: list[str], classifier: CloudClassifier) -> list[Row]:
    rows: dict[str, Row] = {source: {"source": source} for source in sources}
    images = {}
    for source in sources:
        try:
            images[source] = classifier.pixels(source)
        except InputError as error:
            rows[source] |= {"status": "failed", "message": str(error)}
    for source, odds in zip(images, classifier.odds(list(images.values())), strict=True):
        best = max(odds, key=odds.__getitem__)
        rows[source] |= {"status": "ok", "class": as_cell(best), "probability": round(odds[best], 4)}
        rows[source] |= {f"p_{name}": round(value, 4) for name, value in odds.items()}
    return list(rows.values())
