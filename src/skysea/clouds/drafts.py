"""Skies as random fields: a training image lends its spectrum and its ramp of colours, but none of its shapes."""

import numpy as np
import torch
from scipy import fft, ndimage, stats
from torch import nn

_KNOTS, _REACH, _BROAD_SHARE, _COSINES = 16, 2.5, 1 / 12, 12
_KNOTS_PER_SIGMA = (_KNOTS - 1) / (2 * _REACH)
PLANES = 8


def _parts(field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The amplitudes of a field's broad part, in cosines since it is not periodic, and of its fine part, in waves."""
    broad = ndimage.gaussian_filter(field, _BROAD_SHARE * len(field))
    broad += ndimage.gaussian_filter(field - broad, _BROAD_SHARE * len(field))
    cosines = fft.dctn(broad - broad.mean(), norm="ortho") ** 2
    window = np.outer(*[np.hanning(len(field) + 2)[1:-1] ** 0.5] * 2)
    waves = np.abs(fft.fft2((field - broad) * window, norm="ortho")) ** 2 / np.mean(window**2)
    return np.sqrt(cosines), np.sqrt(np.exp(ndimage.gaussian_filter(np.log(waves + 1e-12), 0.7, mode="wrap") + 0.5))


def describe(image: np.ndarray) -> dict[str, np.ndarray]:
    """Of an image from -1 to 1: where each pixel lies on a ramp from sky to cloud, and what colour is left over."""
    colours = image.reshape(-1, 3) - (mean := image.mean(axis=(0, 1)))
    main = colours @ np.linalg.eigh(np.cov(colours.T))[1][:, -1]
    # Only halfway to a normal distribution: all the way would blow up the noise inside flat parts.
    normal = stats.norm.ppf(stats.rankdata(main) / (len(main) + 1)) + main / (main.std() + 1e-9)
    normal /= normal.std() + 1e-9
    places = np.clip((normal + _REACH) * _KNOTS_PER_SIGMA, 0, _KNOTS - 1)
    weights = np.maximum(1 - np.abs(places[:, None] - np.arange(_KNOTS)), 0)
    bend = 0.5 * np.diff(np.eye(_KNOTS), 2, axis=0)
    ramp = np.linalg.lstsq(np.vstack([weights, bend]), np.vstack([colours, np.zeros((len(bend), 3))]))[0]
    rest = colours - weights @ ramp
    axes = np.linalg.eigh(np.cov(rest.T))[1]
    fields = [normal, *(rest @ axes).T]
    cosines, waves = zip(*(_parts(field.reshape(image.shape[:2])) for field in fields), strict=True)
    return {"ramps": mean + ramp, "axes": axes, "cosines": np.array(cosines), "waves": np.array(waves)}


class Drafts(nn.Module):
    ramps: torch.Tensor
    axes: torch.Tensor
    cosines: torch.Tensor
    waves: torch.Tensor
    basis: torch.Tensor

    def __init__(self, count: int, styles: int, size: int) -> None:
        super().__init__()
        self.styles = styles
        shapes = {
            "ramps": (_KNOTS, 3),
            "axes": (3, 3),
            "cosines": (4, _COSINES, _COSINES),
            "waves": (4, size, size // 2 + 1),
        }
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(count * styles, *shape))
        self.register_buffer(
            "basis", torch.from_numpy(fft.dct(np.eye(size), norm="ortho", axis=0)[:_COSINES]).float(), False
        )

    def fit(self, images: np.ndarray, labels: np.ndarray) -> None:
        for label in np.unique(labels).tolist():
            own = images[labels == label]
            for style, index in enumerate(np.linspace(0, len(own), self.styles, endpoint=False).astype(int)):
                for name, values in describe(own[index] / 127.5 - 1).items():
                    kept = self.get_buffer(name)[label * self.styles + style]
                    kept[:] = torch.from_numpy(values[tuple(map(slice, kept.shape))])

    def forward(self, noise: torch.Tensor, labels: torch.Tensor, choices: torch.Tensor) -> torch.Tensor:
        """`noise` has eight planes for each image. `choices`, from 0 to 1, pick the styles."""
        styles = labels * self.styles + (choices * self.styles).long().clamp(max=self.styles - 1)
        drawn = (amplitudes := self.cosines[styles]) * noise[:, :4, :_COSINES, :_COSINES]
        # A few cosines hold nearly all the contrast, so a weak draw of them is scaled back up.
        wanted, got = (x.square().sum((2, 3), keepdim=True) for x in (amplitudes, drawn))
        broad = self.basis.T @ (drawn * (wanted / (got + 1e-12)).sqrt()) @ self.basis
        fields = broad + torch.fft.irfft2(self.waves[styles] * torch.fft.rfft2(noise[:, 4:]))
        main = fields[:, 0].flatten(1)
        main = (main - main.mean(1, True)) / (main.std(1, keepdim=True) + 1e-6)
        places = ((main + _REACH) * _KNOTS_PER_SIGMA).clamp(0, _KNOTS - 1.001)
        low, high = (self.ramps[styles].take_along_dim(places.long()[..., None] + step, 1) for step in (0, 1))
        colours = low.lerp(high, places.frac()[..., None]).mT + self.axes[styles] @ fields[:, 1:].flatten(2)
        return colours.unflatten(2, fields.shape[2:])
