"""The work that earlier runs finished, kept in the output folder so that a run goes on where one stopped."""

import io
import pickle
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.files import digest, stamp, write_bytes

_SPARED_S = 7 * 86400
_PLAIN = {
    *(("datetime", name) for name in ("datetime", "timedelta", "timezone")),
    *(("numpy", name) for name in ("dtype", "ndarray")),
    *(("numpy._core.multiarray", name) for name in ("_reconstruct", "scalar")),
    ("numpy._core.numeric", "_frombuffer"),
}


class Finished:
    def __init__(self, folder: Path, settings: Any, kinds: Iterable[type]) -> None:
        """Results hold plain values, arrays, times and the dataclasses in `kinds`."""
        code = [stamp(file) for file in sorted(Path(__file__).parent.parent.rglob("*.py"))]
        self._folder, self._prefix = folder, digest([settings, code])
        self._allowed = _PLAIN | {(kind.__module__, kind.__qualname__) for kind in kinds}
        self._wanted: set[Path] = set()
        self.reused = 0

    def __contains__(self, key: str) -> bool:
        return self._file(key).exists()

    def get(self, key: str) -> Any:
        """None if there is no sound result, as after a power cut."""
        file = self._file(key)
        try:
            stored = file.read_bytes()
            if stored[:4] != _checksum(stored[4:]):
                return None
            result = _DataOnly(stored[4:], self._allowed).load()
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        self.reused += file not in self._wanted
        self._wanted.add(file)
        return result

    def keep(self, key: str, result: Any) -> None:
        """Failures are tried again, since their cause may lie outside the file."""
        if not any(isinstance(part, InputError) for part in (result if isinstance(result, list) else [result])):
            content = pickle.dumps(result, 5)
            write_bytes(self._file(key), _checksum(content) + content)
            self._wanted.add(self._file(key))

    def drop_the_rest(self) -> None:
        """Recent work under the same settings is spared: this run may have been a trial on a few of the files."""
        for file in set(self._folder.glob("*")) - self._wanted:
            if not file.name.startswith(self._prefix) or time.time() - file.stat().st_mtime > _SPARED_S:
                file.unlink()

    def _file(self, key: str) -> Path:
        return self._folder / f"{self._prefix}-{key}"


class _DataOnly(pickle.Unpickler):
    """An output folder may have come from someone else, so reading it must run no code."""

    def __init__(self, content: bytes, allowed: set[tuple[str, str]]) -> None:
        super().__init__(io.BytesIO(content))
        self.allowed = allowed

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in self.allowed:
            raise pickle.UnpicklingError(f"{module}.{name} is not data")
        return super().find_class(module, name)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
