from dataclasses import dataclass, replace

import pytest
import torch
from torch import nn

from skysea.errors import InputError
from skysea.pipeline.training import Trainer


@dataclass
class Line:
    """Learns y = 3x. `scores` replaces the validation scores, epoch by epoch."""

    scores: list | None = None

    def start(self, network, data):
        pass

    def batches(self, data):
        return lambda size, done, rng: (torch.tensor(rng.normal(size=(size, 1)), dtype=torch.float32),)

    def loss(self, network, batch):
        return (network(batch[0]) - 3 * batch[0]).square().mean()

    def validate(self, network, data):
        return self.scores.pop(0) if self.scores else -self.loss(network, (torch.ones(1, 1),)).item()


TRAINER = Trainer(Line(), 0.05, batch_size=8, epochs=6, steps_per_epoch=20, halve_after=1, device="cpu")


def fit(trainer, checkpoint, seed=0, on_epoch=lambda curve: None):
    def network():
        return nn.Sequential(nn.Linear(1, 16), nn.Dropout(0.1), nn.Linear(16, 1))

    return trainer.fit(network, None, seed, checkpoint, on_epoch)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"warm_up_steps": 5, "cool_down_steps": 90},
        {"precision": "bf16-mixed"},
        {"optimiser": "sgd", "clip_norm": 0.3},
    ],
)
def test_a_resumed_training_equals_an_unbroken_one(tmp_path, changes):
    def interrupt(curve):
        if len(curve) == 3:
            raise KeyboardInterrupt

    trainer = replace(TRAINER, **changes)
    unbroken = fit(trainer, tmp_path / "a.pt")
    with pytest.raises(KeyboardInterrupt):
        fit(trainer, tmp_path / "b.pt", on_epoch=interrupt)
    epochs = []
    resumed = fit(trainer, tmp_path / "b.pt", on_epoch=lambda curve: epochs.append(len(curve)))
    assert epochs == [4, 5, 6]
    assert unbroken.score > -0.01
    assert resumed.curve == unbroken.curve
    torch.testing.assert_close(resumed.weights, unbroken.weights, rtol=0, atol=0)
    assert fit(trainer, tmp_path / "c.pt", seed=1).curve != unbroken.curve


def test_halving_stopping_and_the_best_epoch(tmp_path):
    trainer = replace(TRAINER, epochs=50, steps_per_epoch=1, halve_after=3, stop_after=10)
    progress = fit(replace(trainer, task=Line([0.1, 0.5] + [0.4] * 48)), tmp_path / "a.pt")
    assert [0.05 / point["learning_rate"] for point in progress.curve] == [1] * 5 + [2] * 3 + [4] * 3 + [8]
    at_best = fit(replace(trainer, task=Line([0.1, 0.5]), epochs=2), tmp_path / "b.pt")
    torch.testing.assert_close(progress.weights, at_best.weights)


def test_divergence_is_an_error(tmp_path):
    with pytest.raises(InputError, match="diverged"):
        fit(replace(TRAINER, learning_rate=1e30), tmp_path / "a.pt")
