import json
import shutil
from datetime import timedelta

import numpy as np
import pytest

from skysea.errors import InputError
from skysea.filaments.folder import read_folder
from skysea.filaments.simulate import random_sun, write_observation
from skysea.vision.images import read_image, read_picture, write_picture


@pytest.fixture(scope="module")
def original(tmp_path_factory, sun):
    """Four suns, each seen twice within an hour."""
    folder = tmp_path_factory.mktemp("own")
    for index in range(8):
        time = sun.time + timedelta(days=index // 2 * 9, hours=index % 2)
        scene = random_sun(time, np.random.default_rng(index // 2))
        truth = write_observation(folder / f"images/{index}.fits", scene, time, 256, np.random.default_rng(index))
        write_picture(folder / f"masks/{index}.png", (truth > 0) * np.uint8(255))
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "my données")


def ingest(folder, labels=None):
    return read_folder(folder.parent / "raw", folder=str(folder), group_days=1, labels=labels)


def assert_pairs_share_a_group(samples):
    assert [(s.group, s.split) for s in samples[::2]] == [(s.group, s.split) for s in samples[1::2]]
    assert len({sample.group for sample in samples}) == 4


def test_frames_of_a_day_stay_together(folder):
    (folder / "images/._0.fits").write_bytes(b"resource fork")
    (folder / "notes.txt").write_text("stray")
    samples = ingest(folder)
    assert_pairs_share_a_group(samples)
    assert samples[0].group == "2021-10-05"


def test_undated_frames_that_look_alike_stay_together(folder):
    for path in list(folder.glob("images/*")):
        write_picture(path.with_suffix(".png"), read_image(path).pixels.astype(np.uint16))
        path.unlink()
    assert_pairs_share_a_group(ingest(folder))


def test_a_split_file_is_obeyed(folder):
    splits = ["train"] * 4 + ["val"] * 2 + ["test"] * 2
    lines = [f"{index}.fits,g{index},{split}" for index, split in enumerate(splits)]
    (folder / "split.csv").write_text("\n".join(["image,group,split", *lines]))
    assert [sample.split for sample in ingest(folder)] == splits


def test_labelme_files_and_their_labels(folder):
    (folder / "masks/0.png").unlink()
    boxes = {"filament": [[100, 100], [110, 104]], "sunspot": [[50, 50], [55, 55]]}
    shapes = [{"label": name, "shape_type": "rectangle", "points": points} for name, points in boxes.items()]
    (folder / "images/0.json").write_text(json.dumps({"imageHeight": 256, "imageWidth": 256, "shapes": shapes}))
    with pytest.raises(InputError, match="filament, sunspot"):
        ingest(folder)
    label = ingest(folder, ["filament"])[0].label
    assert np.count_nonzero(read_picture(folder.parent / "raw" / label)) == 40


def test_unmatched_and_mismatched_files_are_named(folder):
    (folder / "masks/3.png").rename(folder / "masks/33.png")
    with pytest.raises(InputError, match=r"(?s)33\.png has no image.*3\.fits has no mask"):
        ingest(folder)
    (folder / "masks/33.png").unlink()
    write_picture(folder / "images/3_mask.png", np.zeros((100, 100), np.uint8))
    with pytest.raises(InputError, match=r"3_mask\.png has 100 x 100"):
        ingest(folder)
