"""Our own wave detector: a plain residual pyramid that predicts one box in each cell."""

from itertools import pairwise
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import nn

from skysea.vision.detection import BoxNetwork, complete_iou
from skysea.vision.layers import Residual, conv_block, mask_head

_STRIDE = 8
_CORE_SHARE = 0.5


class CompactNet(BoxNetwork):
    def __init__(self, widths: Annotated[list[PositiveInt], Field(min_length=5, max_length=5)]) -> None:
        """The widths are at strides 2 to 32."""
        super().__init__()
        self.stem = conv_block(4, widths[0])
        self.down = nn.ModuleList(
            nn.Sequential(conv_block(a, b, 3, 2), *(Residual(b) for _ in range(depth)))
            for (a, b), depth in zip(pairwise(widths), (1, 1, 2, 2), strict=True)
        )
        self.narrow = nn.ModuleList(conv_block(a, b, 1) for a, b in pairwise(widths[:1:-1]))
        self.up = nn.ModuleList(Residual(width) for width in widths[3:1:-1])
        self.head = mask_head(widths[2], 5, bias=0.0)

    def candidates(self, images: torch.Tensor) -> list[torch.Tensor]:
        boxes, logits = self._outputs(images)
        return list(torch.cat([boxes, logits.sigmoid()[..., None]], -1))

    def loss(self, images: torch.Tensor, truths: list[np.ndarray]) -> torch.Tensor:
        """CIoU in each box's core, and a focal loss against the IoU that is reached there (Li et al. 2020)."""
        boxes, logits = self._outputs(images)
        centres = _centres(images).cpu().numpy()
        wanted, weights = (
            torch.from_numpy(np.concatenate(part)).to(images.device)
            for part in zip(*(_cores(truth, centres) for truth in truths), strict=True)
        )
        core, logits = weights.nonzero()[:, 0], logits.flatten()
        iou = complete_iou(boxes.flatten(0, 1).index_select(0, core), wanted[core])
        target = torch.zeros_like(logits).index_copy_(0, core, iou.detach().clamp(min=0))
        focal = nn.functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
        focal = focal * (logits.sigmoid() - target).square() * torch.where(weights > 0, weights, 0.1)
        return (focal.sum() + 2 * (weights[core] * (1 - iou)).sum()) / weights.sum().clamp(min=1)

    def _outputs(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each cell's box and its logit."""
        # Unshuffling keeps every pixel: the shortest waves are three of them long.
        maps = [self.stem(nn.functional.pixel_unshuffle(images, 2).contiguous(memory_format=torch.channels_last))]
        for stage in self.down:
            maps.append(stage(maps[-1]))
        x = maps.pop()
        for narrow, unit in zip(self.narrow, self.up, strict=True):
            x = unit(maps.pop() + nn.functional.interpolate(narrow(x), scale_factor=2))
        raw = self.head(x).float().permute(0, 2, 3, 1).flatten(1, 2)
        reach, centres = 3 * _STRIDE * raw[..., :4].clamp(max=4).exp(), _centres(images)
        return torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], -1), raw[..., 4] - 4


def _centres(images: torch.Tensor) -> torch.Tensor:
    rows, columns = (torch.arange(_STRIDE / 2, length, _STRIDE, device=images.device) for length in images.shape[2:])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1).flatten(0, 1)


def _cores(truth: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's box, and its weight. Small boxes have few cells, which weigh more, and win where boxes meet."""
    wanted, weights = np.zeros((len(centres), 4), np.float32), np.zeros(len(centres), np.float32)
    for box in truth[np.argsort(-(truth[:, 2:4] - truth[:, :2]).prod(axis=1)), :4]:
        half = np.maximum(_CORE_SHARE * (box[2:] - box[:2]) / 2, 0.75 * _STRIDE)
        core = np.square((centres - (box[:2] + box[2:]) / 2) / half).sum(axis=1) <= 1
        wanted[core], weights[core] = box, max(core.sum(), 1) ** -0.5
    return wanted, weights
