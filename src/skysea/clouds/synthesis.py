"""Training a generator, and the `synthesize` stage, which draws a classifier's added images from it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from skysea.clouds.generators import as_tensor, generate
from skysea.clouds.measures import distances, diversity
from skysea.clouds.models import load_generator
from skysea.clouds.photos import contact_sheet, read_classes, read_photos
from skysea.vision.adversarial import Adversarial
from skysea.vision.images import write_picture
from skysea.vision.samples import DataFolders

_JUDGED_PER_CLASS, _SHOWN_PER_CLASS = 24, 10


@dataclass(frozen=True)
class Generation(Adversarial):
    collapsed_below: NonNegativeFloat
    """The least diversity of a sound generator."""
    diverged_beyond: PositiveFloat
    """The farthest that its images may be from the nearest real one, as a multiple of real ones' mean distance."""

    def start(self, network: Any, data: DataFolders) -> None:
        if hasattr(network, "prepare"):
            photos = read_photos(data.prepared, "train")
            network.prepare(photos.images, photos.labels)
        else:
            super().start(network, data)

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], tuple[torch.Tensor, ...]]:
        photos = read_photos(data.prepared, "train")

        def batch(size: int, done: float, rng: np.random.Generator) -> tuple[torch.Tensor, ...]:
            images, labels = photos.balanced(size, rng)
            return as_tensor(images), torch.from_numpy(labels)

        return batch

    def diagnose(self, network: Any, data: DataFolders) -> str:
        """Why the trained generator is no result, if it is not."""
        photos, rng = read_photos(data.prepared, "train"), np.random.default_rng(0)
        real, labels = photos.balanced(_JUDGED_PER_CLASS * len(np.unique(photos.labels)), rng)
        made = generate(network, (labels, real, rng))
        if (
            apart := np.median(distances(made, real).min(axis=1)) / distances(real, real).mean()
        ) > self.diverged_beyond:
            return f"diverged: its images are {apart:.1f} times as far from any real one as those are from each other"
        if (share := diversity(made, labels, real, labels)) < self.collapsed_below:
            return f"collapsed: its images have {share:.0%} of the diversity of real ones"
        return ""


def synthesize(prepared: Path, model: Path, out: Path, /, per_class: PositiveInt) -> None:
    """Seed images, where the generator needs them, come from the training split."""
    classes, rng = read_classes(prepared), np.random.default_rng(0)
    seeds, labels = read_photos(prepared, "train").balanced(per_class * len(classes), rng)
    made = load_generator(model)((labels, seeds, rng))
    out.mkdir(parents=True, exist_ok=True)
    np.savez(out / "added.npz", images=made, labels=labels)
    rows = [(name, made[labels == label][:_SHOWN_PER_CLASS]) for label, name in enumerate(classes)]
    write_picture(out / "gallery.jpg", contact_sheet(rows))
