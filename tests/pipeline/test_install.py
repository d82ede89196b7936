"""The package as people install it, away from the checkout."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions

import pytest
from commands import ENVIRONMENT, keep_runs, run
from typer.testing import CliRunner

from skysea.cli import app
from skysea.files import files_under, read_csv, write_text

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def environment_with(wheel, folder):
    """A new one, which sees the libraries of this one but not its skysea."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run([*PIP, "--python", folder / "bin/python", "install", *OFFLINE, wheel], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return {"PATH": f"{folder}/bin:{ENVIRONMENT['PATH']}"}


def test_a_wheel_from_a_git_address_detects_and_runs_the_pipeline(root, tmp_path):
    left_out = shutil.ignore_patterns("__pycache__")
    for name in ("src", "conf", "stages"):
        shutil.copytree(root / name, tmp_path / "clone" / name, ignore=left_out)
    for name in ("pyproject.toml", "README.md", "LICENSE", "dvc.yaml", "params.yaml", ".gitignore"):
        shutil.copy(root / name, tmp_path / "clone")
    for command in ("git init", "git add .", "git commit -m all"):
        run(tmp_path / "clone", command)
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, f"git+{(tmp_path / 'clone').as_uri()}"], check=True)
    shutil.rmtree(tmp_path / "clone")
    path = environment_with(*tmp_path.glob("skysea-*.whl"), tmp_path / "venv")
    assert str(tmp_path) in run(tmp_path, "python -c print(__import__('skysea').__file__)", **path)

    run(tmp_path, "skysea init 工作", **path)
    keep_runs(folder := tmp_path / "工作", "filaments_threshold")
    assert "Report: reports/smoke/index.html" in run(folder, "dvc repro", **path)
    run(folder, "skysea detect filaments data/smoke/filaments/raw/images --out found", **path)
    assert len(read_csv(folder / "found/catalogue.csv")) > 10


def test_every_import_is_a_declared_dependency(root):
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    declared = {re.split(r"[<>=]", name)[0].lower() for name in project["dependencies"]} | {"distributed", "markupsafe"}
    imported = set()
    for node in (node for file in root.glob("src/**/*.py") for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.add((getattr(node, "module", None) or node.names[0].name).partition(".")[0])
    owners = packages_distributions()
    for module in imported - sys.stdlib_module_names - {"skysea"}:
        assert declared & {name.lower().replace("_", "-") for name in owners[module]}, module


@pytest.mark.parametrize("name", ["params.yaml", "conf/profile/quick.yaml", "models/laptop/mine.txt"])
def test_init_never_replaces_a_file(tmp_path, name):
    write_text(tmp_path / name, "mine")
    result = CliRunner().invoke(app, ["init", str(tmp_path)])
    assert (result.exit_code, "already has" in result.stderr) == (2, True)
    assert [path.read_text() for path in files_under(tmp_path)] == ["mine"]


def test_init_keeps_what_else_is_there(tmp_path):
    write_text(tmp_path / ".gitignore", "*.tmp")
    write_text(tmp_path / "data/my images/a.txt", "mine")
    for _ in range(2):
        assert CliRunner().invoke(app, ["init", str(tmp_path)]).exit_code == 0
    assert (tmp_path / ".gitignore").read_text().startswith("*.tmp\n/.skysea/\n")
    assert (tmp_path / ".gitignore").read_text().count("/data/") == 1
    assert (tmp_path / "data/my images/a.txt").exists()
