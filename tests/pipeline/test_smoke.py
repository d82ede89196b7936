"""Every kind of model through every stage, and then through `detect`."""

import re

from commands import run, stages

from skysea.clouds.classify import classify_clouds
from skysea.clouds.generate import generate_clouds
from skysea.eddies.detect import detect_eddies
from skysea.eddies.detector import EddyDetector
from skysea.filaments.detector import FilamentDetector
from skysea.files import read_csv, read_json
from skysea.fronts.detect import detect_fronts
from skysea.fronts.detector import FrontDetector
from skysea.waves.detect import detect_waves
from skysea.waves.detector import WaveDetector


def test_the_whole_smoke_profile_with_filaments_from_a_users_folder(copy_workspace, tmp_path, edit):
    folder = copy_workspace(tmp_path)
    edit(folder / "params.yaml", "profile: quick", "profile: smoke")
    run(folder, "dvc repro ingest@filaments")
    own = (folder / "data/smoke/filaments/raw").rename(folder / "my images")
    (own / "dataset.json").unlink()
    edit(folder / "params.yaml", "source: null", "source: my images")
    assert len(stages(run(folder, "skysea repro --workers 2"))) > 100
    assert stages(output := run(folder, "dvc repro")) == set()
    assert "reports/smoke/index.html" in output

    table = read_csv(folder / "reports/smoke/filaments/comparison.csv")
    assert len(table) == 6
    assert all("the user's own" in row["measured_on"] and "mean nothing" in row["measured_on"] for row in table)
    assert read_json(folder / "reports/smoke/metrics/filaments.json")["filaments_empty"]["f1"] == 0
    page = (folder / "reports/smoke/index.html").read_text()
    assert all((folder / "reports/smoke" / link).exists() for link in re.findall(r'(?:src|href)="(.*?)"', page))
    image = next(own.glob("images/*"))
    for row in table:
        assert FilamentDetector(folder / "models/smoke" / row["run"])(image).mask.shape == (150, 150)

    assert len(read_csv(folder / "reports/smoke/eddies/seas.csv")) == 3
    assert "Ocean eddies" in page
    for name in ("contours", "horizontal", "rotated"):
        detector = EddyDetector(folder / f"models/smoke/eddies_{name}")
        assert not detect_eddies(folder / "data/smoke/eddies/raw/maps", folder / name, detector).failed

    ablation = [row["run"] for row in read_csv(folder / "reports/smoke/waves/ablation.csv")]
    assert {"waves_yolo", "waves_yolo+wbf", "waves_bifpn_masked+wbf"} <= set(ablation)
    assert len(read_csv(folder / "reports/smoke/waves/multiples.csv")) == 4
    pair = folder / "data/smoke/waves/raw/pairs/night0_1"
    for name in ("spectral", "compact", "yolo", "yolov3", "bifpn_masked", "retinanet", "faster_rcnn"):
        detector = WaveDetector(pair / "camera.yaml", folder / f"models/smoke/waves_{name}", screening=False)
        assert [frame["status"] for frame in detect_waves(pair, folder / name, detector).frames] == ["ok", "ok"]

    rows = read_csv(folder / "reports/smoke/fronts/comparison.csv")
    assert len(rows) == 6
    for name in (row["run"] for row in rows):
        detector = FrontDetector(folder / "models/smoke" / name, threshold=0.01)
        assert not detect_fronts(folder / "data/smoke/fronts/raw/scans/radar0_1.bin.gz", folder / name, detector).failed

    assert len(read_csv(folder / "reports/smoke/clouds/likeness.csv")) == 6
    for name in ("wgan", "cgan", "dcgan", "compact"):
        generate_clouds(folder / f"models/smoke/clouds_{name}", 5, folder / "made")
    rows = classify_clouds(folder / "made/veil", folder / "classed", folder / "models/smoke/clouds_classic_compact")
    assert [row["status"] for row in rows] == ["ok"]
