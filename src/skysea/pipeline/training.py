"""The one training loop: seeded, resumable, and on CPU, CUDA or MPS."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

import numpy as np
import torch
from lightning_fabric import Fabric
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import nn
from tqdm import trange

from skysea.errors import InputError
from skysea.vision.samples import DataFolders

Batch = tuple[Any, ...]
Curve = list[dict[str, float]]


class Task(Protocol):
    """A task may also have `diagnose(network, data)`, which names any fault of a finished training.

    Its trainings then end with a fault where others stop the pipeline: that a GAN diverges is a finding.
    """

    def start(self, network: nn.Module, data: DataFolders) -> None:
        """Set a new network's first weights."""

    def batches(self, data: DataFolders) -> Callable[[int, float, np.random.Generator], Batch]:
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
    device: str = "cpu"
    fault: str = ""


@dataclass(frozen=True)
class Trainer:
    task: Task
    learning_rate: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    batch_size: PositiveInt
    epochs: PositiveInt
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

    def fit(
        self,
        make_network: Callable[[], nn.Module],
        data: DataFolders,
        seed: int,
        checkpoint: Path,
        on_epoch: Callable[[Curve], None],
    ) -> Progress:
        """Train, or go on from `checkpoint`. The result holds the best epoch's weights."""
        logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
        fabric = Fabric(accelerator=self.device, devices=1, precision=self.precision)
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)  # Saturated sigmoids otherwise slow a CPU severalfold.
        network = make_network()
        self.task.start(network, data)
        if fabric.device.type != "mps":
            network.to(memory_format=torch.channels_last)
        network = fabric.to_device(network)
        module, optimiser = fabric.setup(network, self._optimiser(network))

        progress = Progress(device=fabric.device.type)
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
            network.load_state_dict(saved["network"])
            optimiser.load_state_dict(saved["optimiser"])
            progress = Progress(**saved["progress"])
            print(f"Resuming after epoch {len(progress.curve)}")

        draw = self.task.batches(data)
        while len(progress.curve) < self.epochs and progress.flat_epochs != self.stop_after:
            epoch, started = len(progress.curve), time.perf_counter()
            # Seeding each epoch afresh makes a resumed training equal to an unbroken one.
            rng = np.random.default_rng([seed, epoch])
            torch.manual_seed(int(rng.integers(2**62)))
            module.train()
            total, first = 0.0, epoch * self.steps_per_epoch
            title = f"epoch {epoch + 1}/{self.epochs}"
            for step in trange(first, first + self.steps_per_epoch, desc=title, leave=False, disable=None):
                optimiser.param_groups[0]["lr"] = rate = self._rate(step, progress.halvings)
                batch = draw(self.batch_size, step / (self.epochs * self.steps_per_epoch), rng)
                loss = self.task.loss(module, fabric.to_device(batch))
                optimiser.zero_grad()
                fabric.backward(loss)
                if self.clip_norm:
                    fabric.clip_gradients(module, optimiser, max_norm=self.clip_norm, error_if_nonfinite=False)
                optimiser.step()
                total += loss.item()
                if not math.isfinite(total):
                    if not hasattr(self.task, "diagnose"):
                        raise InputError(f"training diverged at step {step}; lower train.learning_rate")
                    return replace(progress, score=0.0, weights=_weights(network), fault=f"diverged at step {step}")

            score = self.task.validate(module.eval(), data)
            loss_mean = total / self.steps_per_epoch
            progress.curve.append({"step": step + 1, "loss": loss_mean, "validation": score, "learning_rate": rate})
            self._judge(progress, score, network)
            progress.seconds += time.perf_counter() - started
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "progress": vars(progress)}
            _save_whole(checkpoint, state)
            print(f"{title}: loss {loss_mean:.4f}, validation {score:.4f}", flush=True)
            on_epoch(progress.curve)
        if hasattr(self.task, "diagnose"):
            progress.fault = self.task.diagnose(network.eval(), data)
        return progress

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


def _save_whole(path: Path, state: dict[str, Any]) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)
