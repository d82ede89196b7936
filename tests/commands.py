"""Running the pipeline as people do."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import yaml

ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
ENVIRONMENT |= {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def run(folder, command, succeeds=True, **settings):
    done = subprocess.run(command.split(), cwd=folder, env=ENVIRONMENT | settings, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def stages(output):
    return set(re.findall(r"Running stage '(.*?)'", output)) - {"plan", "track"}


def change_params(folder, change):
    params = yaml.safe_load((folder / "params.yaml").read_text())
    change(params)
    (folder / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))


def keep_runs(folder, *names):
    """The smoke profile, with only these runs and what they need."""

    def keep(params):
        runs = {name: params["runs"][name] for name in names}
        params.update(
            profile="smoke", runs=runs, papers={run["paper"]: params["papers"][run["paper"]] for run in runs.values()}
        )
        for kind in ("augmentations", "syntheses"):
            params[kind] = {
                name: entry for name, entry in params[kind].items() if name in {run["augment"] for run in runs.values()}
            }

    change_params(folder, keep)


@contextmanager
def mlflow_server(folder, port, store):
    """As `make ui` starts it."""
    url, settings = f"http://127.0.0.1:{port}", ENVIRONMENT | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    command = f"mlflow server --host 127.0.0.1 --port {port} --workers 1 --backend-store-uri sqlite:///{store}"
    with subprocess.Popen(command.split(), cwd=folder, env=settings) as server:
        try:
            for _ in range(240):
                with suppress(OSError), urlopen(f"{url}/health"):
                    break
                time.sleep(0.5)
            yield url
        finally:
            server.terminate()
