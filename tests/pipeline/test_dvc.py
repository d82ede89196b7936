"""The pipeline as people run it. The tests share one workspace, and each starts from its commit."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from mlflow import MlflowClient

from skysea.clouds.classify import classify_clouds
from skysea.clouds.generate import generate_clouds
from skysea.eddies.detect import detect_eddies
from skysea.eddies.detector import EddyDetector
from skysea.filaments.detector import FilamentDetector
from skysea.files import read_csv, read_json
from skysea.fronts.detect import detect_fronts
from skysea.fronts.detector import FrontDetector
from skysea.waves.detect import detect_waves
from skysea.waves.detector import WaveDetector

ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
ENVIRONMENT |= {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
KEPT_RUNS = ("filaments_threshold", "filaments_vnet_improved", "filaments_compact", "filaments_vnet_attention")
shares_workspace = pytest.mark.xdist_group("dvc")


def run(folder, command, succeeds=True):
    done = subprocess.run(command.split(), cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def stages(output):
    return set(re.findall(r"Running stage '(.*)'", output)) - {"plan", "track"}


def change_params(folder, change):
    params = yaml.safe_load((folder / "params.yaml").read_text())
    change(params)
    (folder / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))


def set_compact(folder, **train):
    change_params(folder, lambda params: params["runs"]["filaments_compact"]["train"].update(train))


def mlflow_runs(folder, query=""):
    client = MlflowClient(f"sqlite:///{folder}/mlflow.db")
    return client, client.search_runs([client.get_experiment_by_name("filaments").experiment_id], query)


def keep_a_few_runs(params):
    params.update(profile="smoke", runs={name: params["runs"][name] for name in KEPT_RUNS})
    params["papers"] = {"filaments": params["papers"]["filaments"]}
    params.update(augmentations={}, syntheses={})


@pytest.fixture(scope="module")
def committed(copy_workspace, tmp_path_factory):
    folder = copy_workspace(tmp_path_factory.mktemp("a workspace"))
    change_params(folder, keep_a_few_runs)
    for command in ("git init", "dvc repro", "git add .", "git commit -m smoke"):
        run(folder, command)
    return folder


@pytest.fixture
def workspace(committed):
    run(committed, "git reset --hard")
    run(committed, "dvc checkout --force")
    return committed


@shares_workspace
def test_a_second_repro_does_nothing(workspace):
    before = len(mlflow_runs(workspace)[1])
    assert stages(run(workspace, "dvc repro")) == set()
    assert len(mlflow_runs(workspace)[1]) == before


@shares_workspace
def test_a_rate_in_params_reruns_one_run_and_each_value_is_an_mlflow_run(workspace):
    for rate in (0.002, 0.004):
        set_compact(workspace, learning_rate=rate)
        expected = {"train@filaments_compact", "evaluate@filaments_compact", "report@filaments"}
        assert stages(run(workspace, "dvc repro report@filaments")) == expected
    client, runs = mlflow_runs(workspace, "tags.run = 'filaments_compact' and tags.profile = 'smoke'")
    assert {"0.002", "0.004", "0.01"} <= {entry.data.params["train.learning_rate"] for entry in runs}
    latest = runs[0]
    assert (latest.info.run_name, latest.info.status) == ("compact (smoke, rate 0.004, seed 0)", "FINISHED")
    assert {"source", "seed", "commit", "version.torch"} <= latest.data.tags.keys()
    assert {"test_f1", "latency_ms"} <= latest.data.metrics.keys()
    assert len(client.get_metric_history(latest.info.run_id, "validation")) == 2
    assert [file.path for file in client.list_artifacts(latest.info.run_id)] == ["filaments_compact-seed0.jpg"]


@shares_workspace
def test_a_rate_in_conf_reruns_only_what_uses_it(workspace, edit):
    edit(workspace / "conf/train/filaments/paper.yaml", "1.0e-4", "3e-4")
    expected = {"train@filaments_vnet_improved", "evaluate@filaments_vnet_improved", "report@filaments"}
    assert stages(run(workspace, "dvc repro")) == expected


@shares_workspace
def test_an_experiment_on_the_threshold_retrains_nothing_and_can_be_compared(workspace):
    ran = stages(run(workspace, "dvc exp run -S papers.filaments.evaluate.threshold=0.8"))
    assert ran == {*(f"evaluate@{name}" for name in KEPT_RUNS[:3]), "report@filaments"}
    (differences,) = json.loads(run(workspace, "dvc metrics diff --json")).values()
    assert differences["filaments_threshold.recall"]["diff"] < 0
    run(workspace, "dvc plots show")
    page = (workspace / "dvc_plots/index.html").read_text()
    assert "filaments_compact.csv" in page
    assert '"validation"' in page


@shares_workspace
def test_switching_profile_and_back_restores_from_the_cache(workspace):
    def shorten(params):
        params["profile"] = "quick"
        params["papers"]["filaments"] |= {"ingest": {"suns": 3}, "train": {"epochs": 1, "steps_per_epoch": 2}}

    weights = workspace / "models/smoke/filaments_compact/seed0/weights.safetensors"
    before = weights.read_bytes()
    change_params(workspace, shorten)
    assert "train@filaments_compact" in stages(run(workspace, "dvc repro"))
    weights.unlink()
    run(workspace, "git checkout params.yaml")
    assert stages(run(workspace, "dvc repro")) == set()
    assert weights.read_bytes() == before


@shares_workspace
def test_a_killed_training_resumes(workspace):
    set_compact(workspace, epochs=12, steps_per_epoch=15)
    command = "dvc repro train@filaments_compact"
    options = {"cwd": workspace, "env": ENVIRONMENT, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command.split(), **options) as process:
        assert any(line.startswith("epoch 2/12") for line in process.stdout)
        os.killpg(process.pid, signal.SIGKILL)
    client, (live,) = mlflow_runs(workspace, "params.train.epochs = '12'")
    assert (live.info.status, "loss" in live.data.metrics) == ("RUNNING", True)

    output = run(workspace, command)
    assert "Resuming after epoch" in output
    assert "epoch 1/12" not in output
    weights = workspace / "models/smoke/filaments_compact/seed0/weights.safetensors"
    resumed = weights.read_bytes()
    assert len(client.get_metric_history(live.info.run_id, "loss")) == 12
    assert "epoch 1/12" in run(workspace, f"{command} --force --single-item")
    assert weights.read_bytes() == resumed


@shares_workspace
def test_a_mistyped_key_stops_in_plan(workspace):
    set_compact(workspace, learnig_rate=0.1)
    output = run(workspace, "dvc repro", succeeds=False)
    assert "failed to reproduce 'plan'" in output
    assert "filaments_compact: train.learnig_rate is not a setting" in output
    assert "Traceback" not in output


def test_the_whole_smoke_profile_with_filaments_from_a_users_folder(copy_workspace, tmp_path, edit):
    folder = copy_workspace(tmp_path)
    run(folder, "git init")
    edit(folder / "params.yaml", "profile: quick", "profile: smoke")
    run(folder, "dvc repro ingest@filaments")
    own = (folder / "data/smoke/filaments/raw").rename(folder / "my images")
    (own / "dataset.json").unlink()
    edit(folder / "params.yaml", "source: null", "source: my images")
    assert "reports/smoke/index.html" in run(folder, "dvc repro")

    table = read_csv(folder / "reports/smoke/filaments/comparison.csv")
    assert len(table) == 6
    assert all("the user's own" in row["measured_on"] and "mean nothing" in row["measured_on"] for row in table)
    assert read_json(folder / "reports/smoke/metrics/filaments.json")["filaments_empty"]["f1"] == 0
    page = (folder / "reports/smoke/index.html").read_text()
    assert all((folder / "reports/smoke" / link).exists() for link in re.findall(r'(?:src|href)="(.*?)"', page))
    image = next(own.glob("images/*"))
    for row in table:
        assert FilamentDetector(folder / "models/smoke" / row["run"])(image).mask.shape == (150, 150)

    assert len(read_csv(folder / "reports/smoke/eddies/seas.csv")) == 3
    assert "Ocean eddies" in page
    for name in ("contours", "horizontal", "rotated"):
        detector = EddyDetector(folder / f"models/smoke/eddies_{name}")
        assert not detect_eddies(folder / "data/smoke/eddies/raw/maps", folder / name, detector).failed

    ablation = [row["run"] for row in read_csv(folder / "reports/smoke/waves/ablation.csv")]
    assert {"waves_yolo", "waves_yolo+wbf", "waves_bifpn_masked+wbf"} <= set(ablation)
    assert len(read_csv(folder / "reports/smoke/waves/multiples.csv")) == 4
    pair = folder / "data/smoke/waves/raw/pairs/night0_1"
    for name in ("spectral", "compact", "yolo", "yolov3", "bifpn_masked", "retinanet", "faster_rcnn"):
        detector = WaveDetector(pair / "camera.yaml", folder / f"models/smoke/waves_{name}", screening=False)
        assert [frame["status"] for frame in detect_waves(pair, folder / name, detector).frames] == ["ok", "ok"]

    rows = read_csv(folder / "reports/smoke/fronts/comparison.csv")
    assert len(rows) == 6
    for name in (row["run"] for row in rows):
        detector = FrontDetector(folder / "models/smoke" / name, threshold=0.01)
        assert not detect_fronts(folder / "data/smoke/fronts/raw/scans/radar0_1.bin.gz", folder / name, detector).failed

    assert len(read_csv(folder / "reports/smoke/clouds/likeness.csv")) == 6
    for name in ("wgan", "cgan", "dcgan", "compact"):
        generate_clouds(folder / f"models/smoke/clouds_{name}", 5, folder / "made")
    rows = classify_clouds(folder / "made/veil", folder / "classed", folder / "models/smoke/clouds_classic_compact")
    assert [row["status"] for row in rows] == ["ok"]
