"""Files that are written whole or not at all, JSON and CSV, and digests of values and folders."""

import csv
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from skysea.errors import InputError

MAX_TEXT_BYTES = 500_000_000


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A hidden place to write to, which becomes `path` only if the writing ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{digest([path.name, os.getpid()])}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with whole_file(path) as partial:
        partial.write_bytes(content)


def read_json(path: Path) -> Any:
    try:
        return json.loads(_small_enough(path).read_bytes())
    except UnicodeError as error:
        raise InputError(f"cannot read {path} as JSON: save it as UTF-8 ({error})") from error
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {path} as JSON: {error}") from error


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def read_lines(path: Path) -> list[str]:
    try:
        return _small_enough(path).read_text(encoding="utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} as UTF-8 text: {error}") from error


def _small_enough(path: Path) -> Path:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"it is over the limit of {MAX_TEXT_BYTES // 10**6} MB")
    return path


def read_csv(path: Path) -> list[dict[str, str]]:
    """Rows by lower-case column name, without padding or empty rows. Spreadsheets also part cells by ; or tabs."""
    lines = read_lines(path)
    delimiter = max(",;\t", key=next(filter(str.strip, lines), "").count)
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
    header, *body = [row for row in rows if any(row)] or [[]]
    return [dict(zip(map(str.lower, header), row + [""] * len(header), strict=False)) for row in body]


def as_cell(text: str) -> str:
    """A leading space keeps a spreadsheet from reading a label such as "+ attention" as a formula."""
    return f" {text}" if text.startswith(("=", "+", "-", "@")) else text


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with csv_writer(path, columns) as writer:
        writer.writerows(rows)


@contextmanager
def csv_writer(path: Path, columns: Sequence[str]) -> Iterator[csv.DictWriter]:
    """Missing values and None are left empty."""
    with (
        whole_file(path) as partial,
        partial.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file,
    ):
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        yield writer


def files_under(folder: Path) -> list[Path]:
    """Every file at any depth, in order, but for hidden ones such as macOS's `._` twins."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path) -> tuple[int, ...]:
    """Changes when the file does, without reading it. The last of the three cannot be set back."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def folder_digest(folder: Path) -> str:
    return digest({path.relative_to(folder).as_posix(): file_sha256(path) for path in files_under(folder)})
