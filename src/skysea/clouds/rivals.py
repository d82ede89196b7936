"""The paper's rivals, which start from noise: GAN, WGAN, CGAN and DCGAN."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import nn

from skysea.clouds.generators import Generator
from skysea.vision.adversarial import CROSS_ENTROPY, WASSERSTEIN, Rules, game

_NOISE = 100


def _dense_maker(inputs: int, width: int, size: int) -> nn.Sequential:
    hidden = [nn.Linear(inputs, width), nn.LeakyReLU(0.2), nn.Linear(width, width), nn.LeakyReLU(0.2)]
    return nn.Sequential(*hidden, nn.Linear(width, 3 * size**2), nn.Tanh(), nn.Unflatten(1, (3, size, size)))


class _DenseJudge(nn.Sequential):
    def __init__(self, conditions: int, width: int, size: int) -> None:
        first = nn.Linear(3 * size**2 + conditions, width)
        super().__init__(first, nn.LeakyReLU(0.2), nn.Linear(width, width), nn.LeakyReLU(0.2), nn.Linear(width, 1))

    def forward(self, images: torch.Tensor, *conditions: torch.Tensor) -> torch.Tensor:
        return super().forward(torch.cat([images.flatten(1), *conditions], 1))


def _convolutional_maker(width: int, size: int) -> nn.Sequential:
    widths = [width * 2**level for level in (3, 2, 1, 0)]
    layers: list[nn.Module] = [
        nn.Unflatten(1, (_NOISE, 1, 1)),
        nn.ConvTranspose2d(_NOISE, widths[0], size // 16, bias=False),
    ]
    for a, b in pairwise([*widths, 3]):
        layers += [nn.BatchNorm2d(a), nn.ReLU(inplace=True), nn.ConvTranspose2d(a, b, 4, 2, 1, bias=b == 3)]
    return nn.Sequential(*layers, nn.Tanh())


def _convolutional_judge(width: int, size: int) -> nn.Sequential:
    layers: list[nn.Module] = [nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(0.2, inplace=True)]
    for a, b in pairwise(width * 2**level for level in range(4)):
        layers += [nn.Conv2d(a, b, 4, 2, 1, bias=False), nn.BatchNorm2d(b), nn.LeakyReLU(0.2, inplace=True)]
    return nn.Sequential(*layers, nn.Conv2d(8 * width, 1, size // 16))


class _OneForEachClass(Generator):
    """These methods know no classes, so each class has its own generator and discriminator."""

    noise_shape = (_NOISE,)
    rules: Rules = CROSS_ENTROPY

    def __init__(self, count: int, maker: Callable[[], nn.Module], judge: Callable[[], nn.Module]) -> None:
        super().__init__()
        self.makers, self.judges = (nn.ModuleList(build() for _ in range(count)) for build in (maker, judge))

    def make(self, noise: torch.Tensor, labels: torch.Tensor, images: torch.Tensor | None) -> torch.Tensor:
        made = torch.cat([self.makers[label](noise[labels == label]) for label in labels.unique().tolist()])
        return made[labels.argsort(stable=True).argsort()]

    def forward(self, real: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        losses = []
        for label in labels.unique().tolist():
            own = real[labels == label]
            own = own.repeat(2, 1, 1, 1) if len(own) == 1 else own  # Batch normalisation needs two.
            losses.append(game(self.judges[label], own, self._fake(label, own), self.rules))
        return torch.stack(losses).mean()

    def _fake(self, label: int, real: torch.Tensor) -> torch.Tensor:
        return self.makers[label](self.noise(real))


class Gan(_OneForEachClass):
    """Goodfellow et al. (2014): dense layers."""

    def __init__(self, width: PositiveInt, classes: Sequence[str] = (), size: int = 0) -> None:
        super().__init__(len(classes), lambda: _dense_maker(_NOISE, width, size), lambda: _DenseJudge(0, width, size))


class Dcgan(_OneForEachClass):
    """Radford et al. (2016)."""

    def __init__(self, width: PositiveInt, classes: Sequence[str] = (), size: int = 0) -> None:
        super().__init__(
            len(classes), lambda: _convolutional_maker(width, size), lambda: _convolutional_judge(width, size)
        )


class Wgan(Dcgan):
    """Arjovsky et al. (2017): DCGAN's networks, with a critic whose weights are clipped and which steps more often."""

    rules = WASSERSTEIN
    steps: torch.Tensor

    def __init__(
        self,
        width: PositiveInt,
        clip: PositiveFloat,
        critic_steps: PositiveInt,
        classes: Sequence[str] = (),
        size: int = 0,
    ) -> None:
        super().__init__(width, classes, size)
        self.clip, self.critic_steps = clip, critic_steps
        self.register_buffer("steps", torch.zeros(1, dtype=torch.int64))

    def forward(self, real: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        self.steps += 1
        for weights in self.judges.parameters():
            weights.data.clamp_(-self.clip, self.clip)
        return super().forward(real, labels)

    def _fake(self, label: int, real: torch.Tensor) -> torch.Tensor:
        with torch.set_grad_enabled(int(self.steps) % self.critic_steps == 0):
            return super()._fake(label, real)


class Cgan(Generator):
    """Mirza and Osindero (2014): dense layers, and both sides are told the class."""

    noise_shape = (_NOISE,)

    def __init__(self, width: PositiveInt, classes: Sequence[str] = (), size: int = 0) -> None:
        super().__init__()
        self.count = len(classes)
        self.maker, self.judge = _dense_maker(_NOISE + self.count, width, size), _DenseJudge(self.count, width, size)

    def make(self, noise: torch.Tensor, labels: torch.Tensor, images: torch.Tensor | None) -> torch.Tensor:
        return self.maker(torch.cat([noise, self._told(labels)], 1))

    def forward(self, real: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return game(self.judge, real, self.make(self.noise(real), labels, None), CROSS_ENTROPY, self._told(labels))

    def _told(self, labels: torch.Tensor) -> torch.Tensor:
        # As strong as the noise, or a short training never hears it.
        return _NOISE**0.5 * nn.functional.one_hot(labels, self.count).float()
