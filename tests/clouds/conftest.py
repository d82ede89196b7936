"""Runs of the real stages, on a small simulated set in two folds."""

from dataclasses import replace

import pytest

from skysea.clouds.simulate import write_dataset
from skysea.files import write_json
from skysea.pipeline import data, evaluation, fitting
from skysea.pipeline.compose import read_params
from skysea.pipeline.plan import make_plans
from skysea.pipeline.targets import with_setting
from skysea.vision.samples import DataFolders, write_index


class Workspace:
    def __init__(self, folder, root):
        params = read_params(root / "params.yaml")
        params.papers, params.augmentations = {"clouds": params.papers["clouds"]}, {}
        params.runs = {name: run for name, run in params.runs.items() if run.paper == "clouds"}
        for run in params.runs.values():
            run.profiles = None
        self.folder, self.plans, self.prepared = folder, make_plans(params, root / "conf"), folder / "prepared"
        samples = write_dataset(folder / "raw", 10, 3)
        second = {"2024-03-01": "test", "2024-03-02": "train", "2024-03-07": "train"}
        write_index(folder / "raw", samples)
        write_index(folder / "raw/fold2", [replace(one, split=second.get(one.group, one.split)) for one in samples])
        write_json(folder / "raw/dataset.json", {"source": self.plans["ingest/clouds"]["source"]})
        data.preprocess(self.plans["preprocess/clouds"], folder / "raw", self.prepared, folder / "augmented/none")

    def train(self, run, steps=None, augment="none", name=None, **settings):
        plan = self.plans[f"train/clouds_{run}"]
        if steps:
            settings = {"epochs": 1, "steps_per_epoch": steps, "cool_down_steps": steps // 2} | settings
        for setting, value in settings.items():
            plan = with_setting(plan, f"train.{setting}", value)
        out = self.folder / "models" / (name or run)
        fitting.train(plan, DataFolders(self.prepared, self.folder / "augmented" / augment), out, lambda record: None)
        return out

    def evaluate(self, run, model):
        out = self.folder / "runs" / f"clouds_{run}"
        evaluation.evaluate(self.plans[f"evaluate/clouds_{run}"], self.prepared, model, out)
        return out

    def synthesize(self, run, model):
        out = self.folder / "augmented" / f"clouds_{run}_images"
        data.synthesize(self.plans[f"synthesize/clouds_{run}_images"], self.prepared, model, out)
        return out


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, root):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("clouds"))
        yield Workspace(folder, root)
