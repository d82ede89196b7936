"""One training on one device, or spread over several by Lightning's DDP."""

import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, wait
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import torch
from lightning_fabric import Fabric
from lightning_fabric.plugins.environments import LightningEnvironment
from lightning_fabric.strategies import DDPStrategy

from skysea.errors import InputError
from skysea.workers import local_pool

Result = TypeVar("Result")


def on_devices(job: Callable[[Fabric], Result], kind: str, count: int, precision: Any) -> Result:
    """What `job` returns on the first device."""
    if kind == "auto":
        has_mps = count == 1 and torch.backends.mps.is_available()
        kind = "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"
    there = {"cpu": count, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}[kind]
    if there < count:
        hint = "; `skysea repro` gives each stage one GPU, unless it has --workers 1" if there else ""
        raise InputError(f"train.devices is {count}, but this process sees {there} of the kind {kind}{hint}")
    if count == 1:  # The environment is named, here and below, so that Slurm's is not taken for it.
        return job(Fabric(accelerator=kind, devices=1, precision=precision, plugins=LightningEnvironment()))
    # Lightning's own launchers would run the whole stage again in each process, or fork CUDA.
    with tempfile.TemporaryDirectory() as folder, local_pool(count) as pool:
        meeting = Path(folder, "meeting").as_uri()
        ranks = [pool.submit(_as_rank, job, kind, count, precision, rank, meeting) for rank in range(count)]
        for finished in wait(ranks, return_when=FIRST_EXCEPTION).done:
            finished.result()
        return ranks[0].result()


def _as_rank(job: Callable[[Fabric], Any], kind: str, count: int, precision: Any, rank: int, meeting: str) -> Any:
    os.environ["LOCAL_RANK"] = str(rank)
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    backend, longest_validation = "nccl" if kind == "cuda" else "gloo", timedelta(days=1)
    torch.distributed.init_process_group(backend, meeting, longest_validation, count, rank)
    # A GAN leaves some weights out of some steps.
    strategy = DDPStrategy(cluster_environment=LightningEnvironment(), find_unused_parameters=True)
    fabric = Fabric(accelerator=kind, devices=count, precision=precision, strategy=strategy)
    fabric.launch()
    result = job(fabric)
    fabric.barrier()
    return result if rank == 0 else None
