from collections import defaultdict

import numpy as np
import pytest
from PIL import Image

from skysea.clouds.folder import read_folder
from skysea.clouds.photos import read_photo, write_photo
from skysea.errors import InputError
from skysea.files import read_csv


def photo(seed, size=(120, 90)):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 12, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


@pytest.fixture
def folder(tmp_path):
    for number in range(40):
        (place := tmp_path / "my skies" / ("fog", "多云")[number % 2]).mkdir(parents=True, exist_ok=True)
        photo(number).save(place / f"p{number}.jpg")
    return tmp_path / "my skies"


def ingested(folder):
    return {sample.image.removeprefix("images/"): sample for sample in read_folder(folder.parent / "raw", str(folder))}


def test_a_photo_reads_alike_however_it_was_saved(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    photo(0).save(tmp_path / "plain.png")
    photo(0).rotate(90, expand=True).save(tmp_path / "turned.JPG", exif=exif, quality=95)
    photo(0).convert("RGBA").save(tmp_path / "alpha.png")
    photo(0).convert("CMYK").save(tmp_path / "print.tif")
    photo(0, (1200, 900)).save(tmp_path / "large.webp", quality=95)
    plain = read_photo(tmp_path / "plain.png", 32).astype(int)
    for path in tmp_path.iterdir():
        assert np.abs(read_photo(path, 32) - plain).mean() < 3, path
    Image.fromarray(np.full((9, 9), 257 * 200, np.uint16)).save(tmp_path / "grey.png")
    np.testing.assert_array_equal(read_photo(tmp_path / "grey.png", 32), np.full((32, 32, 3), 200))


def test_duplicates_share_a_split_and_conflicts_are_reported(folder, capsys):
    for number in range(0, 40, 2):
        photo(number, (400, 300)).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(folder / f"fog/again{number}.png")
    photo(1).save(folder / "fog/wrong.png")
    for stray in ("fog/Thumbs.db", "fog/._p0.jpg", "notes.txt", "cover.jpg"):
        (folder / stray).write_text("stray")
    samples = ingested(folder)
    assert len(samples) == 61
    assert all(samples[f"fog/again{n}.png"].group == samples[f"fog/p{n}.jpg"].group for n in range(0, 40, 2))
    assert len({sample.group for sample in samples.values()}) == 40
    conflicts = {row["image"] for row in read_csv(folder.parent / "raw/duplicates.csv") if row["conflicting"] == "True"}
    assert conflicts == {"./fog/wrong.png", "./多云/p1.jpg"}
    assert "1 with conflicting labels" in capsys.readouterr().out


def test_a_day_stays_together_and_synthetic_images_only_train(folder):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[36867] = "2024:05:06 10:00:00"
    photo(50).save(folder / "fog/camera.jpg", exif=exif)
    photo(51).save(folder / "多云/20240506_1130.png")
    for number in range(20):
        write_photo(folder / f"fog/renamed{number}.png", np.array(photo(60 + number)), synthetic=True)
    samples = ingested(folder)
    assert samples["fog/camera.jpg"].group == samples["多云/20240506_1130.png"].group == "2024-05-06"
    assert {sample.split for name, sample in samples.items() if "renamed" in name} == {"train"}


def test_a_split_file_may_not_part_duplicates(folder):
    photo(0).save(folder / "fog/twin.png")
    rows = [f"p{n},{n},{('train', 'val', 'test')[n % 3]}" for n in range(40)]
    (folder / "split.csv").write_text("\n".join(["image,group,split", *rows, "twin,x,test"]))
    with pytest.raises(InputError, match="are duplicates"):
        ingested(folder)


def test_faults_are_named(folder):
    with pytest.raises(InputError, match="a folder of images for each class"):
        ingested(folder / "fog")
    (folder / "fog/p0.jpg").write_bytes((folder / "fog/p0.jpg").read_bytes()[:900])
    with pytest.raises(InputError, match=r"p0\.jpg: .*cut short"):
        ingested(folder)


def test_ccsn_as_a_users_folder(real_data, tmp_path):
    samples = read_folder(tmp_path, str(real_data / "clouds/ccsn128"))
    splits, seen = {sample.image.removeprefix("images/"): sample.split for sample in samples}, defaultdict(set)
    for row in read_csv(real_data / "clouds/ccsn128/index.csv"):
        seen[row["dup_group"]].add(splits[row["file"]])
    assert (len(samples), max(map(len, seen.values()))) == (2543, 1)
    assert (
        118
        <= len({row["group"] for row in read_csv(tmp_path / "duplicates.csv") if row["conflicting"] == "True"})
        <= 125
    )


def test_swimcats_folds_part_days_and_its_validation_parts_captures(root, real_data):
    rows = {row["file"]: row for row in read_csv(root / "conf/source/clouds/swimcat.csv")}
    places = defaultdict(set)
    for known in read_csv(real_data / "clouds/swimcat/index.csv"):
        row = rows[known["file"]]
        places["day", known["date"]].add(row["fold"])
        for kind in ("capture", "dup_group"):
            places[kind, known[kind]].add((row["fold"], row["split"]))
    assert max(map(len, places.values())) == 1
    assert len({(name[0], row["fold"], row["split"]) for name, row in rows.items()}) == 5 * 2 * 2
