"""`skysea repro`: DVC decides what is out of date and records what is done, and the commands run at once."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from skysea.errors import InputError
from skysea.pipeline.stage import state_folder
from skysea.workers import cluster, cores, shared_threads

Submit = Callable[..., Future[int]]
_SHOWN_WHEN_DONE, _LINES_OF_A_FAILURE = ("ingest", "preprocess", "track"), 60


def reproduce(targets: list[str], workers: int | None = None, scheduler: str | None = None) -> None:
    """A stage that fails stops only what depends on it."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo, lock_repo
    from dvc.repo.reproduce import collect_stages, get_active_graph, plan_repro

    if workers and scheduler:
        raise InputError("give either --scheduler or --workers")
    try:
        with Repo() as repo, lock_repo(repo), _executor(workers, scheduler) as (submit, most):
            graph = get_active_graph(repo.index.graph)
            stages = plan_repro(graph, collect_stages(repo, targets))
            failed = _run_all({stage: list(graph.successors(stage)) for stage in stages}, submit, most)
    except DvcException as error:
        raise InputError(str(error)) from error
    if failed:
        raise InputError(f"{', '.join(failed)} failed; all else that could run is done, and is kept")


def _run_all(needs: dict[Any, list[Any]], submit: Submit, most: int) -> list[str]:
    order, place = TopologicalSorter(needs), {stage: number for number, stage in enumerate(needs)}
    running: dict[Future[int], Any] = {}
    ready, recorded, failed = list[Any](), list[Any](), list[str]()
    order.prepare()
    try:
        while (ready := sorted([*ready, *order.get_ready()], key=place.__getitem__)) or running:
            if ready and len(running) < most:
                if (stage := ready.pop(0)).frozen or not stage.cmd or not stage.changed():
                    order.done(stage)
                else:
                    running[_started(stage, submit)] = stage
                continue
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if _ended_well(stage := running.pop(future), future):
                    recorded.append(stage)
                    order.done(stage)
                else:
                    failed.append(stage.addressing)
    finally:
        # Writing dvc.lock takes most of a second, so it is done once. Until then, DVC's run cache holds each result.
        for path in {stage.path for stage in recorded}:
            own = [stage for stage in recorded if stage.path == path]
            own[0].dvcfile.dump_stages(own, update_pipeline=False)
    return failed


def _started(stage: Any, submit: Submit) -> Future[int]:
    from dvc.stage.cache import RunCacheNotFoundError

    stage.remove_outs(ignore_remove=False, force=False)
    _log(stage).unlink(missing_ok=True)
    try:
        stage.repo.stage_cache.restore(stage)
    except RunCacheNotFoundError:
        print(f"Running stage '{stage.addressing}'", flush=True)
        command = " && ".join(stage.cmd) if isinstance(stage.cmd, list) else stage.cmd
        return submit(command, stage.wdir, _log(stage), {"DVC_ROOT": stage.repo.root_dir})
    (restored := Future[int]()).set_result(0)
    return restored


def _ended_well(stage: Any, future: Future[int]) -> bool:
    lines = _log(stage).read_text(errors="replace").splitlines() if _log(stage).exists() else []
    if future.exception() or future.result():
        cause = future.exception() or f"exit status {future.result()}"
        print(f"'{stage.addressing}' failed ({cause}):", *lines[-_LINES_OF_A_FAILURE:], sep="\n", file=sys.stderr)
        return False
    stage.save()
    stage.commit()
    if lines and stage.addressing.startswith(_SHOWN_WHEN_DONE):
        print(f"'{stage.addressing}':", *lines, sep="\n", flush=True)
    return True


def _log(stage: Any) -> Path:
    return state_folder("logs", Path(stage.repo.root_dir)) / f"{stage.addressing.replace('/', '-')}.txt"


@contextmanager
def _executor(workers: int | None, scheduler: str | None) -> Iterator[tuple[Submit, int]]:
    """A function that starts a command, and how many may be started."""
    if scheduler:
        with cluster(scheduler) as client:
            yield partial(client.get_executor(pure=False).submit, run_command), sys.maxsize
        return
    gpus = _gpus()
    count, free = workers or len(gpus) or cores(), SimpleQueue[dict[str, str]]()
    for slot in range(count):
        own_gpu = {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if gpus and count > 1 else {}
        free.put(shared_threads(count) | own_gpu)

    def in_a_slot(command: str, folder: str, log: Path, settings: dict[str, str]) -> int:
        slot = free.get()
        try:
            return run_command(command, folder, log, settings | slot)
        finally:
            free.put(slot)

    with ThreadPoolExecutor(count) as threads:
        yield (lambda *arguments: threads.submit(in_a_slot, *arguments)), count


def run_command(command: str, folder: str, log: Path, settings: dict[str, str]) -> int:
    """With this process's own Python first on the path, as on a worker whose environment was never activated."""
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    with log.open("wb") as file:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": subprocess.STDOUT}
        return subprocess.call(command, shell=True, cwd=folder, env=os.environ | path | settings, **streams)


def _gpus() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in chosen.split(",") if name not in ("", "-1")]
    try:
        return subprocess.check_output(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], text=True).split()
    except (OSError, subprocess.CalledProcessError):
        return []
