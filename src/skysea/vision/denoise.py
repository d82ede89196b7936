"""Total-variation denoising (Chambolle 2004, J. Math. Imaging Vis. 20, 89)."""

import numba
import numpy as np


def denoise_tv(image: np.ndarray, weight: float, tolerance: float = 2e-4, max_steps: int = 200) -> np.ndarray:
    """Minimise |u - image|² / 2 + weight |grad u|, until the energy changes by under `tolerance`."""
    image = np.ascontiguousarray(image, np.float32)
    if weight == 0:
        return image
    return _chambolle(image, np.float32(weight), tolerance, max_steps)


@numba.njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def _chambolle(image: np.ndarray, weight: np.float32, tolerance: float, max_steps: int) -> np.ndarray:
    height, width = image.shape
    # A row or column of padding stands in for the boundary conditions, so the loops vectorise.
    dual_y = np.zeros((height + 1, width), np.float32)
    dual_x = np.zeros((height, width + 1), np.float32)
    result = np.zeros((height, width + 1), np.float32)
    rate, one = np.float32(0.25), np.float32(1)
    shrink = rate / weight
    first = previous = 0.0
    for step in range(max_steps):
        energy = 0.0
        for y in range(height):
            source, row, across, up, down = image[y], result[y], dual_x[y], dual_y[y], dual_y[y + 1]
            misfit = np.float32(0)
            for x in range(width):
                divergence = up[x] - down[x] + across[x] - across[x + 1]
                row[x] = source[x] + divergence
                misfit += divergence * divergence
            row[width] = row[width - 1]
            energy += float(misfit)
        for y in range(height):
            row, below, across, down = result[y], result[min(y + 1, height - 1)], dual_x[y], dual_y[y + 1]
            variation = np.float32(0)
            for x in range(width):
                slope_x, slope_y = row[x + 1] - row[x], below[x] - row[x]
                slope = np.sqrt(slope_x * slope_x + slope_y * slope_y)
                variation += slope
                damping = one / (one + shrink * slope)
                across[x + 1] = (across[x + 1] - rate * slope_x) * damping
                down[x] = (down[x] - rate * slope_y) * damping
            energy += float(weight * variation)
        if step == 0:
            first = energy
        elif abs(previous - energy) <= tolerance * first:
            break
        previous = energy
    return result[:, :width].copy()
