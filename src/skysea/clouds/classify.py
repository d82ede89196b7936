"""`skysea classify clouds`: each image's class and probabilities."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from skysea.catalogue.inputs import list_inputs
from skysea.catalogue.output import OutputFolder, Row
from skysea.clouds.models import classes_and_size, load_classifier
from skysea.clouds.photos import CONTACT_SHEET, PHOTO_SUFFIXES, read_photo, squared
from skysea.errors import InputError
from skysea.files import as_cell, write_csv
from skysea.vision.model_folder import model_folder, model_record


class CloudClassifier:
    def __init__(self, model: str | Path) -> None:
        self.folder = model_folder(Path(model))
        self.model, (self.classes, self.size) = load_classifier(self.folder), classes_and_size(self.folder)

    def __call__(self, image: Any) -> dict[str, float]:
        """Each class's probability, for a file or an 8-bit array of rows, columns and RGB."""
        if isinstance(image, str | Path):
            pixels = read_photo(Path(image), self.size)
        elif (array := np.asarray(image)).dtype == np.uint8 and array.ndim == 3 and array.shape[2] == 3 and array.size:
            pixels = squared(array, self.size)
        else:
            raise InputError("give a file, or an 8-bit array of rows, columns and RGB")
        if not np.ptp(pixels, axis=(0, 1)).any():
            raise InputError("the picture is blank")
        return dict(zip(self.classes, self.model(pixels[None])[0].tolist(), strict=True))


def classify_clouds(inputs: str | Path | Iterable[str | Path], out: str | Path, model: str | Path) -> list[Row]:
    """Write `classes.csv` to `out`, and return its rows. A bad file becomes a `failed` row."""
    sources, classifier = list_inputs(inputs, PHOTO_SUFFIXES, but=(CONTACT_SHEET,)), CloudClassifier(model)
    columns = ["source", "status", "message", "class", "probability", *(f"p_{name}" for name in classifier.classes)]
    with OutputFolder(Path(out), sources) as folder:
        counted = tqdm(sources, "clouds", leave=False, unit="image", disable=None)
        rows = [{"source": source} | _classed(source, classifier) for source in counted]
        write_csv(folder.claim("classes.csv"), columns, rows)
        folder.finish({"subject": "clouds", "model": model_record(classifier.folder)})
    return rows


def _classed(source: str, classifier: CloudClassifier) -> Row:
    try:
        odds = classifier(source)
    except InputError as error:
        return {"status": "failed", "message": str(error)}
    best = max(odds, key=odds.__getitem__)
    row = {"status": "ok", "class": as_cell(best), "probability": round(odds[best], 4)}
    return row | {f"p_{name}": round(value, 4) for name, value in odds.items()}
