"""Training networks that find upright boxes of one class in grey images."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import nn

from skysea.errors import InputError
from skysea.vision.box_evaluator import ap_and_threshold
from skysea.vision.boxed import Boxed, read_split, read_stack, within
from skysea.vision.masks import GREY, centred
from skysea.vision.merging import LEAST_SCORE, candidates, merged
from skysea.vision.samples import DataFolders, at_most

_TUNED = ("nms", "wbf")
# Each way of merging gets the overlap, and the least score to let in, that suit it best in validation.
_MERGE_CHOICES = list(product((0.2, 0.35, 0.5, 0.65), (LEAST_SCORE, 0.03, 0.1, 0.25)))
_SHIFT_SHARE = 1 / 16


class BoxNetwork(nn.Module):
    merging: torch.Tensor
    """For NMS and for WBF: the overlap, the least score, and the threshold."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("merging", torch.tensor([[0.5, LEAST_SCORE, 0.5]] * len(_TUNED)))

    def forward(self, images: torch.Tensor, truths: list[np.ndarray] | None = None) -> Any:
        return self.candidates(images) if truths is None else self.loss(images, truths)

    def prepare(self, sizes: np.ndarray, pretrained: str | None) -> None:
        """Before training, given the width and height of each training box."""
        if pretrained:
            raise InputError(f"{type(self).__name__} takes no pretrained weights")

    def loss(self, images: torch.Tensor, truths: list[np.ndarray]) -> torch.Tensor:
        raise NotImplementedError

    def candidates(self, images: torch.Tensor) -> list[torch.Tensor]:
        """Each image's boxes with their scores, before merging."""
        raise NotImplementedError


def complete_iou(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """CIoU (Zheng et al. 2020) of boxes in pairs."""
    sizes = [(box[:, 2:] - box[:, :2]).clamp(min=1e-4) for box in (first, second)]
    low, high = torch.maximum(first, second), torch.minimum(first, second)
    shared = (high[:, 2:] - low[:, :2]).clamp(min=0).prod(1)
    iou = shared / (sizes[0].prod(1) + sizes[1].prod(1) - shared)
    apart = ((first - second).view(-1, 2, 2).mean(1)).square().sum(1) / (low[:, 2:] - high[:, :2]).square().sum(1)
    shape = 4 / np.pi**2 * (sizes[0][:, 0].atan2(sizes[0][:, 1]) - sizes[1][:, 0].atan2(sizes[1][:, 1])).square()
    return iou - apart - shape * (shape / (1 - iou + shape + 1e-7)).detach()


def flipped_and_shifted(image: np.ndarray, boxes: np.ndarray, rng: np.random.Generator) -> Boxed:
    """One of a square's eight symmetries, moved a little."""
    size, points = len(image), boxes[:, :4].reshape(-1, 2, 2).copy()
    if rng.integers(2):
        image, points = image.T, points[..., ::-1]
    for axis in np.flatnonzero(rng.integers(2, size=2)).tolist():
        image, points[..., axis] = np.flip(image, 1 - axis), size - points[:, ::-1, axis]
    reach = int(size * _SHIFT_SHARE)
    x, y = rng.integers(2 * reach + 1, size=2)
    image = np.pad(image, reach, constant_values=GREY)[y : y + size, x : x + size]
    return image, within(points.reshape(-1, 4) + np.tile([reach - x, reach - y], 2), size)


@dataclass(frozen=True)
class Detection:
    multiple: NonNegativeInt
    """How many added samples to use for each original, if the run names an augmentation."""
    validation_images: PositiveInt
    pretrained: str | None = None
    """The Hugging Face repository of the backbone's first weights."""

    def start(self, network: Any, data: DataFolders) -> None:
        boxes = np.vstack([boxes for _, boxes in read_split(data.prepared, "train")])
        if not len(boxes):
            raise InputError("the training split has no boxes")
        network.prepare(boxes[:, 2:4] - boxes[:, :2], self.pretrained)

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], tuple[Any, ...]]:
        samples = read_split(data.prepared, "train")
        if (data.augmented / "images.npy").exists():
            added = read_stack(data.augmented)
            if len(added) < self.multiple * len(samples):
                made = len(added) // len(samples)
                raise InputError(f"train.task.multiple is {self.multiple}, but augment.multiple is only {made}")
            samples += added[: self.multiple * len(samples)]
        draw = self.drawing(samples)

        def batch(size: int, done: float, rng: np.random.Generator) -> tuple[Any, ...]:
            chosen = (flipped_and_shifted(*draw(index, rng), rng) for index in rng.integers(len(samples), size=size))
            images, boxes = zip(*chosen, strict=True)
            return torch.from_numpy(centred(np.stack(images)))[:, None], list(boxes)

        return batch

    def drawing(self, samples: list[Boxed]) -> Callable[[int, np.random.Generator], Boxed]:
        """A function from a sample's number to what is trained on."""
        return lambda index, rng: samples[index]

    def loss(self, network: nn.Module, batch: tuple[Any, ...]) -> torch.Tensor:
        return network(*batch)

    def validate(self, network: Any, data: DataFolders) -> float:
        """AP50 with NMS. The network keeps the best settings for each way of merging with its weights."""
        samples = read_split(data.prepared, "val")
        samples = at_most(samples, self.validation_images)
        found = [(_strongest(candidates(network, image)), truth) for image, truth in samples]
        scores = []
        for row, merge in enumerate(_TUNED):
            results = {
                choice: ap_and_threshold((merged(boxes, merge, *choice), truth) for boxes, truth in found)
                for choice in _MERGE_CHOICES
            }
            best = max(results, key=lambda choice: results[choice][0])
            network.merging[row] = torch.tensor([*best, results[best][1]])
            scores.append(results[best][0])
        return scores[0]


def _strongest(boxes: np.ndarray) -> np.ndarray:
    """An untrained network proposes thousands, and merging them 32 ways would outlast its epoch."""
    return boxes[np.argsort(-boxes[:, 4])[:300]]
