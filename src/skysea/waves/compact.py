"""Our own wave detector: fixed wave filters on an image pyramid, then a small network on their energies."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import nn

from skysea.vision.detection import BoxNetwork, complete_iou
from skysea.vision.layers import Residual, conv_block, mask_head

_STRIDE = 8
_DIRECTIONS = 6
# Each level of the pyramid halves the last. Only the first can hold the shortest wavelength.
_WAVELENGTHS_PX = ((2.7, 3.9, 5.6), (3.9, 5.6), (3.9, 5.6), (3.9, 5.6))
_KERNEL_PX = 12
_CORE_SHARE = 0.5


def gabor_bank(wavelengths_px: tuple[float, ...]) -> torch.Tensor:
    """Cosine filters for each wavelength and direction, and then the sine filters."""
    y, x = np.indices((_KERNEL_PX, _KERNEL_PX)) - (_KERNEL_PX - 1) / 2
    filters = []
    for wavelength in wavelengths_px:
        window = np.exp(-(x * x + y * y) / (2 * min(0.75 * wavelength, 3.4) ** 2))
        for angle in np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS:
            wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength)
            filters.append(window * (wave - np.average(wave, weights=window)) / np.linalg.norm(window))
    return torch.from_numpy(np.concatenate([np.real(filters), np.imag(filters)])[:, None]).float()


class WaveEnergies(nn.Module):
    """The log of the energy in each band, for each cell. Nothing here is learned, so training skips it."""

    channels = _DIRECTIONS * sum(map(len, _WAVELENGTHS_PX))

    def __init__(self) -> None:
        super().__init__()
        for level, wavelengths in enumerate(_WAVELENGTHS_PX):
            self.register_buffer(f"bank{level}", gabor_bank(wavelengths), persistent=False)

    @torch.no_grad()
    def forward(self, images: torch.Tensor) -> torch.Tensor:
        energies = []
        for level, bank in enumerate(self.buffers()):
            cell_px = _STRIDE >> level
            stride = min(cell_px, 4)
            before = (_KERNEL_PX - stride) // 2
            padded = nn.functional.pad(images, (before, _KERNEL_PX - stride - before) * 2)
            responses = nn.functional.conv2d(padded, bank, stride=stride).square_()
            cosine, sine = nn.functional.avg_pool2d(responses, cell_px // stride).chunk(2, 1)
            energies.append(cosine + sine)
            images = 2 * nn.functional.avg_pool2d(images, 2)  # White noise keeps its spread.
        return torch.cat(energies, 1).add_(0.2).log_().contiguous(memory_format=torch.channels_last)


class CompactNet(BoxNetwork):
    def __init__(self, width: Annotated[int, Field(ge=4)]) -> None:
        super().__init__()
        self.energies = WaveEnergies()
        self.fine = nn.Sequential(conv_block(self.energies.channels, width, 1), Residual(width))
        self.middle = nn.Sequential(conv_block(width, width, 3, 2), Residual(width))
        self.coarse = nn.Sequential(conv_block(width, width, 3, 2), *(Residual(width) for _ in range(3)))
        self.up_middle, self.up_fine = nn.Sequential(Residual(width), Residual(width)), Residual(width)
        self.head = mask_head(width, 5, bias=0.0)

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
        fine = self.fine(self.energies(images))
        middle = self.middle(fine)
        middle = self.up_middle(middle + nn.functional.interpolate(self.coarse(middle), scale_factor=2))
        raw = self.head(self.up_fine(fine + nn.functional.interpolate(middle, scale_factor=2)))
        raw = raw.float().permute(0, 2, 3, 1).flatten(1, 2)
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
