"""Processes that take work: a pool on this machine, or a Dask cluster."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from skysea.errors import InputError

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_CONNECT_S = 10
ONE_AT_A_TIME = threading.Lock()
"""For a Dask worker with several threads: HDF5, a loaded network and a GPU each serve one."""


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

    pool = ProcessPoolExecutor(processes, initializer=_follow, initargs=(os.getpid(),), env=shared_threads(processes))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """A worker must not outlive a command that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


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
