"""A small weather classifier, and its training on real and synthetic images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import nn

from skysea.clouds.generators import as_tensor
from skysea.clouds.layers import relit, turned, with_detail
from skysea.clouds.photos import Photos, read_photos
from skysea.vision.augment import Share
from skysea.vision.layers import conv_block
from skysea.vision.samples import DataFolders

_BATCH = 256


class SkyClassifier(nn.Module):
    def __init__(self, width: PositiveInt, classes: Sequence[str] = (), size: int = 0) -> None:
        super().__init__()
        widths = [6, width, 2 * width, 3 * width, 4 * width]
        self.levels = nn.ModuleList(conv_block(a, b, 3, 2) for a, b in pairwise(widths))
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(sum(widths[1:]), len(classes)))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """Skies are told apart by texture at several scales, so every level is pooled."""
        maps = [with_detail(images).contiguous(memory_format=torch.channels_last)]
        for level in self.levels:
            maps.append(level(maps[-1]))
        return self.head(torch.cat([x.mean((2, 3)) for x in maps[1:]], 1))


@torch.inference_mode()
def probabilities(network: Any, images: np.ndarray) -> np.ndarray:
    device = next(network.parameters()).device
    batches = (as_tensor(images[first : first + _BATCH]).to(device) for first in range(0, len(images), _BATCH))
    return torch.cat([network(batch).float().softmax(1) for batch in batches]).cpu().numpy()


@dataclass(frozen=True)
class Classification:
    classic: bool
    """Flips, turns, crops and changes of light."""
    zoom: NonNegativeFloat
    exposure: NonNegativeFloat
    tint: NonNegativeFloat
    synthetic_share: Share
    """Of each batch, if the run names a synthesis."""

    def start(self, network: nn.Module, data: DataFolders) -> None:
        """It trains from scratch."""

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], tuple[torch.Tensor, ...]]:
        real, file = read_photos(data.prepared, "train"), data.augmented / "added.npz"
        added = Photos(**np.load(file), captures=[]) if file.exists() else real

        def batch(size: int, done: float, rng: np.random.Generator) -> tuple[torch.Tensor, ...]:
            share = round(size * self.synthetic_share)
            parts = [source.balanced(count, rng) for source, count in ((real, size - share), (added, share)) if count]
            images, labels = map(np.concatenate, zip(*parts, strict=True))
            return as_tensor(images), torch.from_numpy(labels)

        return batch

    def loss(self, network: nn.Module, batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
        images, labels = batch
        if self.classic:
            images = relit(turned(self._cropped(images)), self.exposure, self.tint)
        return nn.functional.cross_entropy(network(images), labels, label_smoothing=0.05)

    def validate(self, network: nn.Module, data: DataFolders) -> float:
        """Balanced accuracy."""
        photos = read_photos(data.prepared, "val")
        is_right = probabilities(network, photos.images).argmax(axis=1) == photos.labels
        return float(np.mean([is_right[photos.labels == label].mean() for label in np.unique(photos.labels)]))

    def _cropped(self, images: torch.Tensor) -> torch.Tensor:
        """Half of them; the rest keep their sharpness."""
        draws = torch.rand(len(images), 4, device=images.device)
        sides = (-self.zoom * draws[:, :1] * (draws[:, 1:2] < 0.5)).exp()
        shifts = (1 - sides) * (2 * draws[:, 2:] - 1)
        moves = torch.cat([sides[..., None] * torch.eye(2, device=images.device), shifts[..., None]], 2)
        grid = nn.functional.affine_grid(moves, list(images.shape), align_corners=False)
        return nn.functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
