"""What adversarial networks share: a patch discriminator, least-squares losses, and their training task."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import torch
from torch import nn

from skysea.vision.samples import DataFolders


class PatchDiscriminator(nn.Sequential):
    """Judges each patch of 70 px (Isola et al. 2017)."""

    def __init__(self, channels: int, width: int) -> None:
        layers: list[nn.Module] = [nn.Conv2d(channels, width, 4, 2, 1), nn.LeakyReLU(0.2, inplace=True)]
        for (a, b), stride in zip(pairwise(width * 2**level for level in range(4)), (2, 2, 1), strict=True):
            layers += [nn.Conv2d(a, b, 4, stride, 1, bias=False), nn.GroupNorm(b, b), nn.LeakyReLU(0.2, inplace=True)]
        super().__init__(*layers, nn.Conv2d(8 * width, 1, 4, 1, 1))


def least_squares_game(discriminator: nn.Module, real: torch.Tensor, fake: torch.Tensor) -> torch.Tensor:
    """Both sides' losses (Mao et al. 2017). Each reaches only its own side's weights, so one step trains both."""
    with _frozen(discriminator):
        fooling = (discriminator(fake) - 1).square().mean()
    on_real, on_fake = discriminator(torch.cat([real, fake.detach()])).chunk(2)
    return fooling + ((on_real - 1).square().mean() + on_fake.square().mean()) / 2


@contextmanager
def _frozen(network: nn.Module) -> Iterator[None]:
    network.requires_grad_(False)
    yield
    network.requires_grad_(True)


class Adversarial:
    """All of a task but its batches, for a network that returns its own loss."""

    def start(self, network: nn.Module, data: DataFolders) -> None:
        """The spread that DCGAN set, and that CycleGAN kept."""
        for name, weights in network.named_parameters():
            if weights.ndim == 4:
                nn.init.normal_(weights, std=0.02)
            elif name.endswith("bias"):
                nn.init.zeros_(weights)

    def loss(self, network: nn.Module, batch: tuple[Any, ...]) -> torch.Tensor:
        return network(*batch)

    def validate(self, network: nn.Module, data: DataFolders) -> float:
        """No loss shows how good a generator is. A score of zero keeps the last weights."""
        return 0.0
