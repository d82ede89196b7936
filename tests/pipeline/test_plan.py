import importlib
import os
import re
import sys

import pytest

from skysea.errors import InputError
from skysea.pipeline import compose, fingerprint
from skysea.pipeline.plan import make_plans


@pytest.fixture(scope="module")
def shared_state(tmp_path_factory):
    return tmp_path_factory.mktemp("state")


@pytest.fixture
def workspace(copy_workspace, shared_state, tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_ROOT", str(shared_state))  # What `plan` remembers is keyed by content.
    monkeypatch.chdir(copy_workspace(tmp_path))
    return tmp_path


def plans(workspace):
    for remembered in (compose._composed, fingerprint._read, fingerprint._defining_module):
        remembered.cache_clear()
    return make_plans(compose.read_params(workspace / "params.yaml"), workspace / "conf")


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


NETWORKS = {"train/filaments_vnet", "train/filaments_vnet_improved"}
EVALUATIONS = {f"evaluate/filaments_{run}" for run in ("empty", "threshold", "vnet", "vnet_improved", "compact")}


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("params.yaml", "train: {learning_rate: null}", "train: {learning_rate: 1e-3}", {"train/filaments_vnet"}),
        ("params.yaml", "learning_rate: null,", "learning_rate: 1e-3,", {*NETWORKS, "train/filaments_compact"}),
        ("conf/train/filaments/paper.yaml", "1.0e-4", "2e-4", NETWORKS),
        ("params.yaml", "threshold: null", "threshold: 0.4", EVALUATIONS),
        ("params.yaml", "noise_variance: null", "noise_variance: 0.01", {"augment/eddies_tiles"}),
        ("params.yaml", "label: V-Net\n", "label: Plain\n", {"report/filaments"}),
        ("conf/paper/filaments.yaml", "0.8168", "0.8", {"report/filaments"}),
        ("conf/model/filaments/unet.yaml", "0.5", "0.4", set()),
        ("params.yaml", "method: draw,", "method: draw, augment: {per_class: 9},", set()),
        (
            "conf/augment/clouds/draw.yaml",
            "400",
            "9",
            {f"synthesize/clouds_{run}_images" for run in ("sau", "compact")},
        ),
        ("params.yaml", "# Edit", "\ufeff# Edit", set()),
    ],
)
def test_an_edit_changes_only_the_plans_that_use_it(workspace, edit, file, old, new, expected):
    before = plans(workspace)
    edit(workspace / file, old, new)
    assert changed(before, plans(workspace)) == expected


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("params.yaml", "learning_rate: null,", "lerning_rate: 0.1,", "did you mean learning_rate?"),
        ("params.yaml", "learning_rate: null,", "lerning_rate: null,", "lerning_rate"),
        ("params.yaml", "{attention: true}", "{atention: true}", "network.atention"),
        ("params.yaml", "epochs: null", "epochs: many", "train.epochs is 'many'"),
        ("params.yaml", "epochs: null", "task: 3", "train.task is 3"),
        ("params.yaml", "threshold: null", "threshold: 50", "evaluate.threshold is 50"),
        ("params.yaml", "seeds: null", "seed: 3", "seed is not a setting"),
        ("params.yaml", "seeds: null", "profile: smoke", "duplicate key profile"),
        ("params.yaml", "profile: quick", "profile: labtop", "did you mean laptop?"),
        ("params.yaml", "source: null", "source: pubic", "'pubic'"),
        ("params.yaml", "model: compact", "model: compac", "did you mean compact?"),
        ("params.yaml", "run: clouds_sau,", "run: clouds_unet,", "'clouds_unet', which this profile lacks"),
        ("params.yaml", "noise_variance", "noise", "augment.noise"),
        ("params.yaml", "tables: [comparison]", "tables: [comparision]", "comparision"),
        ("params.yaml", "model: empty", "model: empty\n    train: {epochs: 3}", "not a network"),
        ("conf/model/filaments/compact.yaml", "weight_decay", "wieght_decay", "train.wieght_decay"),
        ("conf/model/filaments/compact.yaml", "blur_px", "blur", "train.task.augmentation.blur"),
        ("conf/model/filaments/vnet.yaml", "  width:", "  widht:", "widht"),
        ("conf/model/filaments/vnet.yaml", "VNet", "WNet", "WNet"),
        ("conf/paper/filaments.yaml", "load:", "lode:", "lode"),
    ],
)  # fmt: skip
def test_a_mistake_is_named(workspace, edit, file, old, new, named):
    edit(workspace / file, old, new)
    with pytest.raises(InputError, match=re.escape(named)):
        plans(workspace)


def test_a_changed_file_outside_the_workspace_changes_ingest(workspace, edit, tmp_path_factory):
    file = tmp_path_factory.mktemp("own") / "a.png"
    file.write_bytes(b"one")
    edit(workspace / "params.yaml", "source: null", f"source: {file.parent}")
    before, status = plans(workspace), file.stat()
    file.write_bytes(b"two")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert changed(before, plans(workspace)) == {"ingest/filaments"}


def test_code_counts_and_comments_do_not(workspace, edit, monkeypatch):
    (workspace / "lab").mkdir()
    (workspace / "lab/__init__.py").touch()
    (workspace / "lab/sizes.py").write_text("FACTOR = 2\n")
    (workspace / "lab/net.py").write_text(
        "from .sizes import FACTOR\ndef make(widths: list[int]):\n    return FACTOR\n"
    )
    monkeypatch.syspath_prepend(workspace)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    importlib.invalidate_caches()
    edit(workspace / "conf/model/filaments/compact.yaml", "skysea.vision.compact.CompactNet", "lab.net.make")
    before = plans(workspace)
    edit(workspace / "lab/sizes.py", "FACTOR = 2", '"""Sizes."""\n\nFACTOR=2  # Why.')
    assert changed(before, plans(workspace)) == set()
    edit(workspace / "lab/sizes.py", "2", "3")
    assert changed(before, plans(workspace)) == {"train/filaments_compact", "evaluate/filaments_compact"}
