"""Attention over channels and over places."""

import torch
from torch import nn

_REDUCTION, _NARROWEST = 16, 4


def _bottleneck(channels: int) -> nn.Sequential:
    hidden = max(channels // _REDUCTION, _NARROWEST)
    return nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, channels))


class SqueezeExcitation(nn.Module):
    """SE (Hu et al. 2018): each channel is weighed by what the means of all of them say."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weigh = _bottleneck(channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * self.weigh(x.mean((2, 3))).sigmoid()[..., None, None]


class BlockAttention(nn.Module):
    """CBAM (Woo et al. 2018): channels, then places, each weighed by its mean and its maximum."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels, self.places = _bottleneck(channels), nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        strongest = nn.functional.adaptive_max_pool2d(x, 1).flatten(1)
        x = x * (self.channels(x.mean((2, 3))) + self.channels(strongest)).sigmoid()[..., None, None]
        return x * self.places(torch.stack([x.mean(1), x.max(1).values], 1)).sigmoid()
