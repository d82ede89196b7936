import importlib
import shutil

import numpy as np
import pytest

from skysea.vision.loading import shipped_models
from skysea.vision.running import ExportedNetwork, output_of


@pytest.mark.parametrize(("subject", "layers"), [("filaments", 1), ("waves", 1), ("fronts", 3)])
def test_a_shipped_graph_computes_what_its_weights_do(subject, layers, tmp_path):
    folder = shipped_models(subject) / "compact"
    in_torch = importlib.import_module(f"skysea.{subject}.models").load_model(
        shutil.copytree(folder, tmp_path / "copy")
    )
    exported = ExportedNetwork(folder)
    for shape in ((256, 256), (32, 32), (96, 320)):
        image = np.random.default_rng(0).standard_normal((layers, *shape), np.float32)
        np.testing.assert_allclose(output_of(exported, image), output_of(in_torch.network, image), 1e-3, 1e-4)
