"""Processes that take work: a pool on this machine, or a Dask cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from skysea.errors import InputError

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_IDLE_S, _CONNECT_S = 30, 10


def cores() -> int:
    """Those that this process may use, within any limit of a container or a batch job."""
    from loky import cpu_count

    return cpu_count()


def shared_threads(processes: int) -> dict[str, str]:
    """The environment in which that many processes do not fight over the cores."""
    share = str(max(1, cores() // processes))
    return {name: os.environ.get(name, share) for name in _THREAD_SETTINGS}


@contextmanager
def local_pool(processes: int) -> Iterator[Any]:
    """Unlike the standard library's, these workers neither fork torch nor run the caller's script again."""
    from loky import ProcessPoolExecutor

    # Idle workers end themselves, so none outlives a killed command for long.
    pool = ProcessPoolExecutor(processes, timeout=_IDLE_S, env=shared_threads(processes))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def cluster(address: str) -> Iterator[Any]:
    """Its workers must have skysea, and see the same files under the same paths."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install skysea with its `cluster` extra") from error
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        yield client
