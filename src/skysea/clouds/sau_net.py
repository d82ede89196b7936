"""SAU-NetDCGAN: a U-Net generator whose skips pass through simplified attention, and a PatchGAN discriminator."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import nn

from skysea.clouds.generators import Generator
from skysea.vision.adversarial import CROSS_ENTROPY, game
from skysea.vision.layers import conv_block


class SimplifiedAttention(nn.Module):
    """Each channel is pooled to one value, and weighed by three parameters from its own and its neighbours'."""

    def __init__(self) -> None:
        super().__init__()
        self.weigh = nn.Conv1d(1, 1, 3, padding=1, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * self.weigh(x.mean((2, 3))[:, None])[:, 0].sigmoid()[..., None, None]


class SauNet(nn.Module):
    def __init__(self, width: int, attention: bool) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(4)]
        # With a bias and no normalisation, since the colour of a plain sky is all that there is to it.
        self.first = nn.Sequential(nn.Conv2d(4, width, 3, padding=1, padding_mode="replicate"), nn.LeakyReLU(0.2))
        self.down = nn.ModuleList(conv_block(a, b, 4, 2, nn.LeakyReLU(0.2, inplace=True)) for a, b in pairwise(widths))
        self.skips = nn.ModuleList(SimplifiedAttention() if attention else nn.Identity() for _ in range(3))
        self.up = nn.ModuleList(
            nn.Sequential(nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())
            for inputs, outputs in ((8 * width, 4 * width), (8 * width, 2 * width), (4 * width, width))
        )
        self.last = nn.Sequential(nn.Conv2d(2 * width, 3, 3, padding=1, padding_mode="replicate"), nn.Tanh())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        maps = [self.first(x)]
        for unit in self.down:
            maps.append(unit(maps[-1]))
        x = maps.pop()
        for unit, skip in zip(self.up, self.skips, strict=True):
            x = torch.cat([unit(x), skip(maps.pop())], 1)
        return self.last(x)


def patch_discriminator(width: int) -> nn.Sequential:
    """The paper's table 1: four convolutions, normalised after the second and fourth, then a verdict on each patch."""
    layers: list[nn.Module] = []
    for number, (a, b) in enumerate(pairwise([3, *(width * 2**level for level in range(4))]), 1):
        layers.append(nn.Conv2d(a, b, 4, 2, 1) if number < 4 else nn.Conv2d(a, b, 3, 1, 1))
        layers += [nn.LeakyReLU(0.2), *([nn.BatchNorm2d(b)] if number % 2 == 0 else [])]
    return nn.Sequential(*layers, nn.Conv2d(8 * width, 1, 3, 1, 1))


class SauNetDcgan(Generator):
    """It is given a real image and a plane of noise, and is held to that image by an L1 term."""

    needs_images = True

    def __init__(
        self,
        width: PositiveInt,
        attention: bool,
        l1_weight: NonNegativeFloat,
        classes: Sequence[str] = (),
        size: int = 0,
    ) -> None:
        super().__init__()
        self.noise_shape, self.l1_weight = (1, size, size), l1_weight
        self.maker, self.judge = SauNet(width, attention), patch_discriminator(width)

    def make(self, noise: torch.Tensor, labels: torch.Tensor, images: torch.Tensor | None) -> torch.Tensor:
        assert images is not None
        return self.maker(torch.cat([images, noise], 1).contiguous(memory_format=torch.channels_last))

    def forward(self, real: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        fake = self.make(self.noise(real), labels, real)
        return game(self.judge, real, fake, CROSS_ENTROPY) + self.l1_weight * (fake - real).abs().mean()
