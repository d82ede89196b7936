import os
import shutil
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
    def copy(folder):
        for name in ("conf", "stages"):
            shutil.copytree(ROOT / name, folder / name)
        (folder / ".dvc").mkdir()
        for name in ("dvc.yaml", "params.yaml", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
            shutil.copyfile(ROOT / name, folder / name)
        return folder

    return copy


@pytest.fixture(scope="session")
def edit():
    def replace(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

    return replace
