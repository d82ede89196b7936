"""`skysea repro`: DVC decides what is out of date and records what is done, and the commands run at once."""

import os
import sys
from concurrent.futures import FIRST_COMPLETED, Future, wait
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.pipeline.commands import Command, Submit, stage_runner
from skysea.pipeline.stage import state_folder

_PASSED_ON = ("MLFLOW_TRACKING_URI", "SKYSEA_DATA")  # To a cluster, which has its own environment.
_SHOWN_WHEN_DONE, _LINES_OF_A_FAILURE = ("ingest", "preprocess", "track"), 60


def reproduce(targets: list[str], workers: int | None = None, scheduler: str | None = None) -> None:
    """A stage that fails stops only what depends on it."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo, lock_repo
    from dvc.repo.reproduce import collect_stages, get_active_graph, plan_repro

    if workers and scheduler:
        raise InputError("give either --scheduler or --workers")
    try:
        with Repo() as repo, lock_repo(repo), stage_runner(workers, scheduler) as (submit, most):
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
    try:
        stage.repo.stage_cache.restore(stage)
    except RunCacheNotFoundError:
        print(f"Running stage '{stage.addressing}'", flush=True)
        text = " && ".join(stage.cmd) if isinstance(stage.cmd, list) else stage.cmd
        outputs = [Path(out.fs_path) for out in stage.outs if not out.persist]
        settings = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        return submit(Command(text, stage.wdir, outputs, _log(stage), settings | {"DVC_ROOT": stage.repo.root_dir}))
    _log(stage).write_text("")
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
