"""The pipeline as people run it. The tests share one workspace, and each starts from its commit."""

import json
import os
import signal
import subprocess

import pytest
from commands import ENVIRONMENT, change_params, keep_runs, run, stages
from mlflow import MlflowClient

KEPT_RUNS = ("filaments_threshold", "filaments_vnet_improved", "filaments_compact", "filaments_vnet_attention")
shares_workspace = pytest.mark.xdist_group("dvc")


def set_compact(folder, **train):
    change_params(folder, lambda params: params["runs"]["filaments_compact"]["train"].update(train))


def mlflow_runs(folder, query=""):
    client = MlflowClient(f"sqlite:///{folder}/mlflow.db")
    return client, client.search_runs([client.get_experiment_by_name("filaments").experiment_id], query)


@pytest.fixture(scope="module")
def committed(copy_workspace, tmp_path_factory):
    folder = copy_workspace(tmp_path_factory.mktemp("a workspace"))
    keep_runs(folder, *KEPT_RUNS)
    for command in ("dvc repro", "git add .", "git commit -m smoke"):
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
    assert stages(output := run(workspace, "dvc repro")) == set()
    assert "Report: reports/smoke/index.html" in output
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


@shares_workspace
def test_results_move_to_another_clone(workspace, tmp_path):
    for command in (f"dvc remote add --local --default --force store {tmp_path}/store", "dvc push"):
        run(workspace, command)
    subprocess.run(["git", "clone", workspace, clone := tmp_path / "clone"], check=True)
    for command in (f"dvc remote add --local --default store {tmp_path}/store", "dvc pull"):
        run(clone, command)
    assert stages(run(clone, "dvc repro")) == set()
    for file in ("models/smoke/filaments_compact/seed0/weights.safetensors", "reports/smoke/index.html"):
        assert (clone / file).read_bytes() == (workspace / file).read_bytes()
    assert len(mlflow_runs(clone, "tags.kind = 'model'")[1]) == 3


@shares_workspace
def test_dask_workers_run_stages_and_one_run_takes_two_processes(workspace, dask_cluster):
    set_compact(workspace, devices=2)
    change_params(
        workspace, lambda params: params["runs"]["filaments_vnet_improved"]["train"].update(learning_rate=1e38)
    )
    output = run(workspace, f"skysea repro --scheduler {dask_cluster[0]}", succeeds=False)
    assert "training diverged" in output and "train@filaments_vnet_improved failed" in output
    assert "evaluate@filaments_compact" in stages(output)
    assert stages(run(workspace, "dvc repro evaluate@filaments_compact")) == set()
    client, (tracked,) = mlflow_runs(workspace, "params.train.devices = '2'")
    assert len(client.get_metric_history(tracked.info.run_id, "loss")) == 2
