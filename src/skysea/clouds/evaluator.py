"""Scoring generators, by the paper's protocol and by measures that copying cannot win; and scoring classifiers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from skysea.clouds.measures import distances, diversity, nearest_distance, psnr, ssim
from skysea.clouds.photos import Photos, read_classes, read_photos, squared
from skysea.files import digest
from skysea.vision.likeness import inception_features, likeness
from skysea.vision.samples import Sample, at_most

_TILE_PX = 96
_photos, _classes, _features = lru_cache(6)(read_photos), cache(read_classes), cache(inception_features)


@dataclass(frozen=True)
class Truth:
    label: int
    classes: list[str]
    test: Photos


def _read(folder: Path, sample: Sample) -> tuple[np.ndarray, Truth]:
    image, classes = np.load(folder / "images.npy", "r")[int(sample.image)], _classes(folder)
    return np.array(image)[None], Truth(classes.index(sample.label), classes, _photos(folder, "test"))


def _by_class(truth: Truth, **values: float) -> dict[str, float]:
    """Every class is named, since all groups must have the same counts."""
    counts = {"images": 1.0} | values
    return {f"{key}:{name}": counts[key] * (k == truth.label) for key in counts for k, name in enumerate(truth.classes)}


def _tile(image: np.ndarray, colour: tuple[int, int, int] = (255, 255, 255)) -> np.ndarray:
    tile = np.full((_TILE_PX + 8, _TILE_PX + 8, 3), colour, np.uint8)
    tile[4:-4, 4:-4] = squared(image, _TILE_PX)[..., ::-1]
    return tile


@dataclass(frozen=True)
class GeneratorEvaluator:
    needs_images: bool
    """Whether an image is scored against the generator's input, or against the nearest test image of its class."""
    fid_network: str | None
    fid_input_px: Annotated[int, Field(ge=75)]
    most_images: Annotated[int, Field(ge=8)]
    seeds_from: Literal["train", "val"] = "train"

    legend = "In each pair, the generated image is below the test image that it is scored against."
    gallery_columns = 10

    def read(self, folder: Path, sample: Sample) -> tuple[Any, Truth]:
        image, truth = _read(folder, sample)
        rng = np.random.default_rng(int(digest(sample.name), 16))
        return (np.array([truth.label] * 2), image.repeat(2, axis=0), rng), truth

    def count(self, request: Any, made: np.ndarray, truth: Truth) -> dict[str, Any]:
        real, redrawn = self._reference(request, made, truth), float(distances(made[:1], made[1:])[0, 0])
        return _by_class(truth, psnr=psnr(made[0], real), ssim=ssim(made[0], real), redrawn=redrawn)

    def picture(self, request: Any, made: np.ndarray, truth: Truth) -> np.ndarray:
        return np.vstack([_tile(self._reference(request, made, truth)), _tile(made[0])])

    def timed(self, request: Any) -> Any:
        return request[0][:1], request[1][:1], request[2]

    def whole(self, model: Any, folder: Path) -> dict[str, tuple[float, float]]:
        """Each score with its standard error. The images are as many as the real ones, and of the same classes."""
        real, seeds = (self._thinned(_photos(folder, split)) for split in ("train", self.seeds_from))
        made = model((seeds.labels, seeds.images, np.random.default_rng(0)))
        nearest = nearest_distance(made, _photos(folder, "train").images)
        # Classes differ tenfold in contrast, so each counts alike, whatever its size.
        logs = [np.log(nearest[seeds.labels == label] + 1) for label in np.unique(seeds.labels)]
        typical = np.exp(np.mean([x.mean() for x in logs]))
        scores = {"nearest": (typical - 1, typical * np.sqrt(sum(x.var() / len(x) for x in logs)) / len(logs))}
        scores["diversity"] = diversity(made, seeds.labels, real.images, real.labels), np.nan
        if self.fid_network and self.seeds_from == "train":
            features = _features(self.fid_network, self.fid_input_px)(made)
            scores |= likeness(_real_features(self, folder), real.captures, features, paired=True)
        return scores

    def _thinned(self, photos: Photos) -> Photos:
        return Photos(**{name: at_most(values, self.most_images) for name, values in vars(photos).items()})

    def _reference(self, request: Any, made: np.ndarray, truth: Truth) -> np.ndarray:
        if self.needs_images:
            return request[1][0]
        candidates = truth.test.images[truth.test.labels == truth.label]
        return candidates[distances(made[:1], candidates).argmin()]


@cache
def _real_features(evaluator: GeneratorEvaluator, folder: Path) -> np.ndarray:
    return _features(evaluator.fid_network, evaluator.fid_input_px)(evaluator._thinned(_photos(folder, "train")).images)


@dataclass(frozen=True)
class ClassifierEvaluator:
    legend = "Test images: those in green were classed rightly, and those in orange wrongly."
    gallery_columns = 10

    def read(self, folder: Path, sample: Sample) -> tuple[np.ndarray, Truth]:
        return _read(folder, sample)

    def count(self, images: np.ndarray, probabilities: np.ndarray, truth: Truth) -> dict[str, Any]:
        return _by_class(truth, recall=float(probabilities.argmax() == truth.label))

    def picture(self, images: np.ndarray, probabilities: np.ndarray, truth: Truth) -> np.ndarray:
        return _tile(images[0], (115, 200, 0) if probabilities.argmax() == truth.label else (0, 120, 255))

    def timed(self, images: np.ndarray) -> np.ndarray:
        return images


def cloud_scores(counts: Mapping[str, Any], /) -> dict[str, Any]:
    """Each measure's mean, overall and as `measure:class`. Balanced accuracy is over the classes that are there."""
    by_measure: dict[str, dict[str, Any]] = {}
    for key, value in counts.items():
        measure, _, name = key.partition(":")
        by_measure.setdefault(measure, {})[name] = np.asarray(value, float)
    images, scores = by_measure.pop("images"), {}
    with np.errstate(invalid="ignore"):
        for measure, sums in by_measure.items():
            scores[measure] = sum(sums.values()) / sum(images.values())
            scores |= {f"{measure}:{name}": sums[name] / images[name] for name in sums}
        if "recall" in by_measure:
            scores["balanced_accuracy"] = np.nanmean([scores[f"recall:{name}"] for name in images], axis=0)
    return scores
