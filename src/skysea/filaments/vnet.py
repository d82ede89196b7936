"""The 2-D V-Net of Xin and Shang, with each of their three additions switchable."""

from typing import Annotated

import torch
from pydantic import Field
from torch import nn

from skysea.vision.layers import mask_head, upsample

CONVOLUTIONS_PER_LEVEL = (1, 2, 3, 3, 3, 3)
ATTENDED_LEVELS = (1, 2)
SUPERVISED_MAPS = 4


def _activated(convolution: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels), nn.PReLU())


def _conv(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return _activated(nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False))


class Inception(nn.Module):
    """The paper's figure 6: four scales side by side."""

    def __init__(self, width: int) -> None:
        super().__init__()
        part = width // 4
        self.branches = nn.ModuleList(
            [
                _conv(1, width - 3 * part, 1),
                nn.Sequential(_conv(1, part, 1), _conv(part, part, 3)),
                nn.Sequential(_conv(1, part, 1), _conv(part, part, 5)),
                nn.Sequential(nn.MaxPool2d(3, 1, 1), _conv(1, part, 1)),
            ]
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        features = torch.cat([branch(x) for branch in self.branches], 1)
        return features.contiguous(memory_format=torch.channels_last)


class SpatialAttention(nn.Module):
    """The paper's figure 7: a weight for each position, from its channels' mean and maximum."""

    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Conv2d(2, 1, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        pooled = torch.cat([x.mean(1, keepdim=True), x.amax(1, keepdim=True)], 1)
        return x * torch.sigmoid(self.mix(pooled))


class DeepSupervision(nn.Module):
    """The paper's figure 8: the decoder's maps, each scored, enlarged and summed."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.heads = nn.ModuleList(mask_head(width, bias=-3.0 / len(widths)) for width in widths)

    def forward(self, maps: list[torch.Tensor]) -> torch.Tensor:
        """`maps` run from fine to coarse."""
        logits = self.heads[0](maps[0])
        for head, features in zip(self.heads[1:], maps[1:], strict=False):
            logits = logits + upsample(head(features), logits)
        return logits


class Unit(nn.Module):
    """5x5 convolutions with a residual connection; a decoder unit also takes the encoder's map."""

    def __init__(self, inputs: int, width: int, count: int) -> None:
        super().__init__()
        self.body = nn.Sequential(*(_conv(width if index else inputs, width, 5) for index in range(count)))

    def forward(self, x: torch.Tensor, *skip: torch.Tensor) -> torch.Tensor:
        return self.body(torch.cat([x, *skip], 1) if skip else x) + x


class VNet(nn.Module):
    def __init__(
        self,
        width: Annotated[int, Field(ge=4)],
        levels: Annotated[int, Field(ge=3, le=6)],
        inception: bool = False,
        attention: bool = False,
        deep_supervision: bool = False,
    ) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(levels)]
        counts = CONVOLUTIONS_PER_LEVEL
        stem = [Inception(width), Unit(width, width, counts[0])] if inception else [Unit(1, width, counts[0])]
        self.encoder = nn.ModuleList([nn.Sequential(*stem)])
        for level, w in enumerate(widths[1:], 1):
            layers = [_activated(nn.Conv2d(w // 2, w, 2, 2, bias=False)), Unit(w, w, counts[level])]
            if attention and level in ATTENDED_LEVELS:
                layers.append(SpatialAttention())
            self.encoder.append(nn.Sequential(*layers))
        self.up = nn.ModuleList(_activated(nn.ConvTranspose2d(2 * w, w, 2, 2, bias=False)) for w in widths[:-1])
        self.decoder = nn.ModuleList(Unit(2 * w, w, count) for w, count in zip(widths[:-1], counts, strict=False))
        self.head = DeepSupervision(widths[: SUPERVISED_MAPS if deep_supervision else 1])

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        maps = []
        for unit in self.encoder:
            x = unit(x)
            maps.append(x)
        for level in reversed(range(len(self.decoder))):
            maps[level] = self.decoder[level](self.up[level](maps[level + 1]), maps[level])
        return self.head(maps)
