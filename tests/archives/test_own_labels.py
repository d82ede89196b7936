"""From `detect --labelme`, through corrections as Labelme saves them, to a trained model in `detect`."""

import base64
import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from skysea.cli import app
from skysea.clouds.simulate import write_dataset
from skysea.errors import InputError
from skysea.filaments.folder import read_folder
from skysea.files import read_csv, read_json, write_json, write_text
from skysea.fronts.folder import read_folder as read_fronts
from skysea.vision.images import read_picture
from skysea.vision.labels import read_labelme
from skysea.vision.loading import shipped_models
from skysea.vision.model_folder import read_weights
from skysea.vision.pixel_metrics import pooled_f1
from skysea.waves.folder import read_folder as read_waves

SHORT = "{learning_rate: null, epochs: 1, steps_per_epoch: 3, batch_size: 2}"
READERS = {
    "filaments": lambda out, folder: read_folder(out, str(folder), 1, None),
    "waves": lambda out, folder: read_waves(out, str(folder), None),
    "fronts": lambda out, folder: read_fronts(out, str(folder), None, None),
}


def skysea(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def correct(folder, may_embed):
    """One image has no objects, one lives on only inside its label, and one has a label of another name."""
    for number, file in enumerate(sorted(file for file in folder.glob("*.json") if "skysea-map" not in file.name)):
        document, picture = read_json(file), file.with_suffix(".png")
        for shape in document["shapes"]:
            shape["label"] = "暗条" if may_embed else shape["label"]
            shape["points"].reverse()
        document["imagePath"] = f"D:\\数据\\{picture.name}"
        if number == 0:
            document["shapes"] = []
        if number == 1 and may_embed:
            document["imageData"] = base64.b64encode(picture.read_bytes()).decode()
            picture.unlink()
        file.unlink()
        text = json.dumps(document, indent=2, ensure_ascii=False).replace("\n", "\r\n")
        (folder / "标注.json" if number == 2 else file).write_text(text, "utf-8-sig")


def workspace(folder, paper, source, edit):
    skysea("init", folder, "--paper", paper, "--source", source)
    edit(folder / "params.yaml", "{learning_rate: null, epochs: null, batch_size: null}", SHORT)
    return folder


def test_drafts_are_corrected_and_trained_on(archive, edit, run_stages, tmp_path):
    labels, subject = tmp_path / "我的 labels", archive.subject
    skysea("detect", subject, archive.folder, *archive.options, "--out", tmp_path / "first", "--labelme", labels)
    correct(labels, may_embed=subject != "eddies")
    folder = workspace(tmp_path / "work space", subject, labels, edit)
    if subject == "eddies":
        edit(folder / "params.yaml", "block_deg: null", "block_deg: 10.0")
    run_stages(folder)

    rows = {row["run"].partition("_")[2]: row for row in read_csv(folder / f"reports/laptop/{subject}/comparison.csv")}
    assert "began as model-labelled drafts" in next(iter(rows.values()))["measured_on"]
    # The model that drew the drafts must find them again: this holds every conversion on the way.
    assert float((row := rows.get("shipped") or rows["contours"]).get("ap") or row["f1"]) > 0.7
    model = folder / f"models/laptop/{subject}_{'rotated' if subject == 'eddies' else 'fine_tuned'}"
    skysea("detect", subject, archive.folder / "b", *archive.options, "--model", model, "--out", tmp_path / "second")
    if subject != "eddies":
        assert read_json(tmp_path / "second/run.json")["model"]["provenance"]["start_from"]["model"] == "compact"
        assert read_csv(tmp_path / "second/catalogue.csv")
        ours, shipped = read_weights(model / "seed0"), read_weights(shipped_models(subject) / "compact")
        assert all(np.abs(ours[name] - shipped[name]).max() < 0.01 for name in shipped if name.endswith("weight"))


def test_class_folders_to_a_classifier(edit, run_stages, tmp_path):
    write_dataset(tmp_path / "天空", 10, 2)
    folder = workspace(tmp_path / "work", "clouds", tmp_path / "天空", edit)
    edit(folder / "params.yaml", "profile: laptop", "profile: smoke")
    run_stages(folder)
    model = folder / "models/smoke/clouds_classic_compact"
    skysea("classify", "clouds", tmp_path / "天空/veil", "--model", model, "--out", tmp_path / "out")
    assert len(read_csv(tmp_path / "out/classes.csv")) == 20


def test_drafts_hold_the_masks_and_never_replace_a_correction(archive_of, tmp_path):
    archive, labels = archive_of("filaments"), tmp_path / "in/labels"
    shutil.copytree(archive.folder / "a", tmp_path / "in")
    frames = archive.detect(tmp_path / "in", tmp_path / "out", labelme=labels).frames
    masks = (read_picture(tmp_path / "out" / frame["mask"]) > 0 for frame in frames)
    assert pooled_f1(zip(map(read_labelme, sorted(labels.glob("*.json"))), masks, strict=True)) > 0.95
    write_text(corrected := min(labels.glob("*.json")), "corrected")
    assert len(archive.detect(tmp_path / "in", tmp_path / "out", labelme=labels).frames) == 4
    assert (corrected.read_text(), len(list(labels.glob("*.json")))) == ("corrected", 4)


@pytest.mark.parametrize("subject", READERS)
def test_ingest_lists_every_fault_at_once_and_keeps_duplicates_together(archive_of, subject, tmp_path, capsys):
    archive, labels = archive_of(subject), tmp_path / "labels"
    archive.detect(archive.folder, tmp_path / "out", labelme=labels)
    first, second, third, *_ = pictures = sorted(labels.glob("*.png"))
    for suffix in (".png", ".json"):
        shutil.copyfile(first.with_suffix(suffix), labels / f"20250101_000000{suffix}")
    samples = READERS[subject](tmp_path / "raw", labels)
    assert len({one.split for one in samples if one.name.startswith((first.stem, "20250101"))}) == 1
    assert len({one.group for one in samples if one.name.startswith((first.stem, "20250101"))}) == 1

    rows = [f"{path.name},{path.stem},{'val' if path == second else 'train'}" for path in pictures]
    (labels / "split.csv").write_text("\r\n".join(["image,group,split", *rows, "20250101_000000,x,test"]), "utf-8-sig")
    with pytest.raises(InputError, match="duplicates in different splits"):
        READERS[subject](tmp_path / "raw", labels)

    first.unlink()
    second.with_suffix(".json").unlink()
    write_json(third.with_suffix(".json"), read_json(third.with_suffix(".json")) | {"imageHeight": 99})
    with pytest.raises(InputError) as raised:
        READERS[subject](tmp_path / "raw", labels)
    for fault in (f"{first.stem}.json has no image", f"{second.name} has no", f"{third.stem}.json has", "x 99"):
        assert fault in str(raised.value)
