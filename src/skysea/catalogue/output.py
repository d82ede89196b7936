"""The folder that a command writes. Its files appear only when all of them are whole."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import IO, Any, Self

from filelock import FileLock, Timeout

from skysea import __version__
from skysea.catalogue.inputs import MARKER
from skysea.errors import InputError
from skysea.files import file_sha256, files_under, read_json, write_bytes, write_json

FORMAT_VERSION = 1
STATE = ".skysea-state"
_RECORD = "run.json"

Row = dict[str, Any]


class OutputFolder:
    """A ledger lists the files of the last run, so that a rerun replaces those and no others."""

    def __init__(self, path: Path, sources: Sequence[str], marker: str = MARKER) -> None:
        self.path, self.state, self._ledger = path, path / STATE, path / marker
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file; give --out a folder")
        if not self._ledger.exists() and files_under(path):
            raise InputError(f"{path} already holds other files; give --out a new or empty folder")
        listed = set(self._ledger.read_bytes().split(b"\0")) if self._ledger.exists() else set()
        present = [file.relative_to(path) for file in files_under(path)]
        self._earlier = [name for name in present if bytes(name) in listed]
        if {(path / name).resolve() for name in self._earlier} & {Path(source).resolve() for source in sources}:
            raise InputError(f"an input is among the earlier results in {path}; give --out another folder")
        # Case is ignored because macOS and Windows ignore it.
        self._taken = {name.as_posix().lower() for name in present if bytes(name) not in listed}
        self._staging, self._digests = self.state / "unfinished", self.state / "digests.json"
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        self.files = ExitStack()
        """What is entered here is closed before the folder is finished."""

    @property
    def has_results(self) -> bool:
        return bool(self._earlier)

    def __enter__(self) -> Self:
        self.state.mkdir(parents=True, exist_ok=True)
        try:
            self._lock = FileLock(self.state / "lock", timeout=0).acquire().lock
        except Timeout as error:
            raise InputError(f"another run is writing to {self.path}") from error
        self._ledger.touch()
        shutil.rmtree(self._staging, ignore_errors=True)
        return self

    def __exit__(self, *error: Any) -> None:
        try:
            self.files.__exit__(*error)
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)
            self._lock.release()

    def claim(self, name: str) -> Path:
        """Where to write a new file. It is numbered if inputs from different folders share a name."""
        free = wanted = Path(name).with_name(Path(name).name.lstrip("."))  # A hidden file would not count as a result.
        while free.as_posix().lower() in self._taken:
            free = wanted.with_stem(f"{wanted.stem}-{next(self._numbers[name.lower()])}")
        self._taken.add(free.as_posix().lower())
        (self._staging / free).parent.mkdir(parents=True, exist_ok=True)
        return self._staging / free

    def name_of(self, claimed: Path) -> str:
        return claimed.relative_to(self._staging).as_posix()

    def add(self, name: str, content: bytes) -> str:
        """Returns the name used."""
        (path := self.claim(name)).write_bytes(content)
        return self.name_of(path)

    def scratch_file(self) -> IO[bytes]:
        return self.files.enter_context(tempfile.TemporaryFile(dir=self.state))

    def finish(self, run: Row) -> None:
        """`run.json` goes first and comes last, so a folder that has one is complete."""
        self.files.close()
        write_json(record := self.claim(_RECORD), {"format_version": FORMAT_VERSION, "skysea": __version__} | run)
        made = [file.relative_to(self._staging) for file in sorted(files_under(self._staging), key=record.__eq__)]
        digests = {name.as_posix(): file_sha256(self._staging / name) for name in made}
        self._clear_earlier()
        write_bytes(self._ledger, b"".join(bytes(name) + b"\0" for name in made))
        write_json(self._digests, digests)
        for name in made:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self._staging / name).replace(self.path / name)

    def _clear_earlier(self) -> None:
        """A file that was changed after it was written is someone's work, and is only moved aside."""
        digests = read_json(self._digests) if self._digests.exists() else {}
        for name in sorted(self._earlier, key=Path(_RECORD).__ne__):
            file, written = self.path / name, digests.get(name.as_posix())
            if written and file.exists() and file_sha256(file) != written:
                file.rename(self.path / self.name_of(self.claim(str(name.with_stem(f"{name.stem}.edited")))))
            file.unlink(missing_ok=True)
