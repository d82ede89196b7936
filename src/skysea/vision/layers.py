"""Building blocks that several networks share."""

import torch
from torch import nn


def conv_block(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, activation: nn.Module | None = None
) -> nn.Sequential:
    """Convolution, batch normalisation and, by default, ReLU."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), activation or nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = conv_block(width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.body(x)


def mask_head(inputs: int, outputs: int = 1, kernel: int = 1, bias: float = -3.0) -> nn.Conv2d:
    """Logits that start at "background", which nearly every pixel is."""
    head = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
    assert head.bias is not None
    nn.init.constant_(head.bias, bias)
    return head


def upsample(features: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    return nn.functional.interpolate(features, like.shape[-2:], mode="bilinear")
