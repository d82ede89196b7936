"""YOLOv5, with a PAN or a weighted BiFPN neck, and YOLOv3. Both find one class."""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import nn

from skysea.vision.detection import BoxNetwork
from skysea.vision.layers import conv_block
from skysea.vision.yolo_head import YoloHead


def _cbl(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    return conv_block(inputs, outputs, kernel, stride, nn.LeakyReLU(0.1, inplace=True))


def _doubled(x: torch.Tensor) -> torch.Tensor:
    return nn.functional.interpolate(x, scale_factor=2)


class Bottleneck(nn.Module):
    def __init__(self, width: int, inner: int, shortcut: bool = True) -> None:
        super().__init__()
        self.body, self.shortcut = nn.Sequential(_cbl(width, inner), _cbl(inner, width, 3)), shortcut

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.body(x) if self.shortcut else self.body(x)


class CrossStage(nn.Module):
    """CSP: half of the channels pass through the bottlenecks, and half go round them."""

    def __init__(self, inputs: int, outputs: int, depth: int, shortcut: bool = False) -> None:
        super().__init__()
        half = outputs // 2
        self.through = nn.Sequential(_cbl(inputs, half), *(Bottleneck(half, half, shortcut) for _ in range(depth)))
        self.round, self.join = _cbl(inputs, half), _cbl(2 * half, outputs)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.join(torch.cat([self.through(x), self.round(x)], 1))


class PyramidPooling(nn.Module):
    """SPP over 5, 9 and 13 cells, each pooled from the last."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow, self.join = _cbl(width, width // 2), _cbl(2 * width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        maps = [self.narrow(x)]
        for _ in range(3):
            maps.append(nn.functional.max_pool2d(maps[-1], 5, 1, 2))
        return self.join(torch.cat(maps, 1))


class WeightedSum(nn.Module):
    """BiFPN's fast normalised fusion (Tan et al. 2020)."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(count))

    def forward(self, *maps: torch.Tensor) -> torch.Tensor:
        weights = self.weights.relu()
        first, *rest = (weight * x for weight, x in zip(weights / (weights.sum() + 1e-4), maps, strict=True))
        return sum(rest, first)


class PathAggregation(nn.Module):
    """PAN: down the pyramid and up again, joining maps side by side."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.narrow5, self.narrow4 = _cbl(4 * width, 2 * width), _cbl(2 * width, width)
        self.down4, self.out3 = CrossStage(4 * width, 2 * width, depth), CrossStage(2 * width, width, depth)
        self.halve3, self.halve4 = _cbl(width, width, 3, 2), _cbl(2 * width, 2 * width, 3, 2)
        self.out4, self.out5 = CrossStage(2 * width, 2 * width, depth), CrossStage(4 * width, 4 * width, depth)

    def forward(self, c3: torch.Tensor, c4: torch.Tensor, c5: torch.Tensor) -> list[torch.Tensor]:
        t5 = self.narrow5(c5)
        t4 = self.narrow4(self.down4(torch.cat([_doubled(t5), c4], 1)))
        p3 = self.out3(torch.cat([_doubled(t4), c3], 1))
        p4 = self.out4(torch.cat([self.halve3(p3), t4], 1))
        return [p3, p4, self.out5(torch.cat([self.halve4(p4), t5], 1))]


class BiFPN(nn.Module):
    """The paper's figure 4: the same two passes with weighted sums, and a shortcut across the middle level."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.narrow5, self.narrow4 = _cbl(4 * width, 2 * width), _cbl(2 * width, width)
        self.halve3, self.halve4 = _cbl(width, 2 * width, 3, 2), _cbl(2 * width, 4 * width, 3, 2)
        self.sums = nn.ModuleList(WeightedSum(count) for count in (2, 2, 3, 2))
        self.nodes = nn.ModuleList(CrossStage(times * width, times * width, depth) for times in (2, 1, 2, 4))

    def forward(self, c3: torch.Tensor, c4: torch.Tensor, c5: torch.Tensor) -> list[torch.Tensor]:
        t4 = self.nodes[0](self.sums[0](_doubled(self.narrow5(c5)), c4))
        p3 = self.nodes[1](self.sums[1](_doubled(self.narrow4(t4)), c3))
        p4 = self.nodes[2](self.sums[2](self.halve3(p3), t4, c4))
        return [p3, p4, self.nodes[3](self.sums[3](self.halve4(p4), c5))]


class _Yolo(BoxNetwork):
    head: YoloHead

    def pyramid(self, images: torch.Tensor) -> list[torch.Tensor]:
        """Maps at strides 8, 16 and 32."""
        raise NotImplementedError

    def prepare(self, sizes: np.ndarray, pretrained: str | None) -> None:
        super().prepare(sizes, pretrained)
        self.head.fit_anchors(sizes)

    def loss(self, images: torch.Tensor, truths: list[np.ndarray]) -> torch.Tensor:
        return self.head.loss(self.pyramid(images), truths)

    def candidates(self, images: torch.Tensor) -> list[torch.Tensor]:
        return list(self.head(self.pyramid(images)))


class YoloV5(_Yolo):
    def __init__(
        self,
        width: Annotated[int, Field(gt=0, multiple_of=2)],
        depths: Annotated[list[PositiveInt], Field(min_length=4, max_length=4)],
        neck: Literal["pan", "bifpn"],
        inputs: PositiveInt = 1,
    ) -> None:
        """Width 32 with depths (1, 3, 3, 1) is YOLOv5s."""
        super().__init__()
        self.focus = _cbl(4 * inputs, width, 3)
        widths = [width * 2**stage for stage in range(5)]
        self.stages = nn.ModuleList(
            nn.Sequential(_cbl(a, b, 3, 2), CrossStage(b, b, depth, shortcut=True))
            for (a, b), depth in zip(pairwise(widths[:4]), depths, strict=False)
        )
        top = widths[4]
        self.stages.append(
            nn.Sequential(_cbl(top // 2, top, 3, 2), PyramidPooling(top), CrossStage(top, top, depths[3]))
        )
        self.neck = (BiFPN if neck == "bifpn" else PathAggregation)(widths[2], depths[3])
        self.head = YoloHead(widths[2:])

    def pyramid(self, images: torch.Tensor) -> list[torch.Tensor]:
        maps = [self.focus(nn.functional.pixel_unshuffle(images, 2).contiguous(memory_format=torch.channels_last))]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return self.neck(*maps[2:])


class YoloV3(_Yolo):
    def __init__(
        self, width: PositiveInt, depths: Annotated[list[PositiveInt], Field(min_length=5, max_length=5)]
    ) -> None:
        """Width 32 with depths (1, 2, 8, 8, 4) is Darknet-53."""
        super().__init__()
        self.stem = _cbl(1, width, 3)
        widths = [width * 2**stage for stage in range(6)]
        self.stages = nn.ModuleList(
            nn.Sequential(_cbl(a, b, 3, 2), *(Bottleneck(b, a) for _ in range(depth)))
            for (a, b), depth in zip(pairwise(widths), depths, strict=True)
        )
        self.mix = nn.ModuleList(
            nn.Sequential(
                _cbl(w + (w // 2 if w < widths[-1] else 0), w // 2),
                *(_cbl(*layer) for layer in 2 * [(w // 2, w, 3), (w, w // 2)]),
            )
            for w in widths[3:]
        )
        self.narrow = nn.ModuleList(_cbl(w, w // 2) for w in widths[3:5])
        self.widen = nn.ModuleList(_cbl(w // 2, w, 3) for w in widths[3:])
        self.head = YoloHead(widths[3:])

    def pyramid(self, images: torch.Tensor) -> list[torch.Tensor]:
        maps = [self.stem(images)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        mixed = [self.mix[2](maps[5])]
        for level in (1, 0):
            mixed.insert(0, self.mix[level](torch.cat([_doubled(self.narrow[level](mixed[0])), maps[3 + level]], 1)))
        return [widen(x) for widen, x in zip(self.widen, mixed, strict=True)]
