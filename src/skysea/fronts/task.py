"""Training any of the networks on crops of the same samples."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import nn

from skysea.errors import InputError
from skysea.fronts.augment import read_recipes
from skysea.fronts.found import MATCHING_IOU
from skysea.fronts.outlines import boxes_of, masks_of, read_split
from skysea.fronts.prediction import layers_of, predict, threshold_of
from skysea.vision.augment import Share
from skysea.vision.box_evaluator import ap_and_threshold
from skysea.vision.corners import around, around_masks
from skysea.vision.samples import DataFolders, at_most
from skysea.vision.segmentation import mask_loss

_FEWEST_PIXELS = 30


@dataclass(frozen=True)
class FrontTask:
    learns: Literal["boxes", "instances", "mask"]
    crop_px: Annotated[int, Field(ge=32, multiple_of=32)]
    on_fronts: Share
    """The share of crops that are placed on a front, if they are smaller than the map."""
    validation_images: PositiveInt
    cross_entropy_weight: NonNegativeFloat = 0.0
    pretrained: str | None = None

    def start(self, network: Any, data: DataFolders) -> None:
        boxes = np.array([around(one) for _, outlines in read_split(data.prepared, "train") for one in outlines])
        if not len(boxes):
            raise InputError("the training split has no fronts")
        if self.learns != "mask":
            network.prepare(boxes[:, 2:] - boxes[:, :2], self.pretrained)

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], tuple[Any, ...]]:
        samples = read_split(data.prepared, "train")
        recipes, size = read_recipes(data.augmented, len(samples)), len(samples[0][0])
        with_fronts, side = [recipe for recipe in recipes if samples[recipe.sample][1]], min(self.crop_px, size)

        def crop(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
            if side < size and rng.random() < self.on_fronts:
                recipe = with_fronts[rng.integers(len(with_fronts))]
                outlines = samples[recipe.sample][1]
                centre = outlines[rng.integers(len(outlines))].mean(axis=0) + rng.uniform(-side, side, 2) / 3.5
            else:
                recipe = recipes[rng.integers(len(recipes))]
                centre = size / 2 + rng.uniform(-1, 1, 2) * (size / 2 - 0.35 * side) * (side < size)
            image, outlines = samples[recipe.sample]
            image, (*outlines, radar) = recipe.apply((image, [*outlines, np.full(2, size / 2)]), centre, side, rng)
            return layers_of(image, radar), masks_of(outlines, side)

        def batch(count: int, done: float, rng: np.random.Generator) -> tuple[Any, ...]:
            images, stacks = zip(*(crop(rng) for _ in range(count)), strict=True)
            return torch.from_numpy(np.stack(images)), self._targets(stacks)

        return batch

    def loss(self, network: nn.Module, batch: tuple[Any, ...]) -> torch.Tensor:
        images, truths = batch
        if self.learns == "mask":
            return mask_loss(network(images), truths, 1.0, self.cross_entropy_weight)
        return network(images, truths)

    def validate(self, network: Any, data: DataFolders) -> float:
        """Average precision. The network keeps the score that gives the best CSI with its weights."""
        samples = read_split(data.prepared, "val")
        samples = at_most(samples, self.validation_images)
        pairs = ((predict(network, image).boxes, boxes_of(outlines, len(image))) for image, outlines in samples)
        precision, threshold_of(network)[0] = ap_and_threshold(pairs, MATCHING_IOU)
        return precision

    def _targets(self, stacks: tuple[np.ndarray, ...]) -> Any:
        if self.learns == "mask":
            return torch.from_numpy(np.stack([masks.any(axis=0) for masks in stacks])[:, None].astype(np.float32))
        kept = [masks[np.count_nonzero(masks, axis=(1, 2)) >= _FEWEST_PIXELS] for masks in stacks]
        return kept if self.learns == "instances" else list(map(around_masks, kept))
