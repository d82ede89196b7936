import itertools
from dataclasses import replace
from functools import partial

import pytest
import torch
from tasks import Line
from torch import nn

from skysea.errors import InputError
from skysea.pipeline.training import Trainer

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
        {"accumulate": 3},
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


class Numbered(Line):
    """The same samples, however a batch is cut."""

    def batches(self, data):
        samples = itertools.count()
        return lambda size, done, rng: (torch.tensor([[next(samples) % 7 / 7] for _ in range(size)]),)


def test_accumulated_pieces_add_up_to_the_whole_batch(tmp_path):
    def weights(pieces):
        trainer = replace(TRAINER, task=Numbered(), optimiser="sgd", epochs=1, steps_per_epoch=5, accumulate=pieces)
        return trainer.fit(lambda: nn.Linear(1, 1), None, 0, tmp_path / f"{pieces}.pt", print).weights

    torch.testing.assert_close(weights(3), weights(1))
    with pytest.raises(InputError, match="batch_size"):
        weights(9)


def test_two_processes_train_as_one_does_with_two_pieces(tmp_path):
    def trained(name, **changes):
        trainer = replace(TRAINER, **{"optimiser": "sgd", "epochs": 3, "batch_size": 7} | changes)
        return trainer.fit(partial(nn.Linear, 1, 1), None, 0, tmp_path / name, print)

    trained("ddp.pt", devices=2, epochs=1)
    together, alone = trained("ddp.pt", devices=2), trained("one.pt", accumulate=2)
    torch.testing.assert_close(together.weights, alone.weights)
    assert [point["loss"] for point in together.curve] == pytest.approx([point["loss"] for point in alone.curve], 1e-3)


def test_slurms_settings_do_not_disturb_one_device(tmp_path, monkeypatch):
    for name, value in {"SLURM_NTASKS": "4", "SLURM_JOB_NAME": "train"}.items():
        monkeypatch.setenv(name, value)
    assert len(fit(TRAINER, tmp_path / "a.pt").curve) == 6
