"""Our own network for thin objects: a narrow U-Net that never works at full resolution."""

from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import nn

from skysea.vision.layers import Residual, conv_block, mask_head


class CompactNet(nn.Module):
    """The stem packs 2x2 pixels into channels and the head unpacks them, so edges stay sharp."""

    def __init__(
        self, widths: Annotated[list[PositiveInt], Field(min_length=2, max_length=5)], inputs: PositiveInt = 1
    ) -> None:
        super().__init__()
        self.encoder = nn.ModuleList([nn.Sequential(conv_block(inputs, widths[0], 6, 2), Residual(widths[0]))])
        self.encoder.extend(nn.Sequential(conv_block(a, b, stride=2), Residual(b)) for a, b in pairwise(widths))
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.decoder = nn.ModuleList(Residual(width) for width in widths[:-1])
        self.head = nn.Sequential(mask_head(widths[0], 4, 3), nn.PixelShuffle(2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        skips = []
        for unit in self.encoder:
            x = unit(x)
            skips.append(x)
        for level in reversed(range(len(self.decoder))):
            x = self.decoder[level](skips[level] + nn.functional.interpolate(self.narrow[level](x), scale_factor=2))
        return self.head(x)
