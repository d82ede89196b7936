"""Our own generator for small data: random fields make a draft, which a small GAN retouches."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import nn

from skysea.clouds.drafts import PLANES, Drafts
from skysea.clouds.generators import Generator
from skysea.clouds.layers import relit, turned, with_detail
from skysea.vision.adversarial import HINGE, game

_JUDGED_LIGHT = 0.1, 0.02


class _Retouch(nn.Module):
    """Starts by changing nothing. Its changes scale with a draft's contrast, so a plain sky stays plain."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(6, width, 4, 2), nn.Conv2d(width, width, 3)
        self.classes, self.last = nn.Embedding(count, width), nn.Conv2d(width, 12, 3)
        for weights in (self.classes.weight, *self.last.parameters()):
            nn.init.zeros_(weights)

    def forward(self, drafts: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        varying = drafts - drafts.mean((2, 3), keepdim=True)
        contrast = varying.square().mean((1, 2, 3), keepdim=True).sqrt() + 0.01
        seen = torch.cat([varying / contrast, with_detail(drafts)[:, 3:]], 1)
        x = self.first(nn.functional.pad(seen, (5,) * 4, "reflect").contiguous(memory_format=torch.channels_last))
        x = self.second(nn.functional.leaky_relu(x + self.classes(labels)[..., None, None], 0.2))
        return drafts + 0.3 * contrast * nn.functional.pixel_shuffle(self.last(nn.functional.leaky_relu(x, 0.2)), 2)


class _Judge(nn.Module):
    """A projection discriminator (Miyato and Koyama 2018), which sees only augmented images (Zhao et al. 2020)."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        normed, widths = nn.utils.parametrizations.spectral_norm, [6, width, 2 * width, 4 * width]
        self.levels = nn.ModuleList(normed(nn.Conv2d(a, b, 4, 2, 1)) for a, b in pairwise(widths))
        self.mix = nn.Sequential(normed(nn.Linear(sum(widths), 8 * width)), nn.LeakyReLU(0.2))
        self.verdicts = nn.Linear(8 * width, count + 1)

    def forward(self, images: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        maps = [with_detail(relit(turned(images), *_JUDGED_LIGHT)).contiguous(memory_format=torch.channels_last)]
        for level in self.levels:
            maps.append(nn.functional.leaky_relu(level(maps[-1]), 0.2))
        verdicts = self.verdicts(self.mix(4 * torch.cat([x.mean((2, 3)) for x in maps], 1)))
        return verdicts[:, -1] + verdicts.gather(1, labels[:, None])[:, 0]


class CompactGan(Generator):
    steps: torch.Tensor

    def __init__(
        self,
        width: PositiveInt,
        styles: PositiveInt,
        averaging: Annotated[float, Field(ge=0, lt=1)],
        exposure: NonNegativeFloat,
        tint: NonNegativeFloat,
        classes: Sequence[str] = (),
        size: int = 0,
    ) -> None:
        """Each class keeps the `styles` of that many images. `exposure` and `tint` give them other days' light."""
        super().__init__()
        self.drafts = Drafts(len(classes), styles, size)
        self.maker, self.judge = _Retouch(width, len(classes)), _Judge(width, len(classes))
        self.average = copy.deepcopy(self.maker).requires_grad_(False)
        self.noise_shape = (PLANES + 1, size, size)
        self.averaging, self.light = averaging, (exposure, tint)
        self.register_buffer("steps", torch.zeros(1))

    def make(self, noise: torch.Tensor, labels: torch.Tensor, images: torch.Tensor | None) -> torch.Tensor:
        made = self.average(self._draft(noise, labels), labels)
        return relit(made, *self.light, draws=noise[:, -1, 0, 1:5])

    def prepare(self, images: np.ndarray, labels: np.ndarray) -> None:
        self.drafts.fit(images, labels)

    def forward(self, real: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        with torch.no_grad():
            self.steps += 1
            kept = min(self.averaging, float(self.steps / (self.steps + 8)))
            for average, weights in zip(self.average.parameters(), self.maker.parameters(), strict=True):
                average.lerp_(weights, 1 - kept)
        return game(self.judge, real, self.maker(self._draft(self.noise(real), labels), labels), HINGE, labels)

    def _draft(self, noise: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return self.drafts(noise[:, :-1], labels, torch.special.ndtr(noise[:, -1, 0, 0]))
