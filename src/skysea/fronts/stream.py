"""The bytes of a radar file, unpacked only as far as they are read."""

import bz2
import gzip
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from skysea.errors import InputError

MAX_BYTES = 500_000_000
_CHUNK = 1 << 16


class Stream:
    def __init__(self, file: Any, is_packed: bool) -> None:
        self._file, self.is_packed = file, is_packed
        self._held, self._unpacked = bytearray(), 0

    def peek(self, count: int) -> bytes:
        """Fewer bytes only where the file ends. A download that broke off still holds its start."""
        while len(self._held) < count:
            try:
                chunk = self._file.read1(_CHUNK)
            except EOFError:
                break
            if not chunk:
                break
            self._held += chunk
            self._unpacked += len(chunk)
            if self._unpacked > MAX_BYTES:
                raise InputError(f"the file unpacks to more than the limit of {MAX_BYTES // 10**6} MB")
        return bytes(self._held[:count])

    def take(self, count: int) -> bytes:
        taken = self.peek(count)
        del self._held[:count]
        return taken

    def chunks(self) -> Iterator[bytes]:
        return iter(lambda: self.take(_CHUNK), b"")


@contextmanager
def unpacked(path: Path) -> Iterator[Stream]:
    """bzip2, gzip and ZIP are told by content."""
    with ExitStack() as stack:
        plain = stack.enter_context(path.open("rb"))
        file: Any = plain
        start = plain.peek(4)
        if start.startswith(b"BZh"):
            file = stack.enter_context(bz2.open(plain))
        elif start.startswith(b"\x1f\x8b"):
            file = stack.enter_context(gzip.open(plain))
        elif start.startswith(b"PK\3\4"):
            archive = stack.enter_context(zipfile.ZipFile(plain))
            names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
            if len(names) != 1:
                raise InputError(f"the ZIP file holds {len(names)} files; unpack it first")
            file = stack.enter_context(archive.open(names[0]))
        stream = Stream(file, file is not plain)
        yield stream
        # Damage scrambles a whole block of bzip2, but in the others only the checksum at the end shows it.
        if stream.is_packed and not isinstance(file, bz2.BZ2File):
            for _ in stream.chunks():
                pass
