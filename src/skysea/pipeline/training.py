"""The one training loop: seeded, resumable, and on CPU, CUDA or MPS."""

import io
import logging
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

import numpy as np
import torch
from lightning_fabric import Fabric
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import nn
from tqdm import tqdm

from skysea.errors import InputError
from skysea.files import write_bytes
from skysea.pipeline.devices import on_devices
from skysea.vision.samples import DataFolders

Batch = tuple[Any, ...]
Draw = Callable[[int, float, np.random.Generator], Batch]
Curve = list[dict[str, float]]


class Task(Protocol):
    """A task may also have `diagnose(network, data)`, which names any fault of a finished training.

    Its trainings then end with a fault where others stop the pipeline: that a GAN diverges is a finding.
    """

    def start(self, network: nn.Module, data: DataFolders) -> None:
        """Set a new network's first weights."""

    def batches(self, data: DataFolders) -> Draw:
        """A function that draws a training batch, given its size and the share of the schedule that is done."""

    def loss(self, network: nn.Module, batch: Batch) -> torch.Tensor: ...

    def validate(self, network: nn.Module, data: DataFolders) -> float:
        """A score on the validation split; higher is better."""


@dataclass
class Progress:
    """All that a checkpoint holds beside the network and the optimiser."""

    curve: Curve = field(default_factory=list)
    weights: dict[str, torch.Tensor] = field(default_factory=dict)
    score: float = -math.inf
    flat_epochs: int = 0
    halvings: int = 0
    seconds: float = 0.0
    waiting_seconds: float = 0.0
    """For batches."""
    device: str = "cpu"
    fault: str = ""


@dataclass(frozen=True)
class Trainer:
    task: Task
    learning_rate: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    batch_size: PositiveInt
    epochs: NonNegativeInt
    steps_per_epoch: PositiveInt
    warm_up_steps: NonNegativeInt = 0
    cool_down_steps: NonNegativeInt = 0
    """The rate falls to zero over this many of the last steps."""
    cool_down: Literal["linear", "cosine"] = "linear"
    halve_after: PositiveInt | None = None
    """Epochs without a better validation score, as is `stop_after`."""
    stop_after: PositiveInt | None = None
    optimiser: Literal["adam", "sgd"] = "adam"
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.9
    weight_decay: NonNegativeFloat = 0.0
    clip_norm: PositiveFloat | None = None
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["32-true", "16-mixed", "bf16-mixed"] = "32-true"
    devices: PositiveInt = 1
    accumulate: PositiveInt = 1
    """Each device takes its share of a batch in this many pieces."""

    def fit(
        self,
        make_network: Callable[[], nn.Module],
        data: DataFolders,
        seed: int,
        checkpoint: Path,
        on_epoch: Callable[[Curve], None],
        first_weights: dict[str, np.ndarray] | None = None,
    ) -> Progress:
        """Train, or go on from `checkpoint`. The result holds the best epoch's weights."""
        if self.batch_size < self.devices * self.accumulate:
            raise InputError("train.batch_size must be at least train.devices times train.accumulate")
        if not self.epochs and first_weights is None:
            raise InputError("train.epochs is 0, which is only for a run with `start_from`")
        logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
        job = partial(self._fit, make_network, data, seed, checkpoint, on_epoch, first_weights)
        return on_devices(job, self.device, self.devices, self.precision)

    def _fit(
        self,
        make_network: Callable[[], nn.Module],
        data: DataFolders,
        seed: int,
        checkpoint: Path,
        on_epoch: Callable[[Curve], None],
        first_weights: dict[str, np.ndarray] | None,
        fabric: Fabric,
    ) -> Progress:
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)  # Saturated sigmoids otherwise slow a CPU severalfold.
        network = self._network(make_network(), data, first_weights, fabric)
        module, optimiser = fabric.setup(network, self._optimiser(network))
        progress = Progress(device=fabric.device.type)
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
            network.load_state_dict(saved["network"])
            optimiser.load_state_dict(saved["optimiser"])
            progress = Progress(**saved["progress"])
            fabric.print(f"Resuming after epoch {len(progress.curve)}")
        elif first_weights:  # They stand, with their own threshold, until an epoch does better.
            progress.weights, progress.score = _weights(network), self._validate(network, data, fabric)

        draw = self.task.batches(data)
        while len(progress.curve) < self.epochs and progress.flat_epochs != self.stop_after:
            epoch, started, total = len(progress.curve), time.perf_counter(), 0.0
            title = f"epoch {epoch + 1}/{self.epochs}"
            module.train()
            steps = self._steps(draw, seed, epoch, fabric.global_rank, progress)
            hidden = None if fabric.is_global_zero else True
            for step, pieces in tqdm(steps, title, self.steps_per_epoch, leave=False, disable=hidden):
                optimiser.param_groups[0]["lr"] = rate = self._rate(step, progress.halvings)
                total += self._step(pieces, module, optimiser, fabric)
                if not math.isfinite(total):
                    if not hasattr(self.task, "diagnose"):
                        raise InputError(f"training diverged at step {step}; lower train.learning_rate")
                    return replace(progress, score=0.0, weights=_weights(network), fault=f"diverged at step {step}")

            score, loss = self._validate(network, data, fabric), total / self.steps_per_epoch
            progress.curve.append({"step": step + 1, "loss": loss, "validation": score, "learning_rate": rate})
            self._judge(progress, score, network)
            progress.seconds += time.perf_counter() - started
            if fabric.is_global_zero:
                state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
                _save(checkpoint, state | {"progress": vars(progress)})
                print(f"{title}: loss {loss:.4f}, validation {score:.4f}", flush=True)
                on_epoch(progress.curve)
        if hasattr(self.task, "diagnose"):
            progress.fault = self.task.diagnose(network.eval(), data)
        return progress

    def _network(
        self, network: nn.Module, data: DataFolders, weights: dict[str, np.ndarray] | None, fabric: Fabric
    ) -> nn.Module:
        self.task.start(network, data)
        if weights:
            try:
                network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
            except RuntimeError as error:
                raise InputError(f"`start_from` does not fit this run: {' '.join(str(error).split()):.300}") from error
        if fabric.device.type != "mps":
            network.to(memory_format=torch.channels_last)
        return fabric.to_device(network)

    def _steps(
        self, draw: Draw, seed: int, epoch: int, rank: int, progress: Progress
    ) -> Iterator[tuple[int, list[tuple[Batch, float]]]]:
        """Each step with this device's pieces of its batch, and their weights. The next is drawn while one trains."""
        sizes = [len(part) for part in np.array_split(range(self.batch_size), self.devices * self.accumulate)]
        # Seeding each epoch afresh makes a resumed training equal to an unbroken one.
        rngs = {piece: np.random.default_rng([seed, epoch, piece]) for piece in range(len(sizes))}
        torch.manual_seed([int(rng.integers(2**62)) for rng in rngs.values()][rank])

        def pieces(step: int) -> list[tuple[Batch, float]]:
            done, own = step / (self.epochs * self.steps_per_epoch), range(rank, len(sizes), self.devices)
            return [(draw(sizes[n], done, rngs[n]), self.devices * sizes[n] / self.batch_size) for n in own]

        steps = range(epoch * self.steps_per_epoch, (epoch + 1) * self.steps_per_epoch)
        with ThreadPoolExecutor(1) as loader:
            ahead = loader.submit(pieces, steps[0])
            for step in steps:
                asked, drawn = time.perf_counter(), ahead.result()
                ahead = loader.submit(pieces, step + 1) if step < steps[-1] else ahead
                progress.waiting_seconds += time.perf_counter() - asked
                yield step, drawn

    def _step(self, pieces: list[tuple[Batch, float]], module: Any, optimiser: Any, fabric: Fabric) -> float:
        optimiser.zero_grad()
        total = torch.zeros((), device=fabric.device)
        for number, (batch, weight) in enumerate(pieces, 1):
            with fabric.no_backward_sync(module, number < len(pieces)):
                loss = weight * self.task.loss(module, fabric.to_device(batch))
                fabric.backward(loss)
            total += loss.detach()
        if self.clip_norm:
            fabric.clip_gradients(module, optimiser, max_norm=self.clip_norm, error_if_nonfinite=False)
        optimiser.step()
        return float(fabric.all_reduce(total))  # type: ignore[arg-type]

    def _validate(self, network: nn.Module, data: DataFolders, fabric: Fabric) -> float:
        """In full precision, as the model will be used. One device speaks for all."""
        return fabric.broadcast(self.task.validate(network.eval(), data) if fabric.is_global_zero else 0.0)

    def _optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        shared: dict[str, Any] = {"lr": self.learning_rate, "weight_decay": self.weight_decay}
        if self.optimiser == "sgd":
            return torch.optim.SGD(network.parameters(), momentum=self.momentum, **shared)
        # Mixed precision cannot clip the gradients of a fused optimiser.
        return torch.optim.AdamW(network.parameters(), betas=(self.momentum, 0.999), fused=not self.clip_norm, **shared)

    def _rate(self, step: int, halvings: int) -> float:
        left = self.epochs * self.steps_per_epoch - step
        fall = min(1, left / (self.cool_down_steps + 1))
        if self.cool_down == "cosine":
            fall = math.sin(fall * math.pi / 2) ** 2
        return min(fall, (step + 1) / (self.warm_up_steps + 1)) * self.learning_rate / 2**halvings

    def _judge(self, progress: Progress, score: float, network: nn.Module) -> None:
        # While the score is still zero the network has yet to start, and is not on a plateau.
        if score > progress.score or score == progress.score == 0:
            progress.score, progress.flat_epochs = score, 0
            progress.weights = _weights(network)
            return
        progress.flat_epochs += 1
        if self.halve_after and progress.flat_epochs % self.halve_after == 0:
            progress.halvings += 1


def _weights(network: nn.Module) -> dict[str, torch.Tensor]:
    return {name: value.cpu().contiguous().clone() for name, value in network.state_dict().items()}


def _save(path: Path, state: dict[str, Any]) -> None:
    torch.save(state, held := io.BytesIO())  # Its own writer does not say when the disk is full.
    write_bytes(path, held.getvalue())
