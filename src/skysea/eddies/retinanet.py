"""RetinaNet (Lin et al. 2017) with the rotated anchors of Du et al., or with horizontal ones."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import nn

from skysea.eddies.anchors import Anchors, decode
from skysea.eddies.scene import CLASSES, LEAST_SCORE, Prediction, Scene
from skysea.vision.boxes import suppress
from skysea.vision.resnet import ResNet
from skysea.vision.tiles import detect_in_tiles

_PRIOR = 0.002
_NORM_GROUPS = 4


def colours(rgb: torch.Tensor) -> torch.Tensor:
    """The chart as the paper's network sees it, and as pretrained weights expect it."""
    return (rgb - 114) / 58


def slopes(rgb: torch.Tensor) -> torch.Tensor:
    """Ours: the slope of the chart's redness, nearly stripped of its size, and the chart's lines.

    A weak eddy then looks like a strong one, which a short training has no time to learn.
    """
    red, blue = rgb[:, :1], rgb[:, 2:]
    redness = nn.functional.avg_pool2d(nn.functional.pad(red - blue, (4, 4, 4, 4), "replicate"), 3, 1)
    across, down = redness[..., 3:-3, 6:] - redness[..., 3:-3, :-6], redness[..., 6:, 3:-3] - redness[..., :-6, 3:-3]
    size = (across * across + down * down + 1) ** 0.4
    features = torch.cat([across / size, down / size, (red + blue - 290) / 200], 1)
    return features.contiguous(memory_format=torch.channels_last)


class FeaturePyramid(nn.Module):
    """P3 to P7, as the paper's section 1.3.1 builds them."""

    def __init__(self, channels: list[int], width: int) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(nn.Conv2d(inputs, width, 1) for inputs in channels)
        self.smooth = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in channels)
        self.p6, self.p7 = nn.Conv2d(channels[-1], width, 3, 2, 1), nn.Conv2d(width, width, 3, 2, 1)

    def forward(self, maps: list[torch.Tensor]) -> list[torch.Tensor]:
        merged = [lateral(x) for lateral, x in zip(self.lateral, maps, strict=True)]
        for level in (1, 0):
            height, width = merged[level].shape[-2:]
            merged[level] = (
                merged[level] + nn.functional.interpolate(merged[level + 1], scale_factor=2)[..., :height, :width]
            )
        p6 = self.p6(maps[-1])
        return [*(smooth(x) for smooth, x in zip(self.smooth, merged, strict=True)), p6, self.p7(p6.relu())]


@dataclass
class Outputs:
    logits: torch.Tensor
    """(images, anchors, classes)"""
    box_features: list[torch.Tensor]


class RetinaNet(nn.Module):
    threshold: torch.Tensor
    """The score that gave the best F1 in validation."""

    def __init__(
        self,
        width: PositiveInt,
        blocks: Annotated[list[PositiveInt], Field(min_length=4, max_length=4)],
        pyramid_width: Annotated[int, Field(gt=0, multiple_of=_NORM_GROUPS)],
        head_depth: PositiveInt,
        bases: Annotated[list[PositiveFloat], Field(min_length=5, max_length=5)],
        scales: Annotated[list[PositiveFloat], Field(min_length=1)],
        ratios: Annotated[list[PositiveFloat], Field(min_length=1)],
        angles: Annotated[list[Annotated[float, Field(ge=-90, lt=0)]], Field(min_length=1)],
        tile_px: Annotated[int, Field(ge=160)],
        overlap_px: NonNegativeInt,
        nms_iou: Annotated[float, Field(gt=0, lt=1)],
        features: Literal["colours", "slopes"],
    ) -> None:
        """With -90 as its only angle, the model is horizontal."""
        super().__init__()
        self.anchors, self.is_rotated = Anchors(bases, scales, ratios, angles), angles != [-90]
        self.tile_px, self.overlap_px, self.nms_iou = tile_px, min(overlap_px, tile_px // 2), nms_iou
        self.features = colours if features == "colours" else slopes
        self.backbone = ResNet(width, blocks)
        self.pyramid = FeaturePyramid(self.backbone.channels, pyramid_width)
        self.class_tower, self.box_tower = (_tower(pyramid_width, head_depth) for _ in range(2))
        self.classify = nn.Conv2d(pyramid_width, self.anchors.per_cell * len(CLASSES), 3, padding=1)
        self.regress = nn.Linear(9 * pyramid_width, self.anchors.per_cell * (5 if self.is_rotated else 4))
        for layer, bias in ((self.classify, math.log(_PRIOR / (1 - _PRIOR))), (self.regress, 0.0)):
            assert layer.bias is not None
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.constant_(layer.bias, bias)
        self.register_buffer("threshold", torch.tensor(0.5))

    def forward(self, images: torch.Tensor, wanted: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Every anchor's logits, and the offsets of the `wanted` anchors, numbered on through the batch."""
        outputs = self._outputs(images)
        return outputs.logits, self._offsets(outputs, wanted)

    def _outputs(self, images: torch.Tensor) -> Outputs:
        """`images` are 8-bit RGB: (images, rows, columns, 3)."""
        levels = self.pyramid(self.backbone(self.features(images.permute(0, 3, 1, 2).float())))
        logits = [
            self.classify(self.class_tower(x)).permute(0, 2, 3, 1).reshape(len(x), -1, len(CLASSES)) for x in levels
        ]
        return Outputs(torch.cat(logits, 1).float(), [self.box_tower(x) for x in levels])

    def _offsets(self, outputs: Outputs, wanted: torch.Tensor) -> torch.Tensor:
        """The last 3x3 convolution, which has 630 outputs, is computed only at the cells that need it."""
        per_cell, maps = self.anchors.per_cell, outputs.box_features
        cells, places = torch.unique(wanted // per_cell, return_inverse=True)
        features = torch.cat([x.permute(0, 2, 3, 1).flatten(1, 2) for x in maps], 1)
        images, count = cells // features.shape[1], features.shape[1]
        neighbours = _neighbours([x.shape[-1] for x in maps]).to(cells.device)[cells % count]
        padded = nn.functional.pad(features, (0, 0, 0, 1)).flatten(0, 1)
        patches = padded.index_select(0, (images[:, None] * (count + 1) + neighbours).flatten())
        offsets = self.regress(patches.view(-1, self.regress.in_features)).view(
            -1, self.regress.out_features // per_cell
        )
        return offsets.index_select(0, places * per_cell + wanted % per_cell).float()

    @torch.inference_mode()
    def detect_tile(self, tile: np.ndarray) -> np.ndarray:
        """Each cell's best anchor is a candidate, so no cap on their number is needed."""
        outputs = self._outputs(torch.from_numpy(tile)[None].to(self.threshold.device))
        by_cell = outputs.logits.view(-1, self.anchors.per_cell * len(CLASSES))
        cells = torch.nonzero(by_cell.amax(1).sigmoid() > LEAST_SCORE)[:, 0]
        logits, best = by_cell[cells].max(1)
        wanted = cells * self.anchors.per_cell + best // len(CLASSES)
        boxes = decode(
            self._offsets(outputs, wanted).cpu().numpy(), self.anchors.boxes(wanted.cpu().numpy(), len(tile))
        )
        return suppress(np.column_stack([boxes, best.cpu() % len(CLASSES), logits.sigmoid().cpu()]), self.nms_iou)


def predict(network: RetinaNet, scene: Scene) -> Prediction:
    boxes = detect_in_tiles(scene.image, network.detect_tile, network.tile_px, network.overlap_px, network.nms_iou)
    return Prediction(boxes, float(network.threshold), network.is_rotated)


def _tower(width: int, depth: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for _ in range(depth):
        layers += [nn.Conv2d(width, width, 3, padding=1), nn.GroupNorm(_NORM_GROUPS, width), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


def _neighbours(sides: list[int]) -> torch.Tensor:
    """Each cell's 3x3 neighbourhood, as cell numbers. Beyond an edge stands the number after the last."""
    firsts = np.cumsum([0, *np.square(sides)])
    grids = (np.arange(first, first + side**2).reshape(side, side) for first, side in zip(firsts, sides, strict=False))
    padded = (np.pad(grid, 1, constant_values=firsts[-1]) for grid in grids)
    windows = [np.lib.stride_tricks.sliding_window_view(grid, (3, 3)).reshape(-1, 9) for grid in padded]
    return torch.from_numpy(np.concatenate(windows))
