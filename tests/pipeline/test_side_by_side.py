"""`skysea repro`, on pipelines of shell commands."""

import signal
import subprocess
import time

import pytest
import yaml
from commands import ENVIRONMENT, run, stages

SLOW = "touch started; mkdir -p out; echo $$ >> out/log; sleep 2; echo $$ >> out/log"


@pytest.fixture
def pipeline(copy_workspace, tmp_path):
    def write(**commands):
        listed = {name: {"cmd": command, "outs": [name]} for name, command in commands.items()}
        (copy_workspace(tmp_path) / "dvc.yaml").write_text(yaml.safe_dump({"stages": listed}))
        return tmp_path

    return write


def test_stages_run_at_once_with_a_gpu_each(pipeline):
    meet = "touch {0}.here; for n in $(seq 300); do test -e {1}.here && break; sleep 0.1; done; "
    meet += "test -e {1}.here && echo $CUDA_VISIBLE_DEVICES > {0}"
    folder = pipeline(a=meet.format("a", "b"), b=meet.format("b", "a"))
    assert stages(run(folder, "skysea repro", CUDA_VISIBLE_DEVICES="3,5")) == {"a", "b"}
    assert {(folder / name).read_text() for name in "ab"} == {"3\n", "5\n"}
    assert stages(run(folder, "dvc repro")) == set()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_stage_never_runs_beside_what_is_left_of_its_last_run(pipeline, how):
    folder = pipeline(out=SLOW)
    with subprocess.Popen(["skysea", "repro"], cwd=folder, env=ENVIRONMENT) as process:
        while not (folder / "started").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(how)
    run(folder, "skysea repro")
    first, second = (folder / "out/log").read_text().split()
    assert first == second
