import json
import runpy
from itertools import combinations

import numpy as np
import pytest
import shapely
from typer.testing import CliRunner

from skysea.cli import app
from skysea.eddies.conversion import eddies_of
from skysea.eddies.folder import read_folder
from skysea.eddies.public import fetch_dataset
from skysea.eddies.reading import Reading, open_sea_level
from skysea.eddies.scene import read_boxes
from skysea.eddies.simulate import write_dataset
from skysea.errors import InputError
from skysea.files import read_csv, read_json


def labelled_eddies(raw, samples):
    """The eddies centred in each sample, measured on its own map."""
    for sample in samples:
        with open_sea_level(raw / sample.image, Reading()) as maps:
            sea, boxes = maps.load(0), read_boxes(raw / sample.label)
        boxes = boxes[((boxes[:, :2] > 0.2) & (boxes[:, :2] < sea.grid.span - 0.2)).all(axis=1)]
        yield eddies_of(np.column_stack([boxes, np.ones(len(boxes))]), sea, 1)


def ingest(folder):
    options = {"block_deg": 15.0, "every": 1, "variable": None, "units": None, "high_pass_km": None}
    raw = folder.parent / "raw"
    return raw, read_folder(raw, folder=str(folder), **options)


@pytest.fixture
def own(pacific, tmp_path):
    (tmp_path / "own").mkdir()
    ripples = 0.001 * np.sin(pacific.longitude) * np.cos(pacific.latitude) * 2
    pacific.assign(sla=(pacific.sla + ripples).assign_attrs(units="m")).to_netcdf(tmp_path / "own/map.nc")
    return tmp_path / "own"


def test_simulated_labels_sit_on_their_eddies(tmp_path):
    found = list(labelled_eddies(tmp_path, write_dataset(tmp_path, seas=3, maps_per_sea=2, cells=60)))
    assert np.nanmean(np.concatenate([eddies.amplitude_m for eddies in found]) > 0.005) > 0.9


def test_maps_without_labels_get_the_detectors_and_say_so(own):
    raw, samples = ingest(own)
    assert "an algorithm's labels" in read_json(raw / "source.json")["measured_on"]
    assert len({(sample.group, sample.split) for sample in samples}) == len(samples) == 24
    amplitudes = np.concatenate([eddies.amplitude_m for eddies in labelled_eddies(raw, samples)])
    assert np.sum(amplitudes > 0.08) >= 2


def test_drawn_charts_can_be_labelled_and_trained_on(own):
    charts = own.parent / "charts"
    assert CliRunner().invoke(app, ["draw", "eddies", str(own), "--out", str(charts)]).exit_code == 0
    (chart,) = charts.glob("*.png")
    shapes = [
        {"label": "eddy", "shape_type": "circle", "points": [[640, 2656], [680, 2656]]},
        {"label": "Anticyclonic", "shape_type": "rectangle", "points": [[360, 478], [280, 414]]},
    ]
    chart.with_suffix(".json").write_text(json.dumps({"imageWidth": 1920, "imageHeight": 2880, "shapes": shapes}))
    raw, samples = ingest(charts)
    assert "own labels" in read_json(raw / "source.json")["measured_on"]
    found = {eddies.anticyclonic[0]: eddies for eddies in labelled_eddies(raw, samples) if len(eddies)}
    assert (found[False].lon[0], found[False].lat[0]) == pytest.approx((170, -38), abs=0.01)
    assert np.ptp(found[True].outlines[0], axis=0) == pytest.approx((2.5, 2), abs=0.01)

    chart.with_suffix(".json").write_text(json.dumps({"imageWidth": 800, "imageHeight": 600, "shapes": shapes}))
    with pytest.raises(InputError, match="another shape"):
        ingest(charts)


def test_seas_do_not_overlap_and_a_basin_has_one_split(root):
    seas = read_csv(root / "conf/source/eddies/seas.csv")
    assert len({(sea["basin"], sea["split"]) for sea in seas}) == len({sea["basin"] for sea in seas})
    edges = np.array([[sea[edge] for edge in ("west", "south", "east", "north")] for sea in seas], float)
    edges[:, 2] = edges[:, 0] % 360 + (edges[:, 2] - edges[:, 0]) % 360
    edges[:, 0] %= 360
    assert all(a.intersection(b).area == 0 for a, b in combinations(shapely.box(*edges.T), 2))


def test_the_faghmous_labels_sit_on_their_eddies(real_data, root, tmp_path):
    conf = root / "conf/source/eddies"
    samples = fetch_dataset(
        tmp_path, url="", place="eddies/faghmous", manifest=conf / "faghmous.csv", seas=conf / "seas.csv"
    )
    assert len(samples) == 4 * 17
    for eddies in labelled_eddies(tmp_path, samples[:17]):
        assert np.mean(eddies.amplitude_m > 0.002) > 0.9


@pytest.mark.parametrize(
    "name", ["sla_19921230", "nrt_global_allsat_phy_l4_20190223_20190226", "dt_med_allsat_phy_l4_20160515_20190101"]
)
def test_agreement_with_py_eddy_tracker(real_data, root, name):
    agreement = runpy.run_path(str(root / "benchmarks/eddy_agreement.py"))["agreement"]
    _, _, f1, radius_error, _, _ = agreement(real_data / "eddies", name)
    assert f1 >= 0.9
    assert radius_error <= 0.05
