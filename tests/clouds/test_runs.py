import shutil
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

from skysea.cli import app
from skysea.clouds.classify import CloudClassifier
from skysea.clouds.photos import is_synthetic, read_photo, read_photos
from skysea.files import read_csv, read_json, write_json
from skysea.pipeline.report import report
from skysea.pipeline.tables import markdown

pytestmark = pytest.mark.xdist_group("clouds")
CLASSES = ["clear", "cumulus", "mackerel", "overcast", "veil"]


def skysea(verb, *arguments, code=0):
    result = CliRunner().invoke(app, [verb, "clouds", *map(str, arguments)])
    assert result.exit_code == code, result.output
    return result.output


def reported(workspace, runs):
    plan, folder = workspace.plans["report/clouds"], workspace.folder
    plan = plan | {
        "rows": [row for row in plan["rows"] if row["stage"].removeprefix("clouds_") in runs],
        "augmentations": {},
    }
    return report(
        plan, folder / "runs", folder / "augmented", folder / "report", folder / "metrics.json", folder / "curves"
    )


@pytest.fixture(scope="module")
def compact(workspace):
    return workspace.train("compact", 3)


@pytest.fixture(scope="module")
def sau(workspace):
    return workspace.train("sau", 120)


@pytest.fixture(scope="module")
def classifier(workspace):
    return workspace.train("classic", 100)


def test_the_papers_protocol_rewards_copying_and_the_other_measures_show_it(workspace, compact, sau):
    for run, model in {"copy": workspace.train("copy"), "compact": compact, "sau": sau}.items():
        workspace.evaluate(run, model)
    results = reported(workspace, {"copy", "compact", "sau"})
    copy, ours, theirs = (results.metrics()[f"clouds_{run}"] for run in ("copy", "compact", "sau"))
    assert (copy["psnr"], copy["nearest"], copy["diversity"]) == (100, 0, 1)
    assert theirs["psnr"] > ours["psnr"]
    assert theirs["redrawn"] < ours["redrawn"] / 4
    assert theirs["nearest"] < ours["nearest"]
    assert (
        len(results.records["clouds_sau"][0]["counts"]) == 3
    )  # Two test days of the first fold, and one of the second.
    assert {f"psnr:{name}" for name in CLASSES} < read_csv(workspace.folder / "report/psnr.csv")[0].keys()


def test_each_fold_draws_on_its_own_training_images(workspace):
    out = workspace.synthesize("sau", workspace.train("copy"))
    for fold in ("", "fold2"):
        added = {image.tobytes() for image in np.load(out / fold / "added.npz")["images"]}
        assert added == {image.tobytes() for image in read_photos(workspace.prepared / fold, "train").images}


@pytest.mark.parametrize(("word", "rate"), [("collapsed", 1e-9), ("diverged", 1e30)])
def test_a_failed_generator_is_no_result_and_neither_is_what_it_feeds(workspace, tmp_path, word, rate):
    failed = workspace.train("dcgan", 4, name=word, learning_rate=rate)
    fed = workspace.train("with_dcgan", 2, workspace.synthesize("dcgan", failed).name, name=f"fed_{word}")
    for run, model in {"dcgan": failed, "with_dcgan": fed, "plain": workspace.train("plain", 2)}.items():
        workspace.evaluate(run, model)
    results = reported(workspace, {"dcgan", "with_dcgan", "plain"})
    assert results.metrics()["clouds_dcgan"] == results.metrics()["clouds_with_dcgan"] == {}
    assert f"| DCGAN | {word} | {word} |" in markdown(results)
    assert f"{word}  With DCGAN" in results.headlines()
    (claim,) = read_csv(workspace.folder / "report/claims.csv")
    assert (claim["verdict"], claim["reason"]) == ("inconclusive", f"a generator {word}")
    assert word in skysea("generate", "--model", failed, "--count", 5, "--out", tmp_path, code=2)


def test_generate_writes_a_balanced_marked_folder_that_a_seed_repeats(compact, classifier, tmp_path):
    skysea("generate", "--model", compact, "--count", 42, "--out", tmp_path / "all", "--seed", 3)
    files = sorted((tmp_path / "all").glob("*/*.png"))
    assert Counter(file.parent.name for file in files) == dict(zip(CLASSES, (9, 9, 8, 8, 8), strict=True))
    assert all(map(is_synthetic, files))
    assert len({file.read_bytes() for file in files}) == len(read_csv(tmp_path / "all/index.csv")) == 42
    assert (tmp_path / "all/contact-sheet.jpg").exists()

    def first_veil(seed):
        skysea(
            "generate", "--model", compact, "--count", 8, "--out", tmp_path / "one", "--class", "veil", "--seed", seed
        )
        assert len(list((tmp_path / "one").glob("*/*.png"))) == 8
        return read_photo(min((tmp_path / "one").glob("veil/*")), 32)

    np.testing.assert_array_equal(first_veil(3), read_photo(files[-8], 32))
    assert (first_veil(4) != read_photo(files[-8], 32)).any()
    skysea("classify", tmp_path / "all", "--model", classifier, "--out", tmp_path / "classed")
    rows = read_csv(tmp_path / "classed/classes.csv")
    assert sum(f"/{row['class']}/" in row["source"] for row in rows) >= 32


def test_a_u_net_needs_seed_images_and_follows_them(workspace, sau, compact, tmp_path):
    raw, options = workspace.folder / "raw", ("--count", 5, "--out", tmp_path / "out")
    assert "give some with --images" in skysea("generate", "--model", sau, *options, code=2)
    assert "no folder of clear" in skysea("generate", "--model", sau, *options, "--images", raw / "veil", code=2)
    assert "takes no --images" in skysea("generate", "--model", compact, *options, "--images", raw, code=2)
    assert "no class 'fog'" in skysea("generate", "--model", compact, *options, "--class", "fog", code=2)
    assert not (tmp_path / "out").exists()
    skysea("generate", "--model", sau, *options, "--images", raw)
    for row in read_csv(tmp_path / "out/index.csv"):
        made, seed = (read_photo(tmp_path / "out" / row[name], 32).astype(int) for name in ("image", "seed_image"))
        assert np.abs(made - seed).mean() < 15


def test_a_models_class_cannot_lead_out_of_the_folder(compact, tmp_path):
    shutil.copytree(compact / "seed0", tmp_path / "model")
    description = read_json(tmp_path / "model/model.json")
    description["arguments"]["classes"][0] = "../elsewhere"
    write_json(tmp_path / "model/model.json", description)
    assert "cannot be a folder's" in skysea(
        "generate", "--model", tmp_path / "model", "--count", 5, "--out", tmp_path / "o", code=2
    )


def test_classify_names_unseen_days_and_goes_on_past_a_bad_file(workspace, classifier, compact, tmp_path):
    unseen = sorted((workspace.folder / "raw").glob("*/2024-03-0[27]*"))
    (tmp_path / "empty.jpg").touch()
    output = skysea(
        "classify", *unseen, tmp_path / "empty.jpg", "--model", classifier, "--out", tmp_path / "out", code=1
    )
    assert "30 of 31 images" in output
    *rows, bad = read_csv(tmp_path / "out/classes.csv")
    assert (bad["status"], bad["class"]) == ("failed", "")
    assert np.mean([row["class"] == path.parent.name for row, path in zip(rows, unseen, strict=True)]) >= 0.85
    assert sum(float(rows[0][f"p_{name}"]) for name in CLASSES) == pytest.approx(1, abs=1e-3)
    odds = CloudClassifier(classifier)(read_photo(unseen[0], 96))
    assert odds[rows[0]["class"]] == pytest.approx(float(rows[0]["probability"]), abs=1e-3)
    assert "not a classifier" in skysea("classify", *unseen, "--model", compact, "--out", tmp_path / "out", code=2)
