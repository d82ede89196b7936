import numpy as np
import pytest
import scipy.linalg
import torch
import torchvision
from ensemble_boxes import weighted_boxes_fusion
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from skysea.pipeline.training import Trainer
from skysea.vision.box_evaluator import ap_and_threshold
from skysea.vision.boxed import write_corners
from skysea.vision.corners import fuse, keep_best
from skysea.vision.detection import Detection, complete_iou
from skysea.vision.images import write_picture
from skysea.vision.likeness import frechet_distance, kernel_distance
from skysea.vision.rcnn import FasterRCNN, RetinaNet
from skysea.vision.samples import DataFolders, Sample, write_index
from skysea.vision.yolo import YoloV3, YoloV5


def random_boxes(rng, count):
    corners = rng.uniform(0, 0.6, (count, 2))
    return np.column_stack([corners, corners + rng.uniform(0.1, 0.4, (count, 2)), rng.uniform(0.01, 1, count)])


@pytest.mark.parametrize("seed", range(5))
def test_average_precision_against_pycocotools(seed):
    rng, pairs = np.random.default_rng(seed), []
    for _ in range(120):
        truth = random_boxes(rng, rng.integers(4))
        near = np.repeat(truth, 2, axis=0) + rng.normal(0, 0.02, (2 * len(truth), 5)) * (1, 1, 1, 1, 0)
        near[:, 4] = rng.beta(3, 2, len(near)) * np.tile([1, 0.3], len(truth))
        pairs.append((np.vstack([near, random_boxes(rng, 3) * (1, 1, 1, 1, 0.6)]), truth))

    def entries(side):
        rows = ((image, box) for image, pair in enumerate(pairs) for box in pair[side])
        shared = {"category_id": 1, "iscrowd": 0, "area": 1}
        return [
            shared | {"id": n, "image_id": i, "bbox": [*b[:2], *(b[2:4] - b[:2])], "score": b[4]}
            for n, (i, b) in enumerate(rows, 1)
        ]

    coco = COCO()
    coco.dataset = {
        "info": {},
        "images": [{"id": n} for n in range(120)],
        "categories": [{"id": 1}],
        "annotations": entries(1),
    }
    coco.createIndex()
    oracle = COCOeval(coco, coco.loadRes(entries(0)), "bbox")
    oracle.evaluate(), oracle.accumulate(), oracle.summarize()
    assert ap_and_threshold(pairs)[0] == pytest.approx(oracle.stats[1], abs=0.005)


@pytest.mark.parametrize("seed", range(20))
def test_fusion_against_ensemble_boxes_and_nms_against_torchvision(seed):
    rng = np.random.default_rng(seed)
    boxes, iou = random_boxes(rng, rng.integers(1, 80)), rng.uniform(0.1, 0.7)
    given = [boxes[:, :4]], [boxes[:, 4]], [np.zeros(len(boxes))]
    for rule in ("avg", "max"):
        corners, scores, _ = weighted_boxes_fusion(*given, iou_thr=iou, conf_type=rule)
        assert fuse(boxes, iou, rule == "max") == pytest.approx(np.column_stack([corners, scores]), abs=1e-5)
    kept = torchvision.ops.nms(torch.tensor(boxes[:, :4]), torch.tensor(boxes[:, 4]), iou)
    assert keep_best(boxes, iou) == pytest.approx(boxes[kept.numpy()])
    assert fuse(boxes[:0], iou).shape == keep_best(boxes[:0], iou).shape == (0, 5)


def test_complete_iou_against_torchvision():
    first, second = torch.tensor(random_boxes(np.random.default_rng(0), 200)[:, :4]).chunk(2)
    expected = 1 - torchvision.ops.complete_box_iou_loss(first, second)
    torch.testing.assert_close(complete_iou(first, second), expected, atol=1e-4, rtol=0)


def test_fid_against_its_definition_and_kid_against_a_shift():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(300, 6)), rng.normal(0.5, 1, (200, 6)) @ rng.normal(size=(6, 6))
    first, second = np.cov(a.T), np.cov(b.T)
    trace = np.trace(first + second - 2 * scipy.linalg.sqrtm(first @ second).real)
    assert frechet_distance(a, b) == pytest.approx(np.square(a.mean(0) - b.mean(0)).sum() + trace)
    assert abs(kernel_distance(a[:150], a[150:])) < 0.1 < kernel_distance(a[:150], a[150:] + 0.5)
    assert kernel_distance(np.zeros((3, 2)), np.ones((4, 2))) == 1 + 8 - 2


def test_the_full_networks_have_their_published_sizes():
    def millions(network):
        return sum(weights.numel() for weights in network.parameters()) / 1e6

    with torch.device("meta"):
        assert millions(YoloV5(32, [1, 3, 3, 1], "pan")) == pytest.approx(7.06, abs=0.01)
        assert millions(YoloV3(32, [1, 2, 8, 8, 4])) == pytest.approx(61.52, abs=0.01)


ANCHORS = [12.0, 24.0, 48.0, 96.0, 192.0]


@pytest.mark.parametrize(
    "network",
    [
        lambda: YoloV5(4, [1] * 4, "pan"),
        lambda: YoloV5(4, [1] * 4, "bifpn"),
        lambda: YoloV3(2, [1] * 5),
        lambda: RetinaNet(4, [1] * 4, 16, ANCHORS),
        lambda: FasterRCNN(4, [1] * 4, 8, ANCHORS, 32, 16, 16),
    ],
)
def test_each_detector_learns_bright_boxes(network, tmp_path):
    rng, samples = np.random.default_rng(0), []
    for number in range(80):
        left, top, width, height = rng.integers((0, 0, 16, 16), (36, 36, 28, 28))
        image = rng.normal(128, 10, (64, 64)).astype(np.uint8)
        image[top : top + height, left : left + width] += 80
        samples.append(Sample(str(number), "", "train" if number < 64 else "val", f"{number}.png", f"{number}.csv"))
        write_picture(tmp_path / samples[-1].image, image)
        write_corners(tmp_path / samples[-1].label, np.array([[left, top, left + width, top + height]]))
    write_index(tmp_path, samples)
    trainer = Trainer(Detection(0, 16), 5e-3, 8, 1, 150, 10, 100, "cosine", device="cpu")
    assert trainer.fit(network, DataFolders(tmp_path, tmp_path), 0, tmp_path / "a.pt", lambda curve: None).score > 0.8
