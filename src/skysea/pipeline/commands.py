"""Stages' commands, run at once on this machine or by a Dask cluster's workers."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue

import psutil

from skysea.workers import ONE_AT_A_TIME, cluster, cores, shared_threads


@dataclass(frozen=True)
class Command:
    text: str
    folder: str
    outputs: list[Path]
    log: Path
    settings: dict[str, str]

    def run(self) -> int:
        """With this process's own Python first on the path, as on a worker whose environment was never activated."""
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
        with self.log.open("ab") as log:
            # The command inherits the lock, so one that outlived its killed parent ends before the next begins.
            fcntl.flock(log, fcntl.LOCK_EX)
            log.truncate(0)
            for output in self.outputs:
                shutil.rmtree(output) if output.is_dir() else output.unlink(missing_ok=True)
            environment = os.environ | path | self.settings
            return subprocess.call(
                self.text,
                shell=True,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )


Submit = Callable[[Command], Future[int]]


@contextmanager
def stage_runner(workers: int | None, scheduler: str | None) -> Iterator[tuple[Submit, int]]:
    """A function that starts a command, and how many may be started."""
    if scheduler:
        with cluster(scheduler) as client:
            yield partial(client.get_executor(pure=False).submit, _on_worker), sys.maxsize
        return
    gpus = _gpus()
    count, free = workers or len(gpus) or cores(), SimpleQueue[dict[str, str]]()
    for slot in range(count):
        own_gpu = {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if gpus and count > 1 else {}
        free.put(shared_threads(count) | own_gpu)

    def in_a_slot(command: Command) -> int:
        slot = free.get()
        try:
            return replace(command, settings=command.settings | slot).run()
        finally:
            free.put(slot)

    with ThreadPoolExecutor(count) as threads, _ending_children():
        yield lambda command: threads.submit(in_a_slot, command), count


def _on_worker(command: Command) -> int:
    with ONE_AT_A_TIME:
        return command.run()


@contextmanager
def _ending_children() -> Iterator[None]:
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except BaseException:
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.terminate()
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)


def _gpus() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in chosen.split(",") if name not in ("", "-1")]
    try:
        return subprocess.check_output(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], text=True).split()
    except (OSError, subprocess.CalledProcessError):
        return []
