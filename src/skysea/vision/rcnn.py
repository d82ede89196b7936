"""torchvision's RetinaNet, Faster R-CNN and Mask R-CNN, on a ResNet of any size, for one class in grey images."""

from collections import OrderedDict
from typing import Annotated, Any, Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import nn
from torchvision.models import detection
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.mask_rcnn import MaskRCNNHeads, MaskRCNNPredictor
from torchvision.models.detection.transform import GeneralizedRCNNTransform
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool, LastLevelP6P7

from skysea.vision.corners import around_masks
from skysea.vision.detection import BoxNetwork
from skysea.vision.layers import mask_head
from skysea.vision.merging import LEAST_SCORE
from skysea.vision.pretrained import load_pretrained
from skysea.vision.resnet import Attention, ResNet
from skysea.vision.segmentation import mask_loss

Blocks = Annotated[list[PositiveInt], Field(min_length=4, max_length=4)]
AnchorSizes = Annotated[list[PositiveFloat], Field(min_length=5, max_length=5)]
Supervision = Literal["usual", "dense"]
"""Dense is for short trainings from scratch: the finest map also learns the masks, and more anchors are positive."""
_RATIOS = (0.5, 1.0, 2.0)
# Their own NMS passes everything, so that every detector's boxes are merged in the same way.
_NO_NMS = 1.0


class _Backbone(nn.Module):
    def __init__(self, resnet: ResNet, width: int, extra: Any) -> None:
        super().__init__()
        self.resnet, self.out_channels = resnet, width
        self.pyramid = FeaturePyramidNetwork(resnet.channels, width, extra)

    def forward(self, images: torch.Tensor) -> dict[str, torch.Tensor]:
        maps = self.resnet(images.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last))
        return self.pyramid(OrderedDict((str(level), x) for level, x in enumerate(maps)))


class _AsGiven(GeneralizedRCNNTransform):
    """The images come scaled and of one size."""

    def __init__(self) -> None:
        super().__init__(1, 1, [0.0], [1.0])

    def resize(self, image: torch.Tensor, target: Any = None) -> tuple[torch.Tensor, Any]:
        return image, target


class _Torchvision(BoxNetwork):
    def __init__(self, model: Any, label: int, supervision: Supervision = "usual") -> None:
        super().__init__()
        self.guide = None
        if supervision == "dense":
            self.guide = mask_head(model.backbone.out_channels)
            model.rpn.proposal_matcher.high_threshold, model.rpn.fg_bg_sampler.batch_size_per_image = 0.5, 64
        self.model, self.label = model, label
        model.transform = _AsGiven()

    def prepare(self, sizes: np.ndarray, pretrained: str | None) -> None:
        if pretrained:
            load_pretrained(self.model.backbone.resnet, pretrained)

    def loss(self, images: torch.Tensor, truths: list[np.ndarray]) -> torch.Tensor:
        """The truths are each image's boxes, or its stack of masks."""
        targets = []
        for truth in truths:
            arrays = (
                {"boxes": around_masks(truth), "masks": truth}
                if truth.ndim == 3
                else {"boxes": truth[:, :4].astype(np.float32)}
            )
            arrays["labels"] = np.full(len(truth), self.label)
            targets.append({name: torch.from_numpy(array).to(images.device) for name, array in arrays.items()})
        finest: list[torch.Tensor] = []
        with self.model.backbone.register_forward_hook(lambda _, given, maps: finest.append(maps["0"])):
            total = torch.stack(list(self.model(list(images), targets).values())).sum()
        if self.guide is None:
            return total
        covered = torch.stack([target["masks"].any(0) for target in targets])[:, None].float()
        return total + mask_loss(self.guide(finest[0]), nn.functional.avg_pool2d(covered, 4), 1.0, 10.0)

    def candidates(self, images: torch.Tensor) -> list[torch.Tensor]:
        return [torch.cat([found["boxes"], found["scores"][:, None]], 1) for found in self.model(list(images))]


class RetinaNet(_Torchvision):
    def __init__(self, width: PositiveInt, blocks: Blocks, pyramid_width: PositiveInt, anchors_px: AnchorSizes) -> None:
        backbone = _Backbone(ResNet(width, blocks), pyramid_width, LastLevelP6P7(pyramid_width, pyramid_width))
        sizes = tuple(tuple(size * 2 ** (step / 3) for step in range(3)) for size in anchors_px)
        anchors = AnchorGenerator(sizes, (_RATIOS,) * len(sizes))
        limits = {
            "score_thresh": LEAST_SCORE,
            "nms_thresh": _NO_NMS,
            "topk_candidates": 300,
            "detections_per_img": 1500,
        }
        model = detection.RetinaNet(backbone, 1, anchor_generator=anchors, **limits)
        # The published spread of 0.01 suits 256 channels, and lets no signal through a narrow head.
        for tower in (model.head.classification_head.conv, model.head.regression_head.conv):
            for layer in (module for module in tower.modules() if isinstance(module, nn.Conv2d)):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        super().__init__(model, label=0)


class FasterRCNN(_Torchvision):
    def __init__(
        self,
        width: PositiveInt,
        blocks: Blocks,
        pyramid_width: PositiveInt,
        anchors_px: AnchorSizes,
        head_width: PositiveInt,
        proposals: PositiveInt,
        sampled_proposals: PositiveInt,
        canonical_px: PositiveInt | None = None,
        supervision: Supervision = "usual",
    ) -> None:
        """A box of `canonical_px` is pooled at stride 16. By default that size follows the anchors."""
        canonical_px = canonical_px or round(7 * anchors_px[0])
        backbone = _Backbone(ResNet(width, blocks, finest_stride=4), pyramid_width, LastLevelMaxPool())
        parts = _two_stages(pyramid_width, anchors_px, head_width, proposals, sampled_proposals, canonical_px)
        super().__init__(detection.FasterRCNN(backbone, box_nms_thresh=_NO_NMS, **parts), 1, supervision)


class MaskRCNN(_Torchvision):
    def __init__(
        self,
        width: PositiveInt,
        blocks: Blocks,
        pyramid_width: PositiveInt,
        anchors_px: AnchorSizes,
        head_width: PositiveInt,
        proposals: PositiveInt,
        sampled_proposals: PositiveInt,
        canonical_px: PositiveInt,
        attention: Attention,
        nms_iou: Annotated[float, Field(gt=0, lt=1)],
        supervision: Supervision,
    ) -> None:
        """It suppresses boxes itself, since a mask for every proposal would cost more than all the rest."""
        parts = _two_stages(pyramid_width, anchors_px, head_width, proposals, sampled_proposals, canonical_px)
        model = detection.MaskRCNN(
            _Backbone(ResNet(width, blocks, 4, attention), pyramid_width, LastLevelMaxPool()),
            box_nms_thresh=nms_iou,
            mask_roi_pool=MultiScaleRoIAlign(list("0123"), 14, 2, canonical_scale=canonical_px),
            mask_head=MaskRCNNHeads(pyramid_width, [pyramid_width] * 4, 1),
            mask_predictor=MaskRCNNPredictor(pyramid_width, pyramid_width, 2),
            **parts,
        )
        super().__init__(model, 1, supervision)

    def candidates(self, images: torch.Tensor) -> list[Any]:
        """Each image's `boxes`, `scores` and `masks`."""
        return self.model(list(images))


def _two_stages(
    pyramid_width: int, anchors_px: list[float], head_width: int, proposals: int, sampled: int, canonical_px: int
) -> dict[str, Any]:
    return {
        "rpn_anchor_generator": AnchorGenerator(tuple((size,) for size in anchors_px), (_RATIOS,) * len(anchors_px)),
        "rpn_pre_nms_top_n_train": 2 * proposals,
        "rpn_post_nms_top_n_train": 2 * proposals,
        "rpn_pre_nms_top_n_test": proposals,
        "rpn_post_nms_top_n_test": proposals,
        "box_roi_pool": MultiScaleRoIAlign(list("0123"), 7, 2, canonical_scale=canonical_px),
        "box_head": TwoMLPHead(49 * pyramid_width, head_width),
        "box_predictor": FastRCNNPredictor(head_width, 2),
        "box_batch_size_per_image": sampled,
        "box_score_thresh": LEAST_SCORE,
        "box_detections_per_img": proposals,
    }
