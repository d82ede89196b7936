import numpy as np
import pytest
import torch
from scipy.spatial.distance import dice

from skysea.vision.augment import Augmentation
from skysea.vision.pixel_metrics import MaskEvaluator, pixel_scores, pooled_f1
from skysea.vision.segmentation import dice_loss


@pytest.mark.parametrize("seed", range(5))
def test_f1_and_dice_loss_agree_with_scipy(seed):
    predicted, truth = np.random.default_rng(seed).random((2, 3, 20, 20)) < 0.3
    expected = dice(predicted.ravel(), truth.ravel())
    assert pooled_f1(zip(predicted, truth, strict=True)) == pytest.approx(1 - expected)
    assert dice_loss(torch.tensor(predicted * 1.0), torch.tensor(truth * 1.0), 0).item() == pytest.approx(expected)


def test_recall_by_band():
    frame, truth, probability = np.full((40, 40), 128, np.uint8), np.zeros((40, 40), bool), np.zeros((40, 40))
    truth[2:4, 2:7], frame[2:4, 2:7], probability[2, 2:4] = True, 110, 0.9
    truth[20:30, 20:30], frame[20:30, 20:30], probability[20:29, 20:30] = True, 20, 0.9
    probability[35, :8] = 0.6
    scores = pixel_scores(MaskEvaluator(0.5, 20, 100, 45).count(frame, probability, truth))
    assert scores["recall_small"] == scores["recall_faint"] == 0.2
    assert scores["recall_large"] == scores["recall_strong"] == 0.9
    assert np.isnan(scores["recall_medium"])
    assert (scores["precision"], scores["recall"], scores["accuracy"]) == (0.92, 92 / 110, 1 - 26 / 1600)


@pytest.mark.parametrize("rotate", [0.0, 1.0])
def test_a_crop_and_its_mask_move_together(rotate):
    mask = np.zeros((100, 100), bool)
    mask[40:48, 35:70] = mask[48:60, 35:42] = True
    frame = np.where(mask, 0, 128).astype(np.uint8)
    rng, seen = np.random.default_rng(0), set()
    for _ in range(60):
        crop, target = Augmentation(rotate=rotate, zoom=0.2).crop(frame, mask, np.array([50, 50]), 64, rng)
        assert np.abs(crop / -4 - target).max() <= (0.25 if rotate else 0)  # Cubic against linear.
        seen.add(target.tobytes())
    assert len(seen) == (60 if rotate else 8)
