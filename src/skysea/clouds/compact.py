"""Our own generator for small data: one network for all classes."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import nn

from skysea.clouds.generators import Generator
from skysea.clouds.layers import relit, turned, with_detail
from skysea.vision.adversarial import HINGE, game

_NOISE, _STYLE = 32, 64


class _Maker(nn.Module):
    """Skies are textures: each level is fed fresh noise, and a style sets its channels' gains.

    Each level adds its own colours to the picture, so a plain sky needs none of the fine ones.
    """

    def __init__(self, width: int, count: int, size: int) -> None:
        super().__init__()
        self.sides, widths = [size // 2**level for level in (3, 2, 1)], [4 * width, 3 * width, 2 * width]
        self.classes = nn.Embedding(count, _NOISE)
        self.style = nn.Sequential(
            nn.Linear(2 * _NOISE, _STYLE), nn.LeakyReLU(0.2), nn.Linear(_STYLE, _STYLE), nn.LeakyReLU(0.2)
        )
        self.start, self.colour = nn.Linear(_STYLE, widths[0] * (size // 16) ** 2), nn.Linear(_STYLE, 3)
        self.convolutions = nn.ModuleList(nn.Conv2d(a + 1, b, 3, padding=1) for a, b in pairwise([widths[0], *widths]))
        self.gains = nn.ModuleList(nn.Linear(_STYLE, 2 * channels + 2) for channels in widths)
        self.paints = nn.ModuleList(nn.Conv2d(channels, 3, 1) for channels in widths[:2])
        self.paints.append(nn.Sequential(nn.Conv2d(widths[2], 4, 3, padding=1), nn.PixelShuffle(2)))
        self.tints = nn.Linear(_STYLE, 3)

    def forward(self, noise: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        first, *planes = noise.split([_NOISE, *(side**2 for side in self.sides)], 1)
        style = self.style(torch.cat([first, self.classes(labels)], 1))
        x = self.start(style).unflatten(1, (-1, self.sides[0] // 2, self.sides[0] // 2))
        picture = self.colour(style)[..., None, None]
        for side, plane, convolution, gains, paint in zip(
            self.sides, planes, self.convolutions, self.gains, self.paints, strict=True
        ):
            gain, shift, grain, strength = gains(style)[..., None, None].split(
                [*[convolution.out_channels] * 2, 1, 1], 1
            )
            x = torch.cat([_doubled(x), (0.5 + grain) * plane.view(-1, 1, side, side)], 1)
            x = nn.functional.leaky_relu(
                convolution(x.contiguous(memory_format=torch.channels_last)) * (1 + gain) + shift, 0.2
            )
            layer = paint(x) * (2 * strength - 1).sigmoid()
            if layer.shape[1] == 1:  # The finest detail is in one colour.
                layer = layer * (1 + self.tints(style))[..., None, None]
            picture = nn.functional.interpolate(picture, layer.shape[2:], mode="bilinear") + layer
        return picture


def _doubled(x: torch.Tensor) -> torch.Tensor:
    return nn.functional.interpolate(x, scale_factor=2, mode="bilinear")


class _Judge(nn.Module):
    """A projection discriminator (Miyato and Koyama 2018), which sees only augmented images (Zhao et al. 2020)."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        normed, widths = nn.utils.parametrizations.spectral_norm, [6, width, 2 * width, 4 * width]
        self.levels = nn.ModuleList(normed(nn.Conv2d(a, b, 4, 2, 1)) for a, b in pairwise(widths))
        self.mix = nn.Sequential(normed(nn.Linear(sum(widths), 8 * width)), nn.LeakyReLU(0.2))
        self.verdicts = nn.Linear(8 * width, count + 1)

    def forward(self, images: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        maps = [with_detail(turned(images)).contiguous(memory_format=torch.channels_last)]
        for level in self.levels:
            maps.append(nn.functional.leaky_relu(level(maps[-1]), 0.2))
        verdicts = self.verdicts(self.mix(4 * torch.cat([x.mean((2, 3)) for x in maps], 1)))
        return verdicts[:, -1] + verdicts.gather(1, labels[:, None])[:, 0]


class CompactGan(Generator):
    steps: torch.Tensor

    def __init__(
        self,
        width: PositiveInt,
        averaging: Annotated[float, Field(ge=0, lt=1)],
        exposure: NonNegativeFloat,
        tint: NonNegativeFloat,
        classes: Sequence[str] = (),
        size: int = 0,
    ) -> None:
        """Real images are shown in other light, by `exposure` and `tint`, so that it makes days that it never saw."""
        super().__init__()
        self.maker, self.judge = _Maker(width, len(classes), size), _Judge(width, len(classes))
        self.average = copy.deepcopy(self.maker).requires_grad_(False)
        self.noise_shape = (_NOISE + sum(side**2 for side in self.maker.sides),)
        self.averaging, self.light = averaging, (exposure, tint)
        self.register_buffer("steps", torch.zeros(1))

    def make(self, noise: torch.Tensor, labels: torch.Tensor, images: torch.Tensor | None) -> torch.Tensor:
        return self.average(noise, labels)

    def forward(self, real: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        with torch.no_grad():
            self.steps += 1
            kept = min(self.averaging, float(self.steps / (self.steps + 8)))
            for average, weights in zip(self.average.parameters(), self.maker.parameters(), strict=True):
                average.lerp_(weights, 1 - kept)
        return game(self.judge, relit(real, *self.light), self.maker(self.noise(real), labels), HINGE, labels)
