"""The `paper` profile: each value that the papers' texts give, and a step of each network at its published size."""

from functools import reduce

import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

from skysea.files import digest, read_json
from skysea.pipeline import data
from skysea.pipeline.compose import read_params
from skysea.pipeline.plan import make_plans
from skysea.pipeline.targets import build
from skysea.vision.samples import DataFolders

pytestmark = pytest.mark.xdist_group("paper")
MULTIPLES = {"sweep": {"setting": "train.task.multiple", "values": [1, 2, 4, 6, 8, 10]}}
RESNET_50, RESNET_101 = ({"width": 64, "blocks": [3, 4, third, 3]} for third in (6, 23))
FILAMENT_RECIPE = {"optimiser": "adam", "learning_rate": 1e-4, "batch_size": 2, "steps_per_epoch": 300, "epochs": 200}
FILAMENT_RECIPE |= {"halve_after": 3, "stop_after": 10, "task": {"crop_px": 512, "dice_smooth": 0.001}}
EDDY_RECIPE = {"optimiser": "sgd", "learning_rate": 5e-4, "batch_size": 2, "momentum": 0.9, "weight_decay": 1e-4}
EDDY_RECIPE |= {"epochs": 100, "steps_per_epoch": 500_000 // 100, "task": {"crop_px": 600}}
# A thousand passes over 530 images, of 33 batches each.
WAVE_LENGTH = {"batch_size": 16, "epochs": 100, "steps_per_epoch": 10 * (530 // 16)}
YOLO_RECIPE = WAVE_LENGTH | {"optimiser": "adam", "learning_rate": 1e-3, "momentum": 0.937, "weight_decay": 5e-4}
YOLO_RECIPE |= {"cool_down": "cosine", "cool_down_steps": 33_000}
FRONT_RECIPE = {"optimiser": "adam", "learning_rate": 1e-4, "halve_after": 3, "epochs": 50, "batch_size": 8}
FRONT_RECIPE |= {"steps_per_epoch": round(0.9 * 23_777 / 8), "task": {"crop_px": 1024}}
R_CNN = RESNET_101 | {"anchors_px": [16, 32, 64, 128, 256], "proposals": 300}
GAN_RECIPE = {"epochs": 200, "batch_size": 128, "steps_per_epoch": 5000 // 128, "learning_rate": 2e-4, "momentum": 0.5}
CYCLE_RECIPE = {"optimiser": "adam", "learning_rate": 2e-4, "momentum": 0.5, "batch_size": 1, "cool_down": "linear"}


def vnet(inception, attention, deep_supervision):
    return {"network": locals() | {"width": 16, "levels": 6}, "train": FILAMENT_RECIPE}


def yolo(neck):
    return {"network": {"width": 32, "depths": [1, 3, 3, 1], "neck": neck}, "train": YOLO_RECIPE}


def mask_rcnn(attention):
    return {"network": R_CNN | {"attention": attention, "nms_iou": 0.3, "supervision": "usual"}, "train": FRONT_RECIPE}


PUBLISHED = {
    "preprocess/filaments": {"preprocess": {"size": 512, "disagreement_px": 5}},
    "train/filaments_vnet": vnet(False, False, False),
    "train/filaments_vnet_inception": vnet(True, False, False),
    "train/filaments_vnet_attention": vnet(False, True, False),
    "train/filaments_vnet_improved": vnet(True, True, True),
    "train/filaments_unet": {"train": FILAMENT_RECIPE},
    "train/filaments_resnet_unet": {"train": FILAMENT_RECIPE},
    "report/filaments": {
        "report": {
            "published": {
                "filaments_vnet": {"accuracy": 0.9661, "f1": 0.8168},
                "filaments_vnet_improved": {"accuracy": 0.9883, "f1": 0.8385},
                "filaments_unet": {"accuracy": 0.9587, "f1": 0.7834},
                "filaments_resnet_unet": {"accuracy": 0.9598, "f1": 0.7947},
            }
        }
    },
    "augment/eddies_tiles": {"augment": {"tile_px": 600, "overlap_px": 150, "noise_variance": 0.0055}},
    "train/eddies_rotated": {
        "network": RESNET_50
        | {"bases": [32, 64, 128, 256, 512], "scales": [1, 2 ** (1 / 3), 2 ** (2 / 3)], "features": "colours"}
        | {"ratios": [1, 1 / 2, 2, 1 / 3, 3, 1 / 5, 5], "angles": [-15, -30, -45, -60, -75, -90]},
        "train": EDDY_RECIPE,
    },
    "train/eddies_horizontal": {"network": RESNET_50 | {"angles": [-90]}, "train": EDDY_RECIPE},
    "evaluate/eddies_rotated": {"rows": {"eddies_rotated": {"evaluate": {"min_iou": 0.4}}}},
    "ingest/waves": {"ingest": {"train": 530, "val": 265, "test": 265}},
    "preprocess/waves": {"preprocess": {"size": 512, "span_km": 512}},
    "augment/waves_masked_gan": {
        "augment": {"multiple": 10, "method": {"network": {"masked": True, "cycle_weight": 0.5}, "train": CYCLE_RECIPE}}
    },
    "augment/waves_plain_gan": {"augment": {"method": {"network": {"masked": False}, "train": CYCLE_RECIPE}}},
    "train/waves_yolo": yolo("pan"),
    "train/waves_bifpn": yolo("bifpn"),
    "train/waves_bifpn_masked": yolo("bifpn") | {"train": YOLO_RECIPE | {"task": {"multiple": 2}}},
    "train/waves_retinanet": {
        "network": RESNET_50,
        "train": WAVE_LENGTH | {"optimiser": "sgd", "learning_rate": 0.01, "momentum": 0.9, "weight_decay": 1e-4},
    },
    "train/waves_faster_rcnn": {"network": RESNET_101},
    "train/waves_yolov3": {"network": {"width": 32, "depths": [1, 2, 8, 8, 4]}},
    **{
        f"train/waves_{detector}_{method}": MULTIPLES
        for detector in ("yolo", "retinanet")
        for method in ("masked", "paste", "plain", "affine", "brightness")
    },
    "evaluate/waves_yolo": {"rows": {"waves_yolo+wbf": {"load": {"merge": "wbf"}, "evaluate": {"min_iou": 0.5}}}},
    "report/waves": {
        "report": {
            "published": {
                f"waves_{row}": {"ap": ap / 100}
                for row, ap in {"yolo": 66.1, "bifpn": 69.1, "yolo+wbf": 69.6, "bifpn+wbf": 71.4}.items()
                | {"yolo_masked": 73.6, "bifpn_masked": 74.2, "yolo_masked+wbf": 74.5}.items()
                | {"bifpn_masked+wbf": 75.8, "faster_rcnn": 66.4, "yolov3": 69.5}.items()
            }
        }
    },
    "preprocess/fronts": {"preprocess": {"size": 1024}},
    "augment/fronts_paper": {"augment": {"multiple": round(23_777 / 860) - 1}},
    "train/fronts_mask_rcnn": mask_rcnn("none"),
    "train/fronts_se": mask_rcnn("se"),
    "train/fronts_cbam": mask_rcnn("cbam"),
    "train/fronts_faster_rcnn": {"network": R_CNN, "train": FRONT_RECIPE},
    "train/fronts_yolo": {"train": FRONT_RECIPE},
    "train/fronts_unet": {"train": FRONT_RECIPE},
    "evaluate/fronts_cbam": {"rows": {"fronts_cbam": {"evaluate": {"min_iou": 0.3}}}},
    "report/fronts": {
        "report": {
            "published": {
                "fronts_cbam": {"ap": 0.778, "pod": 0.803, "miss_rate": 0.197, "false_rate": 0.167}
                | {"far": 0.172, "csi": 0.688}
            }
        }
    },
    **{f"train/clouds_{name}": {"train": GAN_RECIPE} for name in ("gan", "wgan", "cgan", "dcgan")},
    "train/clouds_unet": {"network": {"attention": False}, "train": GAN_RECIPE},
    "train/clouds_sau": {"network": {"attention": True}, "train": GAN_RECIPE},
}
DEFAULTS = {"optimiser": "adam", "cool_down": "linear"}


@pytest.fixture(scope="module")
def plans(root, tmp_path_factory):
    params, made = read_params(root / "params.yaml"), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("paper"))
        for params.profile in ("paper", "smoke"):
            made[params.profile] = make_plans(params, root / "conf")
        yield made


def leaves(tree, path=()):
    for key, value in tree.items():
        yield from leaves(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]


@pytest.mark.parametrize("stage", PUBLISHED)
def test_each_published_value(plans, stage):
    for path, value in leaves(PUBLISHED[stage]):
        planned = reduce(lambda node, key: (DEFAULTS | node)[key], path, plans["paper"][stage])
        assert planned == (value if isinstance(value, str) else pytest.approx(value, rel=1e-5)), path


def test_the_values_that_are_fixed_in_code():
    from skysea.filaments.vnet import VNet
    from skysea.vision.rcnn import MaskRCNN

    vnet = VNet(16, 6, attention=True, deep_supervision=True)
    units = [
        [layer for layer in level.modules() if getattr(layer, "kernel_size", 0) == (5, 5)] for level in vnet.encoder
    ]
    assert [(len(unit), unit[0].out_channels) for unit in units] == [
        (1, 16),
        (2, 32),
        (3, 64),
        (3, 128),
        (3, 256),
        (3, 512),
    ]
    assert [n for n, level in enumerate(vnet.encoder, 1) if "Attention" in type(level[-1]).__name__] == [2, 3]
    assert len(vnet.head.heads) == 4
    rpn = MaskRCNN(2, [1] * 4, 4, [16.0] * 5, 8, 300, 8, 224, "cbam", 0.3, "usual").model.rpn
    assert (rpn.score_thresh, rpn.anchor_generator.aspect_ratios[0], rpn.eval().post_nms_top_n()) == (
        0,
        (0.5, 1, 2),
        300,
    )


def small_data(plans, paper, folder):
    """The smoke profile's, but that a generator's size is that of its images."""
    data.ingest(plans["smoke"][f"ingest/{paper}"], folder / "raw")
    preprocess = plans["paper" if paper == "clouds" else "smoke"][f"preprocess/{paper}"]
    data.preprocess(preprocess, folder / "raw", folder / "prepared", folder / "added")
    if paper == "eddies":
        data.augment(plans["smoke"]["augment/eddies_tiles"], folder / "prepared", folder / "added")
    return DataFolders(folder / "prepared", folder / "added")


class Stepped(Exception):
    pass


def take_a_step(network, train, folders):
    """With the published optimiser, on two small crops, and without the pretrained weights."""
    task = train["task"] | {
        key: value for key, value in {"crop_px": 160, "pretrained": None}.items() if key in train["task"]
    }
    trainer, before = build(train | {"batch_size": 2, "task": task, "warm_up_steps": 0, "device": "cpu"}), []

    def remember(optimiser, *_):
        before.extend((weights, weights.detach().clone()) for weights in optimiser.param_groups[0]["params"])

    def stop(*_):
        raise Stepped

    with register_optimizer_step_pre_hook(remember), register_optimizer_step_post_hook(stop), pytest.raises(Stepped):
        trainer.fit(lambda: build(network), folders, 0, folders.prepared / "unused.pt", print)
    assert all(weights.isfinite().all() for weights, _ in before)
    return sum(not torch.equal(*pair) for pair in before) / len(before)


@pytest.mark.parametrize(
    ("paper", "count"), [("filaments", 7), ("eddies", 2), ("waves", 8), ("fronts", 7), ("clouds", 8)]
)
def test_each_network_takes_a_step(plans, paper, count, tmp_path):
    folders, own = small_data(plans, paper, tmp_path), {k: v for k, v in plans["paper"].items() if f"/{paper}_" in k}
    trained = [plan for name, plan in own.items() if name.startswith("train/")]
    trained += [plan["augment"]["method"] for name, plan in own.items() if name.endswith("_gan") and "augment" in plan]
    networks = {digest(plan["network"]): plan for plan in trained if plan and plan["train"]}
    assert len(networks) == count
    for plan in networks.values():
        network = plan["network"] | read_json(folders.prepared / "dataset.json").get("network", {})
        # A batch of two moves only two classes' networks, and the first step of WGAN only its critics.
        assert take_a_step(network, plan["train"], folders) > (0.1 if paper == "clouds" else 0.8), network
