"""A task that other processes can import."""

from dataclasses import dataclass

import torch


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
