"""CycleGAN (Zhu et al. 2017) from pasted images to training images, plain or with the masks of Chen et al."""

from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import nn

from skysea.vision.adversarial import LEAST_SQUARES, PatchDiscriminator, game


def masked_l1(made: torch.Tensor, original: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The paper's equations 8 and 9: K mean |A (made - original)|, where K is all pixels over masked ones."""
    return (mask * (made - original)).abs().sum() / mask.sum().clamp(min=1)


def _normed(convolution: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
    # One channel to a group is instance normalisation, and runs faster on a CPU.
    return [convolution, nn.GroupNorm(convolution.out_channels, convolution.out_channels), nn.ReLU(inplace=True)]


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        first, second = (_normed(nn.Conv2d(width, width, 3, padding=1, bias=False)) for _ in range(2))
        self.body = nn.Sequential(*first, *second[:2])

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.body(x)


class Generator(nn.Sequential):
    """Images run from -1 to 1."""

    def __init__(self, width: int, blocks: int, edge_kernel: int) -> None:
        edge = {"kernel_size": edge_kernel, "padding": edge_kernel // 2, "padding_mode": "reflect"}
        super().__init__(
            *_normed(nn.Conv2d(1, width, bias=False, **edge)),  # type: ignore[arg-type]
            *_normed(nn.Conv2d(width, 2 * width, 3, 2, 1, bias=False)),
            *_normed(nn.Conv2d(2 * width, 4 * width, 3, 2, 1, bias=False)),
            *(_Block(4 * width) for _ in range(blocks)),
            *_normed(nn.ConvTranspose2d(4 * width, 2 * width, 3, 2, 1, 1, bias=False)),
            *_normed(nn.ConvTranspose2d(2 * width, width, 3, 2, 1, 1, bias=False)),
            nn.Conv2d(width, 1, **edge),  # type: ignore[arg-type]
            nn.Tanh(),
        )


class CycleGan(nn.Module):
    def __init__(
        self,
        width: PositiveInt,
        blocks: PositiveInt,
        edge_kernel: Annotated[int, Field(ge=3, le=7)],
        masked: bool,
        cycle_weight: NonNegativeFloat,
        identity_weight: NonNegativeFloat,
    ) -> None:
        super().__init__()
        self.to_real, self.to_pasted = (Generator(width, blocks, edge_kernel | 1) for _ in range(2))
        self.judge_real, self.judge_pasted = (PatchDiscriminator(1, width) for _ in range(2))
        self.masked, self.cycle_weight, self.identity_weight = masked, cycle_weight, identity_weight

    def forward(self, pasted: torch.Tensor, mask: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        """The paper's equation 14."""
        mask = mask if self.masked else torch.ones_like(mask)
        as_real, as_pasted = self.to_real(pasted), self.to_pasted(real)
        games = game(self.judge_real, real, as_real, LEAST_SQUARES)
        games = games + game(self.judge_pasted, pasted, as_pasted, LEAST_SQUARES)
        cycles = masked_l1(self.to_pasted(as_real), pasted, mask) + (self.to_real(as_pasted) - real).abs().mean()
        return games + self.cycle_weight * cycles + self.identity_weight * masked_l1(as_real, pasted, mask)
