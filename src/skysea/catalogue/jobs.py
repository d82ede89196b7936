"""Pieces of work that are done in this process, by workers or on a cluster, and always come back in order."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from skysea.catalogue.finished import Finished
from skysea.errors import InputError
from skysea.files import digest, stamp
from skysea.workers import ONE_AT_A_TIME, cluster, local_pool

_AHEAD_PER_WORKER, _MOST_RESTARTS = 4, 2


@dataclass(frozen=True)
class Job:
    sources: tuple[str, ...]
    part: tuple[int, ...] = ()
    """Which of the files' frames, if not all."""

    @property
    def arguments(self) -> tuple[Any, ...]:
        """A worker may stand in another folder."""
        return [Path(source).absolute() for source in self.sources], *self.part

    @cached_property
    def key(self) -> str:
        stamps: list[Any] = []
        for path in self.arguments[0]:
            with suppress(OSError):  # The work will say what is wrong with it.
                stamps += [str(path), stamp(path)]
        return digest([stamps, self.part])


class Jobs:
    def __init__(self, finished: Finished, workers: int, scheduler: str | None) -> None:
        self.finished, self._workers, self._scheduler = finished, workers, scheduler
        self._opened = ExitStack()
        self._open()

    def results(self, name: str, work: Callable[..., Any], jobs: Iterable[Job]) -> Iterator[tuple[Job, Any]]:
        """Each job with what `work` makes of its paths and its part, or with an `InputError`."""
        packed, pending = pickle.dumps(work) if self._pool else b"", deque[list[Any]]()
        for job in jobs:
            is_wanted = self._pool is not None and f"{name}-{job.key}" not in self.finished
            pending.append([job, self._submit(packed, job) if is_wanted else None])
            if len(pending) > self._ahead():
                yield self._first(name, work, packed, pending)
        while pending:
            yield self._first(name, work, packed, pending)

    def close(self) -> None:
        self._opened.close()

    def _open(self) -> None:
        self._opened.close()
        self._pool: Any = None
        if self._scheduler or self._workers > 1:
            self._pool = self._opened.enter_context(
                cluster(self._scheduler) if self._scheduler else local_pool(self._workers)
            )

    def _ahead(self) -> int:
        """Enough to keep every worker busy, and few enough that memory does not grow with the archive."""
        if self._scheduler:
            return _AHEAD_PER_WORKER * max(len(self._pool.nthreads()), 2)
        return _AHEAD_PER_WORKER * self._workers if self._pool else 0

    def _submit(self, packed: bytes, job: Job) -> Any:
        try:
            return self._pool.submit(_on_worker, packed, job.arguments, **{"pure": False} if self._scheduler else {})
        except BrokenExecutor as error:
            (lost := Future[Any]()).set_exception(error)
            return lost

    def _first(self, name: str, work: Callable[..., Any], packed: bytes, pending: deque[list[Any]]) -> tuple[Job, Any]:
        job, future = pending[0]
        key = f"{name}-{job.key}"
        if future is not None or (result := self.finished.get(key)) is None:
            result = _attempt(work, job.arguments) if future is None else self._awaited(packed, pending)
            self.finished.keep(key, result)
        pending.popleft()
        return job, result

    def _awaited(self, packed: bytes, pending: deque[list[Any]]) -> Any:
        """Dask itself repeats the work of a worker that dies. A local pool is started afresh."""
        for _ in range(1 + _MOST_RESTARTS):
            try:
                return pending[0][1].result()
            except BrokenExecutor:
                self._open()
                for entry in (entry for entry in pending if entry[1] is not None):
                    entry[1] = self._submit(packed, entry[0])
            except Exception as error:  # Dask has several kinds, for lost workers and a lost scheduler.
                raise InputError(f"the workers gave up at {pending[0][0].sources[0]}: {error!r}") from error
        raise InputError(f"workers keep dying near {pending[0][0].sources[0]}, perhaps for lack of memory")


def _attempt(work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return work(*arguments)
    except InputError as error:
        return InputError(str(error))  # Without the traceback, which holds the frame's pixels.
    except Exception as error:  # One odd file must not end a run over an archive.
        return InputError(f"cannot be processed: {type(error).__name__}: {error}")


def _on_worker(packed: bytes, arguments: tuple[Any, ...]) -> Any:
    with ONE_AT_A_TIME:
        return _attempt(_unpacked(packed), arguments)


@lru_cache(2)
def _unpacked(packed: bytes) -> Callable[..., Any]:
    """So that each worker loads a model once."""
    return pickle.loads(packed)
