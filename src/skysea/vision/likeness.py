"""How like one set of images is to another: FID and KID, on the features of Inception v3."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from skysea.vision.pretrained import load_pretrained

_MOST_BLOCKS = 50  # Each costs a decomposition, so further groups share them.


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    """FID (Heusel et al. 2017). The trace of the root is a sum of singular values, even for few samples."""
    a, b = ((x - x.mean(axis=0)) / np.sqrt(len(x) - 1) for x in (first, second))
    shared = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    return float(np.square(first.mean(axis=0) - second.mean(axis=0)).sum() + (a * a).sum() + (b * b).sum() - 2 * shared)


def kernel_distance(first: np.ndarray, second: np.ndarray) -> float:
    """KID (Binkowski et al. 2018): the unbiased squared discrepancy under a cubic kernel."""

    def kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (a @ b.T / a.shape[1] + 1) ** 3

    within = sum(kernel(x, x)[~np.eye(len(x), dtype=bool)].mean() for x in (first, second))
    return float(within - 2 * kernel(first, second).mean())


def likeness(
    real: np.ndarray, groups: Sequence[str], made: np.ndarray, paired: bool = False
) -> dict[str, tuple[float, float]]:
    """Each distance between two sets of features, with its error from a jackknife over the real set's groups.

    If the sets are `paired`, each made image is left out with its real one.
    """
    places = np.unique(groups, return_inverse=True)[1] % _MOST_BLOCKS
    blocks = places.max() + 1
    folds = places, places if paired else np.arange(len(made)) % blocks
    distances: dict[str, Callable[..., float]] = {"fid": frechet_distance, "kid": kernel_distance}
    scores = {}
    for name, distance in distances.items():
        left_out = [distance(real[folds[0] != k], made[folds[1] != k]) for k in range(blocks) if blocks > 2]
        error = float(np.std(left_out) * np.sqrt(blocks - 1)) if left_out else np.nan
        scores[name] = distance(real, made), error
    return scores


def inception_features(repository: str, input_px: int = 299) -> Callable[[Any], np.ndarray]:
    """A function from 8-bit images, grey or RGB, to 2,048 features of each."""
    import torch
    from torchvision.models import Inception3

    network = Inception3(aux_logits=False, init_weights=False)
    network.fc = torch.nn.Identity()
    load_pretrained(network, repository, without=("fc.", "AuxLogits."))
    network.eval().to(device := "cuda" if torch.cuda.is_available() else "cpu", memory_format=torch.channels_last)

    @torch.inference_mode()
    def features(images: Sequence[np.ndarray]) -> np.ndarray:
        rows, count = [], max(1, 400_000 // input_px**2)
        for first in range(0, len(images), count):
            batch = torch.from_numpy(np.stack(list(map(np.atleast_3d, images[first : first + count])))).to(device)
            scaled = (batch.expand(-1, -1, -1, 3).permute(0, 3, 1, 2) / 127.5 - 1).contiguous(
                memory_format=torch.channels_last
            )
            rows.append(network(torch.nn.functional.interpolate(scaled, input_px, mode="bilinear")).cpu().numpy())
        return np.vstack(rows).astype(float)

    return features
