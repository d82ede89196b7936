"""Measures on 8-bit RGB images."""

import cv2
import numpy as np

HIGHEST_PSNR_DB = 100.0
_WINDOW = 7


def psnr(first: np.ndarray, second: np.ndarray) -> float:
    """In dB. Equal images get 100 in place of infinity, so that means exist."""
    return float(min(HIGHEST_PSNR_DB, 10 * np.log10(255**2 / (np.square(first - second.astype(float)).mean() + 1e-20))))


def ssim(first: np.ndarray, second: np.ndarray) -> float:
    """Wang et al. (2004), with the uniform window that is scikit-image's default."""
    a, b, edge = first.astype(float), second.astype(float), _WINDOW // 2
    mean_a, mean_b, aa, bb, ab = (
        cv2.blur(x, (_WINDOW,) * 2)[edge:-edge, edge:-edge] for x in (a, b, a * a, b * b, a * b)
    )
    unbiased, c1, c2 = _WINDOW**2 / (_WINDOW**2 - 1), (0.01 * 255) ** 2, (0.03 * 255) ** 2
    shared, own = unbiased * (ab - mean_a * mean_b), unbiased * (aa - mean_a**2 + bb - mean_b**2)
    return float(np.mean((2 * mean_a * mean_b + c1) * (2 * shared + c2) / ((mean_a**2 + mean_b**2 + c1) * (own + c2))))


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The RMS difference of each pair, in grey levels."""
    a, b = (x.reshape(len(x), -1) - 128.0 for x in (first, second))
    return np.sqrt(np.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T, 0) / a.shape[1])


def nearest_distance(images: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each image's distance to the nearest other, however it is flipped or turned."""
    turns = (np.rot90(x, k, (1, 2)) for x in (images, images[:, ::-1]) for k in range(4))
    return np.min([distances(turned, others).min(axis=1) for turned in turns], axis=0)


def diversity(made: np.ndarray, labels: np.ndarray, real: np.ndarray, real_labels: np.ndarray) -> float:
    """How far images of one class are from each other, as a share of how far real ones are. Collapse gives zero."""

    def spread(images: np.ndarray) -> float:
        return distances(images, images)[np.triu_indices(len(images), 1)].mean() if len(images) > 1 else np.nan

    pairs = np.array([(spread(made[labels == k]), spread(real[real_labels == k])) for k in np.unique(labels)])
    known = pairs[np.isfinite(pairs[:, 0]) & (pairs[:, 1] > 0)]
    return float(np.mean(known[:, 0] / known[:, 1])) if len(known) else np.nan
