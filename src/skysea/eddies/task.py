"""Training RetinaNet on tiles of rendered maps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import nn

from skysea.eddies.anchors import encode
from skysea.eddies.evaluator import EddyEvaluator
from skysea.eddies.retinanet import predict
from skysea.eddies.scene import read_boxes, read_chart, read_scene
from skysea.errors import InputError
from skysea.vision.box_metrics import best_threshold
from skysea.vision.boxes import CLASS, upright
from skysea.vision.pretrained import load_pretrained
from skysea.vision.samples import DataFolders, at_most, read_index
from skysea.vision.tiles import cut

_ALPHA, _GAMMA = 0.25, 2
_NEGLIGIBLE_LOGIT = -5.0  # Nearly all anchors lie below it, and each would add under 3e-7.
_CACHED_TILES = 1500  # 1.6 GB at 600 px.


def focal_loss(logits: torch.Tensor, positive: torch.Tensor, not_negative: torch.Tensor) -> torch.Tensor:
    """The summed focal loss (Lin et al. 2017) of flat logits, given the few places that are not negatives."""

    def as_negatives(x: torch.Tensor) -> torch.Tensor:
        return (x.sigmoid() ** _GAMMA * nn.functional.softplus(x)).sum()

    counted = (logits.detach() > _NEGLIGIBLE_LOGIT).index_fill_(0, not_negative, False)
    negatives = as_negatives(logits.index_select(0, counted.nonzero()[:, 0]))
    return _ALPHA * as_negatives(-logits.index_select(0, positive)) + (1 - _ALPHA) * negatives


@dataclass(frozen=True)
class Detection:
    crop_px: Annotated[int, Field(ge=160)]
    validation_maps: PositiveInt
    pretrained: str | None = None
    """The Hugging Face repository of the backbone's first weights."""

    def start(self, network: Any, data: DataFolders) -> None:
        if self.pretrained:
            load_pretrained(network.backbone, self.pretrained)

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], tuple[Any, ...]]:
        folder = data.augmented
        if not (folder / "index.csv").exists():
            raise InputError("this network trains on tiles; name a set of them in the run's `augment`")
        samples = read_index(folder)

        @lru_cache(_CACHED_TILES)
        def tile(index: int) -> tuple[np.ndarray, np.ndarray]:
            return read_chart(folder / samples[index].image), read_boxes(folder / samples[index].label)

        def crop(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
            image, boxes = tile(int(rng.integers(len(samples))))
            side = min(self.crop_px, len(image))
            # Drawn past the ends and clipped, so that a tile's margins are seen as often as its middle.
            left, top = np.clip(rng.integers(-side // 3, len(image) - 2 * side // 3, 2), 0, len(image) - side)
            return cut(image, boxes, left, top, side)

        def batch(size: int, done: float, rng: np.random.Generator) -> tuple[Any, ...]:
            images, boxes = zip(*(crop(rng) for _ in range(size)), strict=True)
            return torch.from_numpy(np.stack(images)), boxes

        return batch

    def loss(self, network: Any, batch: tuple[Any, ...]) -> torch.Tensor:
        images, truths = batch
        side, anchors = images.shape[1], network.anchors
        parts = []
        for index, truth in enumerate(truths):
            truth = truth if network.is_rotated else upright(truth)
            positive, owners, ignored = anchors.assign(truth, side)
            first = index * anchors.count(side)
            wanted = encode(truth[owners], anchors.boxes(positive, side)).astype(np.float32)
            parts.append((first + positive, first + ignored, truth[owners, CLASS].astype(int), wanted))
        positive, ignored, classes, targets = (
            torch.from_numpy(np.concatenate(part)).to(images.device) for part in zip(*parts, strict=True)
        )

        logits, offsets = network(images, positive)
        count = logits.shape[-1]
        hits = positive * count + classes
        skipped = (ignored[:, None] * count + torch.arange(count, device=images.device)).flatten()
        classification = focal_loss(logits.flatten(), hits, torch.cat([hits, skipped]))
        regression = nn.functional.smooth_l1_loss(offsets, targets[:, : offsets.shape[1]], reduction="sum", beta=1 / 9)
        return (classification + regression) / max(len(positive), 1)

    def validate(self, network: Any, data: DataFolders) -> float:
        """F1 at the best score threshold, which the network keeps with its weights."""
        samples = read_index(data.prepared, "val")
        outcomes = []
        for sample in at_most(samples, self.validation_maps):
            scene, truth = read_scene(data.prepared, sample)
            outcomes.append(EddyEvaluator().outcomes(scene, predict(network, scene), truth))
        scores, hits, counts = zip(*outcomes, strict=True)
        threshold, f1 = best_threshold(np.concatenate(scores), np.concatenate(hits), sum(counts))
        network.threshold.fill_(threshold)
        return f1
