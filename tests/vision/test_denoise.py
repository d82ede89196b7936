import numpy as np
import pytest
from skimage.restoration import denoise_tv_chambolle

from skysea.vision.denoise import denoise_tv


@pytest.mark.parametrize("shape", [(64, 64), (37, 91), (1, 20)])
@pytest.mark.parametrize("weight", [0.05, 0.3, 2.0])
def test_matches_scikit_image(shape, weight):
    image = np.random.default_rng(1).normal(0, 0.3, shape) + (np.arange(shape[1]) > 10)
    np.testing.assert_allclose(denoise_tv(image, weight), denoise_tv_chambolle(image, weight), atol=1e-4)


def test_no_weight_changes_nothing():
    image = np.random.default_rng(1).random((8, 8), np.float32)
    np.testing.assert_array_equal(denoise_tv(image, 0), image)
