"""Training networks that turn a frame into a mask."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
import torch
from pydantic import Field, NonNegativeFloat
from torch import nn

from skysea.vision.augment import Augmentation, Share
from skysea.vision.masks import centred, predict, read_pairs
from skysea.vision.pixel_metrics import pooled_f1
from skysea.vision.samples import DataFolders

_DISTRACTOR_LEVEL = -1.2


def dice_loss(probability: torch.Tensor, truth: torch.Tensor, smooth: float) -> torch.Tensor:
    """One minus the Dice coefficient of the whole batch (Milletari et al. 2016)."""
    return 1 - (2 * (probability * truth).sum() + smooth) / (probability.sum() + truth.sum() + smooth)


def mask_loss(logits: torch.Tensor, truth: torch.Tensor, smooth: float, cross_entropy_weight: float) -> torch.Tensor:
    logits = logits.float()
    cross_entropy = nn.functional.binary_cross_entropy_with_logits(logits, truth)
    return dice_loss(logits.sigmoid(), truth, smooth) + cross_entropy_weight * cross_entropy


@dataclass(frozen=True)
class Segmentation:
    crop_px: Annotated[int, Field(ge=32, multiple_of=32)]
    augmentation: Augmentation
    dice_smooth: NonNegativeFloat
    cross_entropy_weight: NonNegativeFloat = 0.0
    on_objects: Share = 0.0
    """The share of crops placed on a labelled object."""
    on_distractors: Share = 0.0
    """The share of crops placed on something dark that has no label."""
    upright_finish: Share = 0.0
    """The last share of training, which has no flips or turns: labels are not quite symmetric under them."""

    def start(self, network: nn.Module, data: DataFolders) -> None:
        """These networks train from scratch."""

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], tuple[torch.Tensor, ...]]:
        pairs = read_pairs(data.prepared, "train")
        objects = [np.argwhere(mask)[:, ::-1] for _, mask in pairs]
        distractors = [_distractors(frame, mask) for frame, mask in pairs]

        def crop(upright: bool, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
            index, draw = rng.integers(len(pairs)), rng.random()
            frame, mask = pairs[index]
            side = min(self.crop_px, len(frame))
            spots = objects[index] if draw < self.on_objects else distractors[index]
            if side < len(frame) and len(spots) and draw < self.on_objects + self.on_distractors:
                centre = rng.choice(spots) + rng.integers(-side * 3 // 8, side * 3 // 8, 2)
            else:
                margin = side * 9 // 20  # A crop may overhang the frame by a twentieth: the shift.
                centre = rng.integers(margin, len(frame) - margin, 2)
            return self.augmentation.crop(frame, mask, centre, side, rng, upright)

        def batch(size: int, done: float, rng: np.random.Generator) -> tuple[torch.Tensor, ...]:
            crops, masks = zip(*(crop(done >= 1 - self.upright_finish, rng) for _ in range(size)), strict=True)
            return torch.from_numpy(np.stack(crops))[:, None], torch.from_numpy(np.stack(masks))[:, None]

        return batch

    def loss(self, network: nn.Module, batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
        return mask_loss(network(batch[0]), batch[1], self.dice_smooth, self.cross_entropy_weight)

    def validate(self, network: nn.Module, data: DataFolders) -> float:
        return pooled_f1((predict(network, frame) > 0.5, mask) for frame, mask in read_pairs(data.prepared, "val"))


def _distractors(frame: np.ndarray, mask: np.ndarray) -> np.ndarray:
    near_object = cv2.dilate(mask.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    return np.argwhere((cv2.blur(centred(frame), (3, 3)) < _DISTRACTOR_LEVEL) & ~near_object)[:, ::-1]
