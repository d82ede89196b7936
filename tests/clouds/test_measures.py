import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from skysea.clouds.drafts import PLANES, Drafts
from skysea.clouds.evaluator import cloud_scores
from skysea.clouds.measures import distances, diversity, nearest_distance, psnr, ssim
from skysea.clouds.rivals import Gan, Wgan
from skysea.clouds.sau_net import SauNet

IMAGES = np.random.default_rng(0).integers(0, 256, (12, 16, 16, 3), np.uint8)


@pytest.mark.parametrize("spread", [1, 10, 200])
def test_psnr_and_ssim_are_scikit_images(spread):
    noisy = np.clip(IMAGES[0] + np.random.default_rng(spread).normal(0, spread, IMAGES[0].shape), 0, 255).astype(
        np.uint8
    )
    assert psnr(noisy, IMAGES[0]) == pytest.approx(peak_signal_noise_ratio(IMAGES[0], noisy))
    assert ssim(noisy, IMAGES[0]) == pytest.approx(structural_similarity(IMAGES[0], noisy, channel_axis=2))
    assert (psnr(noisy, noisy), ssim(noisy, noisy)) == pytest.approx((100, 1))


def test_copying_shows_through_flips_and_turns_and_collapse_shows_too():
    rows = IMAGES.reshape(12, -1)
    np.testing.assert_allclose(distances(IMAGES[:5], IMAGES), cdist(rows[:5], rows) / np.sqrt(768), atol=1e-6)
    assert nearest_distance(np.rot90(IMAGES[:, ::-1], 1, (1, 2)), IMAGES).max() == 0
    assert nearest_distance(IMAGES[:6], IMAGES[6:]).min() > 80
    labels = np.arange(12) % 2
    assert (diversity(IMAGES, labels, IMAGES, labels), diversity(IMAGES[labels], labels, IMAGES, labels)) == (1, 0)


def test_balanced_accuracy_weighs_classes_alike_and_skips_absent_ones():
    scores = cloud_scores(
        {"images:a": 90, "recall:a": 90, "images:b:c": 10, "recall:b:c": 5, "images:d": 0, "recall:d": 0}
    )
    assert (scores["recall"], scores["balanced_accuracy"], scores["recall:b:c"]) == (0.95, 0.75, 0.5)


def test_a_draft_has_its_styles_colours_and_grain_but_not_its_shapes():
    rng = np.random.default_rng(0)
    stripes = np.sin(np.arange(32) * np.pi / 2 + rng.normal(0, 0.3, (32, 1)))[..., None]
    images = np.stack([(120, 150, 200) + 30 * stripes, np.full((32, 32, 3), 60)]).astype(np.uint8)
    (drafts := Drafts(2, 1, 32)).fit(images, np.arange(2))
    torch.manual_seed(0)
    made = (
        (127.5 * (drafts(torch.randn(2, PLANES, 32, 32), torch.arange(2), torch.rand(2)) + 1))
        .permute(0, 2, 3, 1)
        .numpy()
    )
    np.testing.assert_allclose(made.mean(axis=(1, 2)), images.mean(axis=(1, 2)), atol=4)
    np.testing.assert_allclose(made.std(axis=(1, 2)), images.std(axis=(1, 2)), atol=4)
    assert np.abs(np.fft.rfft(made[0, ..., 0] - made[0, ..., 0].mean())).mean(axis=0).argmax() == 8
    assert nearest_distance(made[:1], images)[0] > 12


def test_each_label_gets_its_own_generators_image_in_any_order():
    network, noise, labels = Gan(8, "abc", 16), torch.randn(5, 100), torch.tensor([2, 0, 2, 1, 0])
    alone = [network.makers[label](row[None]) for row, label in zip(noise, labels, strict=True)]
    torch.testing.assert_close(network.make(noise, labels, None), torch.cat(alone))


def test_wgans_critic_is_clipped_and_steps_five_times_as_often():
    network, stepped = Wgan(2, 0.01, 5, "a", 32), []
    for _ in range(10):
        network.zero_grad()
        network(torch.randn(4, 3, 32, 32), torch.zeros(4, dtype=int)).backward()
        stepped.append(next(network.makers.parameters()).grad is not None)
    assert stepped == ([False] * 4 + [True]) * 2
    assert max(weights.abs().max() for weights in network.judges.parameters()) <= 0.01


def test_simplified_attention_adds_three_weights_to_each_skip():
    plain, attentive = (sum(x.numel() for x in SauNet(4, attention).parameters()) for attention in (False, True))
    assert attentive - plain == 9
