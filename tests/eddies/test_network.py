import numpy as np
import pytest
import torch
import torchvision
from torchvision.models.detection._utils import Matcher

from skysea.eddies.anchors import Anchors, decode, encode
from skysea.eddies.dataset import gaussian_noise
from skysea.eddies.retinanet import RetinaNet
from skysea.eddies.task import Detection, focal_loss
from skysea.vision.boxes import iou_matrix, turned_into
from skysea.vision.resnet import ResNet

PAPER = {
    "bases": [32, 64, 128, 256, 512],
    "scales": [1, 2 ** (1 / 3), 2 ** (2 / 3)],
    "ratios": [1, 1 / 2, 2, 1 / 3, 3, 1 / 5, 5],
    "angles": [-15, -30, -45, -60, -75, -90],
}
ANCHORS = Anchors(**PAPER)


def small_network(**anchors):
    torch.manual_seed(0)
    return RetinaNet(
        8, [1, 1, 1, 1], 16, 1, **(PAPER | anchors), tile_px=160, overlap_px=40, nms_iou=0.15, features="slopes"
    )


def test_there_are_126_anchors_a_cell():
    assert ANCHORS.per_cell == 126
    assert ANCHORS.count(600) == 126 * (75**2 + 38**2 + 19**2 + 10**2 + 5**2)
    last = ANCHORS.boxes(np.array([ANCHORS.count(600) - 1]), 600)[0]
    side = 512 * 2 ** (2 / 3)
    np.testing.assert_allclose(last, [576, 576, side / 5**0.5, side * 5**0.5, -90])


@pytest.mark.parametrize("seed", range(4))
def test_assignment_is_the_dense_one(seed):
    rng = np.random.default_rng(seed)
    truth = np.column_stack([rng.uniform(0, 150, (9, 2)), np.exp(rng.uniform(2, 5, (9, 2))), rng.uniform(-90, 0, 9)])
    ious = iou_matrix(truth, ANCHORS.boxes(np.arange(ANCHORS.count(150)), 150))
    expected = Matcher(0.5, 0.4, allow_low_quality_matches=True)(torch.from_numpy(ious.round(9))).numpy()
    positive, owners, ignored = ANCHORS.assign(truth, 150)
    np.testing.assert_array_equal(positive, np.flatnonzero(expected >= 0))
    np.testing.assert_array_equal(owners, expected[positive])
    np.testing.assert_array_equal(ignored, np.flatnonzero(expected == Matcher.BETWEEN_THRESHOLDS))


def test_offsets_round_trip_with_small_angles():
    rng = np.random.default_rng(0)
    boxes = turned_into(rng.uniform([0, 0, 20, 20, -90], [600, 600, 200, 200, 0], (300, 5)))
    anchors = ANCHORS.boxes(rng.integers(ANCHORS.count(600), size=300), 600)
    offsets = encode(boxes, anchors)
    assert np.abs(offsets[:, 4]).max() <= np.pi / 4
    np.testing.assert_allclose(decode(offsets, anchors), boxes, atol=1e-9)


def test_focal_loss_is_torchvisions():
    logits, targets = 3 * torch.randn(5000, generator=torch.Generator().manual_seed(0)) - 4, torch.zeros(5000)
    targets[:50] = 1
    losses = torchvision.ops.sigmoid_focal_loss(logits, targets)
    expected = losses.sum() - losses[50:80].sum()
    assert focal_loss(logits, torch.arange(50), torch.arange(80)).item() == pytest.approx(expected.item(), rel=1e-5)


def test_the_backbone_is_resnet50():
    theirs, ours = torchvision.models.resnet50().eval(), ResNet(64, [3, 4, 6, 3]).eval()
    ours.load_state_dict({name: value for name, value in theirs.state_dict().items() if not name.startswith("fc.")})
    images = torch.randn(1, 3, 64, 64)
    torch.testing.assert_close(theirs.fc(ours(images)[-1].mean((2, 3))), theirs(images))


def test_sparse_regression_is_a_dense_convolution():
    network, images = small_network().eval(), torch.randint(256, (2, 168, 168, 3), dtype=torch.uint8)
    weight = network.regress.weight.view(630, 3, 3, 16).permute(0, 3, 1, 2)
    maps = (torch.conv2d(x, weight, network.regress.bias, padding=1) for x in network._outputs(images).box_features)
    dense = torch.cat([x.permute(0, 2, 3, 1).reshape(2, -1, 5) for x in maps], 1).flatten(0, 1)
    wanted = torch.randperm(len(dense))[:3000]
    torch.testing.assert_close(network(images, wanted)[1], dense[wanted])


@pytest.mark.parametrize("anchors", [{}, {"ratios": [1, 0.5, 2], "angles": [-90]}])
def test_it_learns_one_tile_and_copes_with_an_empty_one(anchors):
    truth = np.array([[50, 60, 70, 30, -30, 1], [115, 110, 40, 44, -70, 0]], float)
    image = np.random.default_rng(0).integers(0, 255, (160, 160, 3), np.uint8)
    network, task = small_network(**anchors), Detection("plain", 160, 1)
    images = torch.from_numpy(np.stack([image, image[::-1]]))
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(80):
        optimiser.zero_grad()
        task.loss(network, (images, [truth, truth[:0]])).backward()
        optimiser.step()
    found = network.eval().detect_tile(image)[:2]
    found = found[np.argsort(found[:, 0])]
    assert found[:, 5].tolist() == [1, 0]
    assert iou_matrix(found, truth).diagonal().min() > (0.5 if anchors else 0.8)
    assert (found[:, 4] == -90).all() == bool(anchors)


def test_noise_has_the_papers_variance():
    noisy = gaussian_noise(np.full((200, 200, 3), 128, np.uint8), 0.0055, np.random.default_rng(0))
    assert (noisy / 255).var() == pytest.approx(0.0055, rel=0.02)
