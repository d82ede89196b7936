"""U-Net, and its variant with residual units and dense skip connections."""

from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import nn

from skysea.vision.layers import conv_block, mask_head, upsample

Levels = Annotated[int, Field(ge=2, le=6)]


class UNet(nn.Module):
    """Ronneberger et al. (2015), with dropout at the two deepest levels and interpolated upsampling."""

    def __init__(
        self, width: PositiveInt, levels: Levels, dropout: Annotated[float, Field(ge=0, lt=1)], inputs: PositiveInt = 1
    ) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(levels)]
        self.encoder = nn.ModuleList(
            nn.Sequential(
                conv_block(before, outputs),
                conv_block(outputs, outputs),
                nn.Dropout(dropout if level >= levels - 2 else 0),
            )
            for level, (before, outputs) in enumerate(zip([inputs, *widths], widths, strict=False))
        )
        self.narrow = nn.ModuleList(conv_block(2 * w, w, 1) for w in widths[-2::-1])
        self.decoder = nn.ModuleList(nn.Sequential(conv_block(2 * w, w), conv_block(w, w)) for w in widths[-2::-1])
        self.head = mask_head(width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        skips: list[torch.Tensor] = []
        for unit in self.encoder:
            x = unit(nn.functional.max_pool2d(x, 2) if skips else x)
            skips.append(x)
        for narrow, unit, skip in zip(self.narrow, self.decoder, skips[-2::-1], strict=True):
            x = unit(torch.cat([skip, upsample(narrow(x), skip)], 1))
        return self.head(x)


class ResidualUnit(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv_block(inputs, outputs), *conv_block(outputs, outputs)[:2])
        self.shortcut = nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.body(x) + self.shortcut(x))


class ResNetUNet(nn.Module):
    """Each fusion unit sees every earlier unit of its level, as in UNet++ (Zhou et al. 2018)."""

    def __init__(self, width: PositiveInt, levels: Levels) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(levels)]
        self.encoder = nn.ModuleList(map(ResidualUnit, [1, *widths], widths))
        self.fusion = nn.ModuleDict(
            {
                f"{level}_{earlier}": ResidualUnit((earlier + 2) * widths[level], widths[level])
                for level in range(levels)
                for earlier in range(1, levels - level)
            }
        )
        self.head = mask_head(width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows: list[list[torch.Tensor]] = []
        for unit in self.encoder:
            x = unit(nn.functional.max_pool2d(rows[-1][0], 2) if rows else x)
            rows.append([x])
            for level in reversed(range(len(rows) - 1)):
                row = rows[level]
                x = self.fusion[f"{level}_{len(row)}"](torch.cat([*row, upsample(x, row[0])], 1))
                row.append(x)
        return self.head(x)
