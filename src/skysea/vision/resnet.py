"""A bottleneck ResNet (He et al. 2016) of any width, whose weights are named as timm's and torchvision's are."""

from typing import Literal

import torch
from torch import nn

from skysea.vision.attention import BlockAttention, SqueezeExcitation

Attention = Literal["none", "se", "cbam"]


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int, attention: Attention = "none") -> None:
        """SE goes into identity blocks, before the last convolution; CBAM into projection blocks, after the sum."""
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = nn.Conv2d(width, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)
        self.conv3, self.bn3 = nn.Conv2d(width, 4 * width, 1, bias=False), nn.BatchNorm2d(4 * width)
        projection = [nn.Conv2d(inputs, 4 * width, 1, stride, bias=False), nn.BatchNorm2d(4 * width)]
        self.downsample = nn.Sequential(*(projection if stride > 1 or inputs != 4 * width else []))
        projects = len(self.downsample) > 0
        self.inner_attention = SqueezeExcitation(width) if attention == "se" and not projects else nn.Identity()
        self.outer_attention = BlockAttention(4 * width) if attention == "cbam" and projects else nn.Identity()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = self.bn1(self.conv1(x)).relu_()
        y = self.inner_attention(self.bn2(self.conv2(y)).relu_())
        return self.outer_attention(self.bn3(self.conv3(y)) + self.downsample(x)).relu_()


class ResNet(nn.Module):
    """Width 64 with blocks (3, 4, 6, 3) is ResNet-50. Returns the maps from `finest_stride` to 32."""

    def __init__(self, width: int, blocks: list[int], finest_stride: int = 8, attention: Attention = "none") -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, width, 7, 2, 3, bias=False), nn.BatchNorm2d(width)
        inputs = width
        for stage, count in enumerate(blocks):
            inner = width * 2**stage
            first = Bottleneck(inputs, inner, 2 if stage else 1, attention)
            rest = (Bottleneck(4 * inner, inner, 1, attention) for _ in range(count - 1))
            self.add_module(f"layer{stage + 1}", nn.Sequential(first, *rest))
            inputs = 4 * inner
        self.channels = [stride * width for stride in (4, 8, 16, 32) if stride >= finest_stride]

    def forward(self, x: torch.Tensor) -> list[torch.Tensor]:
        maps = [nn.functional.max_pool2d(self.bn1(self.conv1(x)).relu_(), 3, 2, 1)]
        for stage in range(1, 5):
            maps.append(self.get_submodule(f"layer{stage}")(maps[-1]))
        return maps[-len(self.channels) :]
