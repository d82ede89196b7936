"""Digests of the code that a stage uses, found without importing it."""

import ast
import importlib.util
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from skysea.files import digest, files_under, stamp


def code_fingerprint(names: Iterable[str]) -> str:
    """Covers the modules that define `names` and all that they import from their own package.

    Comments, docstrings and layout do not count.
    """
    pending, seen = list(names), {}
    while pending:
        module = _defining_module(pending.pop())
        if module and module[0] not in seen:
            seen[module[0]], imported = _read(*module)
            pending += imported
    return digest(seen)


def listing_fingerprint(paths: Iterable[str]) -> str:
    """Changes when any file at or under `paths` does, without reading them."""
    files = (file for path in map(Path, paths) for file in ([path] if path.is_file() else files_under(path)))
    return digest([(file.as_posix(), *stamp(file)) for file in files])


@cache
def _defining_module(name: str) -> tuple[str, Path] | None:
    package, *rest = name.split(".")
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        return None
    origin = Path(spec.origin)
    if package != "skysea" and "site-packages" in origin.parts:
        return None
    for length in range(len(rest), 0, -1):
        path = origin.parent.joinpath(*rest[:length]).with_suffix(".py")
        if path.is_file():
            return ".".join([package, *rest[:length]]), path
    return (package, origin) if origin.suffix == ".py" else None


@cache
def _read(module: str, path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = module.split(".")[: -node.level] if node.level else []
            imported += [".".join(filter(None, [*parent, node.module, alias.name])) for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    template = path.with_suffix(".html")
    text = ast.unparse(tree) + (template.read_text(encoding="utf-8") if template.is_file() else "")
    package = module.partition(".")[0]
    return digest(text), [name for name in imported if name.partition(".")[0] in (package, "skysea")]
