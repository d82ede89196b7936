"""A new workspace, from the files that come with the package."""

import json
from pathlib import Path

from skysea.errors import InputError
from skysea.files import files_under, write_bytes

_PACKAGE = Path(__file__).parent.parent
# A wheel carries these files. In a checkout they lie at its top.
_TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent.parent
_FILES = ("dvc.yaml", "params.yaml")
_DVC = {
    ".dvc/config": b"[core]\n    analytics = false\n    check_update = false\n",
    ".dvc/.gitignore": b"/config.local\n/tmp\n/cache\n",
}
_IGNORED = ("/.skysea/", "/data/", "/models/", "/reports/", "/dvc_plots/", "/mlruns/", "/mlflow.db*")


def init_workspace(folder: Path, paper: str | None = None, source: Path | None = None) -> None:
    """With a paper and a source, `params.yaml` has only the few runs that train on that folder."""
    paths = [*(_TEMPLATE / name for name in _FILES), *files_under(_TEMPLATE / "conf"), *_TEMPLATE.glob("stages/*.py")]
    files = {path.relative_to(_TEMPLATE): path.read_bytes() for path in paths}
    files |= {Path(name): content for name, content in _DVC.items()}
    if paper or source:
        files[Path("params.yaml")] = _own_params(paper, source).encode()
    if source and folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{folder} lies within --source, whose every file is taken for data; name another folder")
    if folder.is_file():
        raise InputError(f"{folder} is a file; name a folder")
    taken = [name for name in files if (folder / name).exists() and (folder / name).read_bytes() != files[name]]
    # DVC deletes a stage's outputs before it runs, whoever put them there.
    profiles = [file.stem for file in _TEMPLATE.glob("conf/profile/*.yaml")]
    outputs = [Path("data/plan"), *(Path(top, name) for top in ("data", "models", "reports") for name in profiles)]
    if taken := taken + [name for name in outputs if (folder / name).exists()]:
        raise InputError(f"{folder} already has {taken[0]}, which a workspace would replace; name another folder")
    for name, content in files.items():
        write_bytes(folder / name, content)
    _start_git(folder)


def _own_params(paper: str | None, source: Path | None) -> str:
    starters = {file.stem: file for file in sorted(_TEMPLATE.glob("conf/starter/*.yaml"))}
    if paper not in starters or source is None:
        raise InputError(f"give both --source and --paper, which is one of {', '.join(starters)}")
    if not source.is_dir():
        raise InputError(f"--source {source} is not a folder")
    quoted = json.dumps(str(source.resolve()), ensure_ascii=False)
    return starters[paper].read_text(encoding="utf-8").replace("source: null", f"source: {quoted}")


def _start_git(folder: Path) -> None:
    """DVC's experiments and comparisons need a repository. Its own Git library needs no `git` program."""
    from dvc.scm import Git

    if not (folder / ".git").exists():
        Git.init(str(folder)).close()
    ignore = folder / ".gitignore"
    present = ignore.read_bytes() if ignore.exists() else b""
    if missing := [line.encode() for line in _IGNORED if line.encode() not in present.splitlines()]:
        write_bytes(ignore, b"\n".join([*present.splitlines(), *missing, b""]))
