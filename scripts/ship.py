"""Ship trained runs: `python scripts/ship.py models/laptop/filaments_compact ...`.

Copies each run's best seed into its subject's package, under the run's name, and exports a network for OpenCV.
"""

import importlib
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import torch

from skysea.vision.inference import first_output
from skysea.vision.loading import shipped_models
from skysea.vision.model_folder import model_folder, read_description
from skysea.vision.running import GRAPH

LAYERS = {"fronts": 3}


class Finished(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, batch):
        return first_output(self.network, batch)


def export(folder, subject, path):
    network = importlib.import_module(f"skysea.{subject}.models").load_model(folder).network
    module = Finished(network.to("cpu", memory_format=torch.contiguous_format)).eval()
    sides = {2: 32 * torch.export.Dim("rows", min=2, max=128), 3: 32 * torch.export.Dim("columns", min=2, max=128)}
    example = torch.zeros(1, LAYERS.get(subject, 1), 256, 320)
    program = torch.onnx.export(module, (example,), dynamic_shapes=(sides,), verbose=False)
    for node in program.model.graph:
        node.metadata_props.clear()  # They hold stack traces, with this machine's paths.
    program.save(path, external_data=False)


for run in map(Path, sys.argv[1:]):
    best = model_folder(run)
    subject = read_description(best).subject
    target = shipped_models(subject) / run.name.removeprefix(f"{subject}_")
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(best, Path(scratch, "model"), ignore=shutil.ignore_patterns("training.json"))
        if (folder / "weights.safetensors").exists():
            export(folder, subject, folder / GRAPH)
        shutil.copytree(folder, target, dirs_exist_ok=True)
runpy.run_path(str(Path(__file__).with_name("pages.py")), run_name="__main__")
