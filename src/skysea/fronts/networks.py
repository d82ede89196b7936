"""U-Nets for fronts, which keep their least score with their weights."""

from typing import Annotated

import torch
from pydantic import Field, PositiveInt

from skysea.vision.compact import CompactNet
from skysea.vision.unet import Levels, UNet


class FrontUNet(UNet):
    def __init__(self, width: PositiveInt, levels: Levels, dropout: Annotated[float, Field(ge=0, lt=1)]) -> None:
        super().__init__(width, levels, dropout, inputs=3)
        self.register_buffer("threshold", torch.tensor([0.5]))


class CompactFronts(CompactNet):
    def __init__(self, widths: Annotated[list[PositiveInt], Field(min_length=2, max_length=5)]) -> None:
        super().__init__(widths, inputs=3)
        self.register_buffer("threshold", torch.tensor([0.5]))
