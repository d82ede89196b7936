"""The classical detector: where one peak of a local spectrum stands out from the rest of its wavenumber."""

from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.fft
from pydantic import NonNegativeFloat, PositiveFloat

from skysea.vision.box_evaluator import ap_and_threshold
from skysea.vision.boxed import Found, read_split
from skysea.vision.corners import keep_best
from skysea.vision.masks import centred
from skysea.vision.tuning import one_at_a_time

_WINDOW_PX, _STEP_PX, _LEVELS = 16, 4, 4
_CHOICES = {
    "least_contrast": (4.0, 6.0, 8.0, 11.0, 15.0, 20.0),
    "edge_share": (0.1, 0.2, 0.3, 0.4, 0.5),
    "box_scale": (0.8, 0.9, 1.0, 1.1, 1.2),
    "rim_penalty": (0.0, 0.25, 0.5, 1.0, 2.0),
    "nms_iou": (0.02, 0.1, 0.2, 0.4),
    "area_power": (0.0, 0.5, 1.0, 2.0, 4.0),
}
_TUNING_IMAGES = 200


def spectral_contrasts(image: np.ndarray) -> list[np.ndarray]:
    """On each level of a pyramid: each window's strongest peak, over the usual power at its wavenumber."""
    taper, rings = _windows()
    level, contrasts = centred(image), []
    for depth in range(_LEVELS):
        padded = np.pad(level, (_WINDOW_PX - _STEP_PX) // 2)
        windows = np.lib.stride_tricks.sliding_window_view(padded, taper.shape)[::_STEP_PX, ::_STEP_PX]
        power = np.abs(scipy.fft.rfft2(windows * taper)).reshape(*windows.shape[:2], -1) ** 2
        smooth = np.array([cv2.blur(np.ascontiguousarray(band), (3, 3)) for band in power.transpose(2, 0, 1)])
        # The geometric mean of a ring barely feels one peak. Noise bounds it from below at the map's blank edges.
        logs, floor = np.log(smooth + 1e-6), np.median(smooth[rings[-2]])
        usable = rings if depth == 0 else rings[:-1]
        ratios = [
            smooth[ring].max(axis=0) / np.maximum(np.exp(logs[ring].mean(axis=0)), floor + 1e-6) for ring in usable
        ]
        contrasts.append(np.max(ratios, axis=0))
        level = cv2.resize(level, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return contrasts


@dataclass(frozen=True)
class SpectralPeaks:
    least_contrast: PositiveFloat = 8.0
    edge_share: PositiveFloat = 0.3
    """A packet ends where its contrast falls to this share of its peak."""
    box_scale: PositiveFloat = 1.0
    rim_penalty: NonNegativeFloat = 0.5
    """Far from the zenith, stretched pixels draw the noise out into streaks that pass for waves."""
    nms_iou: PositiveFloat = 0.1
    area_power: NonNegativeFloat = 1.0
    """How much a packet's area counts in its score, beside its peak."""
    threshold: float = 0.5

    parameter_count = 7

    def __call__(self, image: np.ndarray) -> Found:
        return Found(self._boxes(spectral_contrasts(image), len(image)), self.threshold)

    def tune(self, data: Path) -> tuple[dict[str, Any], float]:
        """The best settings on the training split, and their validation AP."""
        train, val = (
            [(spectral_contrasts(image), len(image), truth) for image, truth in samples]
            for samples in (read_split(data, "train")[:_TUNING_IMAGES], read_split(data, "val"))
        )

        def score(detector: SpectralPeaks, samples: list[Any]) -> tuple[float, float]:
            return ap_and_threshold((detector._boxes(contrasts, size), truth) for contrasts, size, truth in samples)

        best = one_at_a_time(self, _CHOICES, lambda option: score(option, train))
        precision, threshold = score(best, val)
        return asdict(replace(best, threshold=threshold)), precision

    def _boxes(self, contrasts: list[np.ndarray], size: int) -> np.ndarray:
        found = []
        for whole in contrasts:
            across = np.linspace(-1, 1, len(whole)) ** 2
            contrast = whole / (1 + self.rim_penalty * np.add.outer(across, across) ** 2)
            count, labels = cv2.connectedComponents((contrast > self.least_contrast).astype(np.uint8))
            for label in range(1, count):
                peak = contrast[labels == label].max()
                rows, columns = np.nonzero((labels == label) & (contrast >= self.edge_share * peak))
                low, high = np.array([columns.min(), rows.min()]), np.array([columns.max(), rows.max()]) + 1
                box = np.concatenate([(low + high) + sign * self.box_scale * (high - low) for sign in (-1, 1)]) / 2
                strength = (peak * len(rows) ** self.area_power) ** (1 / (1 + self.area_power))
                found.append(np.append(np.clip(box * size / len(contrast), 0, size), strength / (strength + 20)))
        return keep_best(np.reshape(found, (-1, 5)), self.nms_iou)


@cache
def _windows() -> tuple[np.ndarray, list[np.ndarray]]:
    """The taper, and the places of each whole wavenumber in a flattened spectrum."""
    taper = np.sin(np.pi * (np.arange(_WINDOW_PX) + 0.5) / _WINDOW_PX).astype(np.float32)
    radius = np.rint(_WINDOW_PX * np.hypot(np.fft.fftfreq(_WINDOW_PX)[:, None], np.fft.rfftfreq(_WINDOW_PX)))
    return np.outer(taper, taper), [np.flatnonzero(radius == ring) for ring in range(2, 7)]
