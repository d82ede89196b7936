"""Pasted images, restyled by a CycleGAN that trains on the training split alone."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field

from skysea.vision.adversarial import Adversarial
from skysea.vision.boxed import Boxed, read_split
from skysea.vision.samples import DataFolders
from skysea.waves.alterations import Draw, Paste
from skysea.waves.cyclegan import CycleGan

_SEED = 0


@dataclass(frozen=True)
class Translation(Adversarial):
    paste: Paste
    crop_px: Annotated[int, Field(ge=32, multiple_of=4)]

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], tuple[torch.Tensor, ...]]:
        samples, paste = read_split(data.prepared, "train"), self.paste(data.prepared)

        def batch(size: int, done: float, rng: np.random.Generator) -> tuple[torch.Tensor, ...]:
            pasted, masks = zip(*(self._crop(paste(rng), rng) for _ in range(size)), strict=True)
            real = [self._crop(samples[index], rng)[0] for index in rng.integers(len(samples), size=size)]
            return _as_tensor(np.stack(pasted)), torch.from_numpy(np.stack(masks))[:, None], _as_tensor(np.stack(real))

        return batch

    def _crop(self, sample: Boxed, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A part of the image and of its mask, near a box if there is one."""
        image, boxes = sample
        mask, side = np.zeros(image.shape, np.float32), min(self.crop_px, len(image))
        for left, top, right, bottom in np.rint(boxes[:, :4]).astype(int):
            mask[top:bottom, left:right] = 1
        box = boxes[rng.integers(len(boxes))] if len(boxes) else np.array([0, 0, *image.shape])
        corner = rng.uniform(box[:2], box[2:4]) - side * rng.uniform(0.1, 0.9, 2)
        left, top = np.clip(corner, 0, len(image) - side).astype(int)
        return image[top : top + side, left : left + side], mask[top : top + side, left : left + side]


@dataclass(frozen=True)
class Restyle:
    network: CycleGan
    train: Any
    """The pipeline's trainer, with a `Translation` for its task."""

    def __call__(self, prepared: Path, checkpoint: Path) -> Draw:
        data, paste = DataFolders(prepared, prepared), self.train.task.paste(prepared)
        progress = self.train.fit(lambda: self.network, data, _SEED, checkpoint, lambda curve: None)
        self.network.load_state_dict(progress.weights)
        generator = self.network.to_real.to(progress.device).eval()

        @torch.inference_mode()
        def draw(rng: np.random.Generator) -> Boxed:
            image, boxes = paste(rng)
            made = generator(_as_tensor(image[None]).to(progress.device))[0, 0]
            return (127.5 * (made + 1)).round().byte().cpu().numpy(), boxes

        return draw


def _as_tensor(images: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(images)[:, None] / 127.5 - 1
