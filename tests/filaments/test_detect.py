import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from skysea.cli import app
from skysea.errors import InputError
from skysea.filaments.detector import FilamentDetector
from skysea.filaments.disk import Disk
from skysea.files import read_csv
from skysea.vision.images import read_picture, write_picture
from skysea.vision.loading import shipped_models
from skysea.vision.pixel_metrics import pooled_f1


@pytest.fixture
def detect(tmp_path, monkeypatch, photograph):
    monkeypatch.chdir(tmp_path)
    write_picture(Path("in/sun_20211005_093000.png"), photograph()[0])
    return lambda *arguments: CliRunner().invoke(app, ["detect", "filaments", *arguments], catch_exceptions=False)


def rows(name):
    return read_csv(Path("out", f"{name}.csv"))


def test_the_output_folder(detect, photograph):
    assert detect("in", "--out", "out").exit_code == 0
    (frame,) = rows("frames")
    assert list(frame)[:8] == "source,time,status,message,usable_fraction,disk_x,disk_y,disk_radius".split(",")  # noqa: SIM905
    assert (frame["source"], frame["time"], frame["status"]) == (
        "in/sun_20211005_093000.png",
        "2021-10-05T09:30:00Z",
        "ok",
    )
    assert "assumed solar north is up" in frame["message"]
    assert float(frame["disk_x"]) == pytest.approx(312, abs=0.3)

    catalogue, truth = rows("catalogue"), photograph()[1] > 0
    assert ",".join(catalogue[0]).startswith("source,time,id,score,x,y,lat,lon,area_mm2,length_mm,tilt_deg,track")
    assert len(catalogue) == 5
    assert all(truth[round(float(row["y"])), round(float(row["x"]))] for row in catalogue)
    assert all(float(row["length_mm"]) == pytest.approx(155, rel=0.12) for row in catalogue)
    assert pooled_f1([(read_picture(Path("out/masks/sun_20211005_093000.png")) > 0, truth)]) > 0.75
    assert "overlays/sun_20211005_093000.jpg" in Path("out/index.html").read_text()
    assert json.loads(Path("out/run.json").read_text())["model"]["architecture"] == "CompactNet"


def test_bad_files_do_not_stop_the_rest(detect):
    Path("in/empty.fits").touch()
    write_picture(Path("in/dome.png"), np.random.default_rng(0).integers(0, 50, (300, 300), np.uint8))
    result = detect("in", "absent.png", "--out", "out", "--no-pictures")
    assert result.exit_code == 1
    assert [frame["status"] for frame in rows("frames")] == ["failed", "failed", "failed", "ok"]
    assert "no solar disk" in rows("frames")[1]["message"]
    assert "no solar disk" in result.stderr
    assert not Path("out/index.html").exists()


def test_values_that_need_a_time_are_empty_without_one(detect):
    Path("in/sun_20211005_093000.png").rename("in/sun.png")
    detect("in", "--out", "out")
    assert "--time or --b0" in rows("frames")[0]["message"]
    assert all(row["area_mm2"] and not (row["lat"] or row["track"] or row["time"]) for row in rows("catalogue"))
    detect("in", "--out", "out", "--time", "2021-10-05T17:30+08:00", "--p-angle", "0")
    assert all(row["lat"] and row["track"] and row["time"] == "2021-10-05T09:30:00Z" for row in rows("catalogue"))


def test_names_stay_text_and_never_collide(detect):
    for name in ("=1+1 <b>.png", "in/a/sun.png", "in/b/sun.png"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copyfile("in/sun_20211005_093000.png", name)
    detect("=1+1 <b>.png", "in", "--out", "out")
    assert "./=1+1 <b>.png" in [frame["source"] for frame in rows("frames")]
    assert "1+1 <b>" not in Path("out/index.html").read_text()
    assert len({frame["mask"] for frame in rows("frames")}) == len(list(Path("out/masks").iterdir())) == 4


def test_out_never_destroys_a_users_files(detect):
    assert "already holds other files" in detect("in", "--out", "in").stderr
    detect("in", "--out", "in/out")
    Path("in/out/notes.txt").write_text("mine")
    Path("in/sun_20211005_093000.png").rename("in/renamed.png")
    assert detect("in", "--out", "in/out").exit_code == 0
    assert [path.name for path in Path("in/out/masks").iterdir()] == ["renamed.png"]
    assert Path("in/out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "option", [("--p-angle", "north"), ("--b0", "nan"), ("--row-order", "up"), ("--threshold", "2"), ("--model", "x")]
)
def test_a_bad_option_is_named_before_anything_is_written(detect, option):
    result = detect("in", "--out", "out", *option)
    assert result.exit_code == 2
    assert option[1] in result.stderr
    assert not Path("out").exists()


def test_the_classical_model_needs_no_torch(detect):
    code = "from skysea.cli import app; import sys; app(standalone_mode=False); assert 'torch' not in sys.modules"
    arguments = ["detect", "filaments", "in", "--out", "out", "--model", "threshold"]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
    assert len(rows("catalogue")) == 5


def test_what_is_not_seen_is_reported(detector, photograph):
    cut = detector(photograph(600, Disk(150, 300, 258))[0])
    assert 0.7 < cut.usable_fraction < 0.87
    assert [filament.cut for filament in cut.filaments if filament.x < 15] == [True]

    image = photograph()[0].astype(np.float32)
    clouded = detector(image * np.interp(np.arange(600), [330, 480], [0.45, 1]).astype(np.float32))
    assert clouded.skipped
    assert not clouded.filaments


@pytest.mark.parametrize("size", [400, 2048])
def test_the_same_sun_at_another_size_gives_the_same_catalogue(detector, photograph, size):
    image = photograph()[0]
    usual, other = (
        detector(pixels) for pixels in (image, cv2.resize(image, (size, size), interpolation=cv2.INTER_CUBIC))
    )
    assert other.mask.shape == (size, size)
    for name in ("area_mm2", "length_mm"):
        np.testing.assert_allclose(*(sorted(getattr(f, name) for f in d.filaments) for d in (usual, other)), rtol=0.15)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"architecture": "os.system"}, "not a known"),
        ({"format_version": 2}, "upgrade"),
        ({"arguments": {}}, "do not fit"),
    ],
)
def test_a_foreign_model_folder_is_refused(tmp_path, change, cause):
    file = shutil.copytree(shipped_models("filaments") / "compact", tmp_path / "model") / "model.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        FilamentDetector(file.parent)
