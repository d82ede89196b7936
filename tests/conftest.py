import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest

# Tests run two at a time; more threads than cores make torch crawl.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["DVC_NO_ANALYTICS"] = os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT"):
    os.environ.pop(name, None)

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("SKYSEA_DATA"):
        pytest.skip("SKYSEA_DATA is not set")
    return Path(os.environ["SKYSEA_DATA"])


@pytest.fixture(scope="session")
def copy_workspace():
    from skysea.pipeline.workspace import init_workspace

    def copy(folder):
        init_workspace(folder)
        return folder

    return copy


@pytest.fixture(scope="session")
def edit():
    def replace(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

    return replace


@pytest.fixture
def run_stages(monkeypatch):
    """The commands of dvc.yaml up to the reports, in this process, which spares each of them loading torch."""
    from dvc.repo import Repo
    from dvc.repo.reproduce import plan_repro

    from skysea.pipeline import compose

    def run(folder):
        monkeypatch.chdir(folder)
        compose._composed.cache_clear()
        with Repo() as repo:
            commands = [stage.cmd.split() for stage in plan_repro(repo.index.graph, repo.stage.collect("report"))]
        for _, *arguments in commands:
            monkeypatch.setattr(sys, "argv", arguments)
            runpy.run_path(arguments[0])

    return run


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def dask_cluster(free_port, tmp_path_factory):
    """The address of a real scheduler, and its two worker processes."""
    from distributed import Client

    dask, address = Path(sys.executable).with_name("dask"), f"tcp://127.0.0.1:{free_port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [[dask, "scheduler", "--port", str(free_port), *local]]
    commands += [[dask, "worker", address, "--no-nanny", "--nthreads", "1", *local]] * 2
    processes = [subprocess.Popen(command, cwd=tmp_path_factory.mktemp("dask")) for command in commands]
    try:
        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def pytest_collection_modifyitems(items):
    """The long tests go first, so that both cores finish together."""
    items.sort(key=lambda item: item.path.parent.name != "pipeline")
