"""The code, libraries and hardware behind a result."""

import platform
import shutil
import subprocess
from importlib.metadata import version

from skysea.workers import cores

_LIBRARIES = ("skysea", "torch", "numpy", "dvc", "hydra-core", "mlflow")


def environment() -> dict[str, str]:
    versions = {f"version.{name}": version(name) for name in _LIBRARIES}
    hardware = f"{cores()} {platform.machine()} cores"
    return {"commit": _commit(), "hardware": hardware, "version.python": platform.python_version()} | versions


def _commit() -> str:
    if shutil.which("git") is None:
        return "none"
    described = subprocess.run(["git", "rev-parse", "--short=12", "HEAD"], capture_output=True, text=True)
    return described.stdout.strip() if described.returncode == 0 else "none"
