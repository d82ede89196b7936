"""What all generators share. Networks take and make images that run from -1 to 1."""

from typing import Any

import numpy as np
import torch
from torch import nn

_BATCH = 64


def as_tensor(images: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(images)).permute(0, 3, 1, 2) / 127.5 - 1


class Generator(nn.Module):
    """Called with real images and their labels, it returns the loss of both its sides."""

    needs_images = False
    noise_shape: tuple[int, ...]

    def make(self, noise: torch.Tensor, labels: torch.Tensor, images: torch.Tensor | None) -> torch.Tensor:
        raise NotImplementedError

    def noise(self, like: torch.Tensor) -> torch.Tensor:
        return torch.randn(len(like), *self.noise_shape, device=like.device)


@torch.inference_mode()
def generate(network: Any, request: tuple[np.ndarray, np.ndarray | None, np.random.Generator]) -> np.ndarray:
    """An 8-bit image for each label. A request also has seed images, for networks that need them, and the noise."""
    (labels, images, rng), device, made = request, next(network.parameters()).device, []
    for part in (slice(first, first + _BATCH) for first in range(0, len(labels), _BATCH)):
        noise = torch.from_numpy(rng.standard_normal((len(labels[part]), *network.noise_shape), np.float32))
        given = as_tensor(images[part]).to(device) if network.needs_images and images is not None else None
        batch = network.make(noise.to(device), torch.as_tensor(labels[part], device=device), given).float()
        made.append((127.5 * (batch.nan_to_num().clamp(-1, 1) + 1)).round().byte().permute(0, 2, 3, 1).cpu().numpy())
    return np.concatenate(made)
