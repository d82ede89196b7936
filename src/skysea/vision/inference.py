"""A trained network, made ready to run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn


class ReadyNetwork:
    def __init__(self, network: nn.Module, weights: dict[str, np.ndarray], predict: Callable[..., Any]) -> None:
        self.predict = predict
        network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
        self.parameter_count = sum(parameter.numel() for parameter in network.parameters())
        fold_batch_norms(network.eval())
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def __call__(self, inputs: Any) -> Any:
        return self.predict(self.network, inputs)

    @contextmanager
    def on_one_core(self) -> Iterator[None]:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        self.network.cpu()
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            self.network.to(self.device)


def first_output(network: nn.Module, batch: torch.Tensor) -> Any:
    found = network(batch)[0]
    return found if hasattr(network, "merging") else found[0].float().sigmoid()


@torch.inference_mode()
def torch_output(network: nn.Module, layers: np.ndarray) -> Any:
    found = first_output(network, torch.from_numpy(layers)[None].to(next(network.parameters()).device))
    if isinstance(found, dict):
        return {name: values.float().cpu().numpy() for name, values in found.items()}
    return found.float().cpu().numpy()


def fold_batch_norms(network: nn.Module) -> None:
    """Merge each normalisation into the convolution before it. For inference only."""
    for module in network.modules():
        if not isinstance(module, nn.Sequential):
            continue
        for index in range(1, len(module)):
            convolution, norm = module[index - 1], module[index]
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                module[index - 1] = nn.utils.fuse_conv_bn_eval(convolution, norm)
                module[index] = nn.Identity()
