import cv2
import numpy as np
import pytest
import torch

from skysea.pipeline.training import Trainer
from skysea.vision.adversarial import LEAST_SQUARES, PatchDiscriminator, game
from skysea.vision.boxed import read_stack, write_corners
from skysea.vision.detection import flipped_and_shifted
from skysea.vision.images import write_picture
from skysea.vision.samples import Sample, write_index
from skysea.waves.alterations import Affine, BrightnessAndContrast, Paste
from skysea.waves.augment import add_samples
from skysea.waves.cyclegan import CycleGan, masked_l1
from skysea.waves.synthesis import Restyle, Translation


@pytest.fixture
def prepared(tmp_path):
    """Bright ellipses stand for waves. The test image is black, so that a leak would show."""
    samples = []
    for number, split in enumerate(["train"] * 3 + ["test"]):
        image, boxes = np.full((96, 96), 128 * (split == "train"), np.uint8), np.empty((0, 4))
        if number in (1, 2):
            cv2.ellipse(image, (30 + 10 * number, 40), (16, 8), 0, 0, 360, 255, -1)
            boxes = np.array([[14 + 10 * number, 32, 47 + 10 * number, 49]])
        samples.append(Sample(str(number), str(number), split, f"{number}.png", f"{number}.csv"))
        write_picture(tmp_path / samples[-1].image, image)
        write_corners(tmp_path / samples[-1].label, boxes)
    write_index(tmp_path, samples)
    return tmp_path


def drawn(prepared, method):
    add_samples(prepared, prepared / "out", prepared / "checkpoint.pt", method, 10)
    return [(np.array(image), boxes) for image, boxes in read_stack(prepared / "out")]


def assert_boxes_fit(image, boxes):
    stats = cv2.connectedComponentsWithStats((image > 185).astype(np.uint8))[2][1:]
    found = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    assert len(found) == len(boxes)
    for box in boxes:
        assert abs(found - box).max(axis=1).min() < 1.5


@pytest.mark.parametrize("method", [Paste(3), Affine(0.2, 180), BrightnessAndContrast(0.2, 0.3)])
def test_boxes_carry_through(prepared, method):
    samples, rng = drawn(prepared, method), np.random.default_rng(0)
    assert len({image.tobytes() for image, _ in samples}) > 15
    for image, boxes in samples:
        assert image.min() > 50
        assert_boxes_fit(image, boxes)
        if len(boxes) and boxes.min() > 6 and boxes.max() < 90:
            assert_boxes_fit(*flipped_and_shifted(image, boxes, rng))


def test_the_gan_keeps_the_pasted_boxes_and_learns_to_keep_what_is_in_them(prepared):
    trainer = Trainer(Translation(Paste(3), 48), 3e-3, 1, 1, 200, momentum=0.5, cool_down_steps=100, device="cpu")
    pasted, made = drawn(prepared, Paste(3)), drawn(prepared, Restyle(CycleGan(4, 1, 3, True, 5, 5), trainer))
    for (source, boxes), (image, same) in zip(pasted, made, strict=True):
        assert np.array_equal(boxes, same)
        assert image[source == 255].mean() > image[source == 128].mean() + 40


def test_the_masked_loss_is_the_papers():
    made, original, mask = torch.randn(3, 1, 1, 8, 8, generator=torch.Generator().manual_seed(0))
    mask = (mask > 0.5).float()
    assert masked_l1(made, original, mask) == pytest.approx(64 / mask.sum() * (mask * (made - original)).abs().mean())


def test_one_backward_pass_gives_each_side_its_own_gradient():
    torch.manual_seed(0)
    judge, real, fake = (
        PatchDiscriminator(1, 2),
        torch.randn(1, 1, 32, 32),
        torch.randn(1, 1, 32, 32, requires_grad=True),
    )
    game(judge, real, fake, LEAST_SQUARES).backward()
    judging = ((judge(real) - 1).square().mean() + judge(fake).square().mean()) / 2
    torch.testing.assert_close(judge[0].weight.grad, torch.autograd.grad(judging, judge[0].weight)[0])
    torch.testing.assert_close(fake.grad, torch.autograd.grad((judge(fake) - 1).square().mean(), fake)[0])
