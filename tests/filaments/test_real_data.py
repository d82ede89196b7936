import numpy as np
import pytest

from skysea.errors import InputError
from skysea.filaments.disk import find_disk
from skysea.filaments.preprocess import Preprocessing
from skysea.filaments.public import fetch_dataset
from skysea.files import read_csv, read_json
from skysea.pipeline.results import Results
from skysea.vision.images import read_image, read_picture
from skysea.vision.pixel_metrics import pooled_f1


@pytest.fixture(scope="module")
def data(real_data):
    return real_data / "filaments"


@pytest.fixture(scope="module")
def bbso(data, root, tmp_path_factory):
    raw = tmp_path_factory.mktemp("bbso")
    samples = fetch_dataset(raw, url="", place="filaments/bbso", manifest=root / "conf/source/filaments/bbso.csv")
    given = {row["image"]: (row["group"], row["split"]) for row in read_csv(data / "bbso/split.csv")}
    assert {f"{sample.name}.png": (sample.group, sample.split) for sample in samples} == given
    return lambda split: [
        (read_picture(raw / s.image), read_picture(raw / s.label) > 0) for s in samples if s.split == split
    ]


def test_huairou_disks(data):
    errors = []
    for row in read_csv(data / "huairou/disks.csv"):
        disk = find_disk(read_image(data / "huairou" / row["file"]).pixels)[0]
        centre = np.hypot(float(row["cx"]) - 1.7 - disk.x, float(row["cy"]) - 1.7 - disk.y)
        errors.append(max(centre, abs(float(row["r"]) - 1.35 - disk.radius)))
    assert np.mean(np.array(errors) <= 1) >= 0.95


def test_preprocessing_does_not_harm_the_papers_flat_disks(bbso):
    before, after = [], []
    for image, mask in bbso("val"):
        frame = Preprocessing()(image)
        assert frame.window.side == 512
        before.append((image, mask))
        after.append((frame.pixels, frame.window.cut(mask, 0) > 0))
        assert after[-1][1].sum() == mask.sum()

    def best_threshold(pairs):
        return max(pooled_f1((image < level, mask) for image, mask in pairs) for level in range(40, 130, 3))

    assert best_threshold(after) >= best_threshold(before)


def test_detect_scores_what_the_tables_say(bbso, detector, root):
    """From raw file to mask, the shipped model loses nothing against its published evaluation."""
    results = Results(read_json(root / "results/laptop/filaments.json"))
    provenance = read_json(detector.folder / "model.json")["provenance"]
    assert provenance["training_key"] == results.records["filaments_compact"][provenance["seed"]]["training_key"]
    published = results.estimates["filaments_compact"]["f1"].by_seed[provenance["seed"]]
    assert pooled_f1((detector(image).mask, mask) for image, mask in bbso("test")) >= published - 0.002


@pytest.mark.parametrize(
    ("name", "time", "filament_at"),
    [
        ("samples/bbso_halph_fl_20140108_202939.jpg", "2014-01-08 20:29:39", (665, 1257)),
        ("samples/20200806211930Ch.jpg", "2020-08-06 21:19:30", (1125, 430)),
        ("samples/Example_bbso_cleaned.fits.gz", "2002-04-30 16:55:55", (205, 690)),
        ("huairou/hsos_halph_fi_20150921_032722_193.png", "2015-09-21 03:27:22", (322, 112)),
    ],
)
def test_other_telescopes(data, detector, name, time, filament_at):
    """The places are of plain, model-labelled filaments."""
    detection = detector(data / name)
    assert str(detection.time).startswith(time)
    assert detection.usable_fraction > 0.9
    assert 0 < detection.mask.sum() / (np.pi * detection.frame.disk.radius**2) < 0.03
    assert min(np.hypot(f.x - filament_at[0], f.y - filament_at[1]) for f in detection.filaments) < 40


def test_a_magnetogram_is_refused_and_cloud_is_reported(data, detector):
    with pytest.raises(InputError, match="magnetogram"):
        detector(next(data.glob("samples/hmi*")))
    assert any("cloud" in note for note in detector(data / "samples/halpha_p000_20190704000215.jpg").notes)
