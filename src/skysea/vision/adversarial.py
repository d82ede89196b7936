"""What adversarial networks share: a patch discriminator, the losses, and their training task."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import nn
from torch.nn.functional import softplus

from skysea.vision.samples import DataFolders


class PatchDiscriminator(nn.Sequential):
    """Judges each patch of 70 px (Isola et al. 2017)."""

    def __init__(self, channels: int, width: int) -> None:
        layers: list[nn.Module] = [nn.Conv2d(channels, width, 4, 2, 1), nn.LeakyReLU(0.2, inplace=True)]
        for (a, b), stride in zip(pairwise(width * 2**level for level in range(4)), (2, 2, 1), strict=True):
            layers += [nn.Conv2d(a, b, 4, stride, 1, bias=False), nn.GroupNorm(b, b), nn.LeakyReLU(0.2, inplace=True)]
        super().__init__(*layers, nn.Conv2d(8 * width, 1, 4, 1, 1))


@dataclass(frozen=True)
class Rules:
    """Losses from a discriminator's verdicts: the generator's, and its own on real and on generated images."""

    fooling: Callable[[torch.Tensor], torch.Tensor]
    on_real: Callable[[torch.Tensor], torch.Tensor]
    on_fake: Callable[[torch.Tensor], torch.Tensor]


# Mao et al. 2017; Goodfellow et al. 2014, in the form that does not saturate; Arjovsky et al. 2017; Lim and Ye 2017.
LEAST_SQUARES = Rules(lambda x: (x - 1) ** 2, lambda x: (x - 1) ** 2 / 2, lambda x: x**2 / 2)
CROSS_ENTROPY = Rules(lambda x: softplus(-x), lambda x: softplus(-x), softplus)
WASSERSTEIN = Rules(torch.neg, torch.neg, torch.positive)
HINGE = Rules(torch.neg, lambda x: (1 - x).relu(), lambda x: (1 + x).relu())


def game(judge: nn.Module, real: torch.Tensor, fake: torch.Tensor, rules: Rules, *told: torch.Tensor) -> torch.Tensor:
    """Both sides' losses. Each reaches only its own side's weights, so one step trains both."""
    loss = rules.on_real(judge(real, *told)).mean() + rules.on_fake(judge(fake.detach(), *told)).mean()
    if not fake.requires_grad:
        return loss
    with _frozen(judge):
        return loss + rules.fooling(judge(fake, *told)).mean()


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
