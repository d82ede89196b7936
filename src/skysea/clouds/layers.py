"""What our generator's discriminator and the classifier share."""

import torch
from torch import nn

_DETAIL_GAIN = 12.0


def with_detail(images: torch.Tensor) -> torch.Tensor:
    """Colours, and their fine detail, raised: a clear sky and a veil differ by a few grey levels."""
    smooth = nn.functional.avg_pool2d(images, 3, 1, 1, count_include_pad=False)
    return torch.cat([images, torch.asinh(_DETAIL_GAIN * (images - smooth))], 1)


def turned(images: torch.Tensor) -> torch.Tensor:
    """Each image in one of a square's eight symmetries."""
    for other in (lambda x: x.flip(2), lambda x: x.flip(3), lambda x: x.transpose(2, 3)):
        images = torch.where(torch.rand(len(images), 1, 1, 1, device=images.device) < 0.5, other(images), images)
    return images


def relit(images: torch.Tensor, exposure: float, tint: float, draws: torch.Tensor | None = None) -> torch.Tensor:
    """Another day's light. The two spreads are of natural logarithms of gains."""
    draws = (torch.randn(len(images), 4, device=images.device) if draws is None else draws)[..., None, None]
    return ((images + 1) * (exposure * draws[:, :1] + tint * draws[:, 1:]).exp() - 1).clamp(max=1)
