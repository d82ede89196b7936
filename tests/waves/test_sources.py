import json
from datetime import timedelta

import cv2
import numpy as np
import pytest

from skysea.errors import InputError
from skysea.files import read_csv, write_json, write_text
from skysea.vision.boxed import read_boxed
from skysea.vision.images import write_picture
from skysea.vision.samples import write_index
from skysea.waves.dataset import prepare
from skysea.waves.folder import read_folder
from skysea.waves.public import inject_dataset

BOX = [20, 30, 100, 70]


def labelme(size, box, label="重力波"):
    shape = {"label": label, "shape_type": "rectangle", "points": [box[2:], box[:2]]}
    return {"imageWidth": size, "imageHeight": size, "shapes": [shape]}


def prepared(folder, tmp_path, labels=None):
    write_index(tmp_path / "raw", read_folder(tmp_path / "raw", str(folder), labels))
    samples = prepare(tmp_path / "raw", tmp_path / "prepared", 256, 512.0)
    return samples, [read_boxed(tmp_path / "prepared", sample) for sample in samples]


@pytest.fixture
def maps(tmp_path):
    """Three nights, each of which passes midnight."""
    names = [f"2024010{day + late}_{clock}" for day in (1, 3, 5) for late, clock in enumerate(("235900", "000100"))]
    for n, name in enumerate(names):
        write_picture(
            tmp_path / f"own/images/{name}.png", np.random.default_rng(n).integers(9000, size=(128, 128), dtype="u2")
        )
    return tmp_path / "own", names


@pytest.mark.parametrize("kind", ["labelme", "yolo", "coco"])
def test_each_kind_of_label_gives_the_same_boxes(maps, tmp_path, kind):
    folder, names = maps
    for name in names:
        if kind == "labelme":
            write_json(folder / f"images/{name}.json", labelme(128, BOX))
        elif kind == "yolo":
            write_text(folder / f"labels/{name}.txt", f"\ufeff0 {60 / 128} {50 / 128} {80 / 128} {40 / 128}\r\n\r\n")
            write_text(folder / "labels/classes.txt", "wave\n")
    if kind == "coco":
        images = [
            {"id": n, "file_name": f"D:\\sky\\{name}.png", "width": 128, "height": 128} for n, name in enumerate(names)
        ]
        boxes = [{"image_id": n, "category_id": 7, "bbox": [20, 30, 80, 40]} for n in range(6)]
        write_json(
            folder / "all.json", {"images": images, "annotations": boxes, "categories": [{"id": 7, "name": "w"}]}
        )
    samples, boxed = prepared(folder, tmp_path)
    assert sorted(sample.split for sample in samples) == ["test", "test", "train", "train", "val", "val"]
    assert len({(sample.group, sample.split) for sample in samples}) == 3
    for image, boxes in boxed:
        assert boxes[:, :4] == pytest.approx(2 * np.array([BOX]), abs=0.01)
        assert 10 < image.std() < 30


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        ("labels/20240101_235900.txt", "0 60 50 80 40", "from 0 to 1"),
        ("labels/20240101_235900.txt", "1 0.5 0.5 0.2 0.2", "several labels"),
        ("labels/other.txt", "", "has no image"),
        ("images/20240101_235900.json", json.dumps(labelme(128, BOX)), "labelled twice"),
        ("images/20240101_235900.json", json.dumps(labelme(512, BOX)), "128 x 128 pixels, but"),
        ("labels/20240101_235900.txt", None, "has no labels"),
    ],
)
def test_a_faulty_label_is_named(maps, tmp_path, file, text, named):
    folder, names = maps
    for name in names:
        write_text(folder / f"labels/{name}.txt", "0 0.5 0.5 0.2 0.2")
    (folder / file).unlink() if text is None else write_text(folder / file, text)
    with pytest.raises(InputError, match=named):
        prepared(folder, tmp_path)


def test_boxes_on_raw_frames_land_on_the_wave(film, band, backdrop, camera_file, tmp_path):
    frames, times = film([band], 2)
    folder = tmp_path / "own"
    west, south, east, north = band.box_km(scale=0.7)
    pixels = np.array(
        backdrop.camera.layer_to_pixel(*np.array([[west, west, east, east], [south, north, south, north]]))
    )
    for day in range(3):
        for frame, time in zip(frames, times, strict=True):
            write_picture(name := folder / f"{time + timedelta(days=day):%Y%m%d_%H%M%S}.png", frame + day)
        write_json(
            name.with_suffix(".json"), labelme(512, [*pixels.min(axis=1).tolist(), *pixels.max(axis=1).tolist()])
        )
    camera_file.rename(folder / "camera.yaml")
    samples, ((image, boxes), *_) = prepared(folder, tmp_path)
    left, top, right, bottom = boxes[0, :4].astype(int)
    assert len(samples) == 3
    assert (left < 128 - 30 < right, top < 128 - 20 < bottom) == (True, True)
    smooth = cv2.GaussianBlur(image.astype(float), (0, 0), 1.5)
    assert smooth[top:bottom, left:right].std() > 2 * smooth[170:220, 150:200].std()


def test_the_public_source_keeps_sites_apart_and_the_real_wave_out(real_data, root, tmp_path):
    manifest = root / "conf/source/waves/mango.csv"
    rows = [row for row in read_csv(manifest) if row["split"]]
    assert len({(row["file"].split("-")[1], row["split"]) for row in rows}) == len(
        {row["file"].split("-")[1] for row in rows}
    )
    assert not any("blo-greenline-20220704" in row["file"] for row in rows)
    samples = inject_dataset(tmp_path, "", "waves/mango", str(manifest), 2, 2, 8)
    assert len({sample.group for sample in samples if sample.split == "test"}) == 8
