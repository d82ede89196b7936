"""YOLO's head: three fitted anchors on each of three levels, and its loss."""

import numpy as np
import torch
from torch import nn

from skysea.vision.detection import complete_iou
from skysea.vision.layers import mask_head

STRIDES = (8, 16, 32)
_PER_CELL = 3
_LARGEST_RATIO = 4.0
_BOX_GAIN, _LEVEL_GAINS = 0.05, (4.0, 1.0, 0.4)


def fitted_anchors(sizes: np.ndarray, count: int) -> np.ndarray:
    """k-means of the boxes' log widths and heights, from small to large."""
    logs = np.log(np.maximum(sizes, 1))
    logs = logs[np.argsort(logs.sum(axis=1), kind="stable")]
    centres = logs[((np.arange(count) + 0.5) * len(logs) / count).astype(int)]
    for _ in range(30):
        nearest = np.square(logs[:, None] - centres).sum(axis=2).argmin(axis=1)
        for index in np.unique(nearest):
            centres[index] = logs[nearest == index].mean(axis=0)
    return np.exp(centres[np.argsort(centres.sum(axis=1))])


class YoloHead(nn.Module):
    anchors: torch.Tensor
    """Widths and heights: (levels, per cell, 2)."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.outputs = nn.ModuleList(mask_head(width, 5 * _PER_CELL, bias=0.0) for width in widths)
        self.register_buffer("anchors", torch.tensor(STRIDES)[:, None, None] * torch.full((1, _PER_CELL, 2), 4.0))

    def fit_anchors(self, sizes: np.ndarray) -> None:
        self.anchors[:] = torch.from_numpy(fitted_anchors(sizes, len(STRIDES) * _PER_CELL)).view_as(self.anchors)

    def forward(self, maps: list[torch.Tensor]) -> torch.Tensor:
        """Corners and scores: (images, boxes, 5)."""
        found = []
        for level, raw in enumerate(self._raw(maps)):
            rows, columns = (torch.arange(length, device=raw.device) for length in raw.shape[1:3])
            cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1)[:, :, None]
            boxes = _decoded(raw, cells, self.anchors[level], STRIDES[level])
            found.append(torch.cat([boxes, raw[..., 4:].sigmoid()], -1).flatten(1, 3))
        return torch.cat(found, 1)

    def loss(self, maps: list[torch.Tensor], truths: list[np.ndarray]) -> torch.Tensor:
        """CIoU on the answering anchors, and objectness against the IoU that each reaches."""
        boxes = np.vstack([truth[:, :4] for truth in truths])
        images = np.repeat(np.arange(len(truths)), [len(truth) for truth in truths])
        total = torch.zeros((), device=self.anchors.device)
        for level, raw in enumerate(self._raw(maps)):
            sizes = self.anchors[level].cpu().numpy()
            owners, slots, squares = _answering(boxes, sizes, STRIDES[level], raw.shape[2:0:-1])
            numbers = np.ravel_multi_index((images[owners], squares[:, 1], squares[:, 0], slots), raw.shape[:4])
            arrays = numbers, slots, squares, boxes[owners].astype(np.float32)
            places, anchors, cells, wanted = (torch.from_numpy(x).to(raw.device) for x in arrays)
            raw = raw.reshape(-1, 5)
            target = torch.zeros_like(raw[:, 4])
            if len(places):
                chosen = raw.index_select(0, places)
                iou = complete_iou(_decoded(chosen, cells, self.anchors[level][anchors], STRIDES[level]), wanted)
                total = total + _BOX_GAIN * (1 - iou).mean()
                target.scatter_reduce_(0, places, iou.detach().clamp(min=0), "amax")
            total = total + _LEVEL_GAINS[level] * nn.functional.binary_cross_entropy_with_logits(raw[:, 4], target)
        return total * len(truths)

    def _raw(self, maps: list[torch.Tensor]) -> list[torch.Tensor]:
        """(images, rows, columns, anchors, 5) on each level. Objectness starts at the share of cells that have one."""
        levels = []
        for output, x, stride in zip(self.outputs, maps, STRIDES, strict=True):
            prior = x.new_tensor([0, 0, 0, 0, np.log(8 / (640 / stride) ** 2)], dtype=torch.float32)
            levels.append(output(x).float().permute(0, 2, 3, 1).unflatten(3, (_PER_CELL, 5)) + prior)
        return levels


def _decoded(raw: torch.Tensor, cells: torch.Tensor, anchors: torch.Tensor, stride: int) -> torch.Tensor:
    doubled = 2 * raw[..., :4].sigmoid()
    centre, half = (doubled[..., :2] - 0.5 + cells) * stride, doubled[..., 2:].square() * anchors / 2
    return torch.cat([centre - half, centre + half], -1)


def _answering(boxes: np.ndarray, anchors: np.ndarray, stride: int, grid: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """Anchors of about a box's size answer for it, in its own cell and the two nearest: box, anchor, (column, row)."""
    ratios = (boxes[:, None, 2:] - boxes[:, None, :2]) / anchors
    owners, chosen = np.nonzero(np.maximum(ratios, 1 / ratios).max(axis=2) < _LARGEST_RATIO)
    centres = (boxes[owners, :2] + boxes[owners, 2:]) / 2 / stride
    sides = np.where(centres % 1 < 0.5, -1, 1)
    cells = np.concatenate([centres.astype(int) + sides * step for step in ((0, 0), (1, 0), (0, 1))])
    inside = ((cells >= 0) & (cells < grid)).all(axis=1)
    return np.tile(owners, 3)[inside], np.tile(chosen, 3)[inside], cells[inside]
