from collections import Counter

import pytest

from skysea.errors import InputError
from skysea.vision.splits import read_split_file, split_groups


def test_added_groups_never_move_old_ones():
    few, many = (split_groups(f"day{n}" for n in range(count)) for count in (40, 2000))
    assert few.items() <= many.items()
    assert Counter(many.values()) == pytest.approx({"train": 1300, "val": 300, "test": 400}, rel=0.12)


def test_three_groups_are_enough_and_two_are_not():
    assert sorted(split_groups("abc").values()) == ["test", "train", "val"]
    with pytest.raises(InputError, match="found 2"):
        split_groups("abab")


def test_a_split_file_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "s.csv").write_bytes(b'\xef\xbb\xbfImage, Group ,split\r\n\r\n"x\\a.png", 1, Train\r\n,,\r\n')
    assert read_split_file(tmp_path / "s.csv") == {"x/a.png": ("1", "train")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,group,split\na,1,train\nb,1,test", "group 1 is in both train and test"),
        ("image,group,split\na,1,holdout", "holdout"),
        ("file,night\na,1", "comma-separated"),
    ],
)
def test_a_faulty_split_file_is_refused(tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_split_file(tmp_path / "s.csv")


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_split_file_as_spreadsheets_save_it(tmp_path, delimiter):
    text = "Image,Group,Split\r\n太阳 1.png,night\xa01,train\r\nb.png,night 1,Train\r\n,,\r\n"
    (tmp_path / "split.csv").write_text(text.replace(",", delimiter), "utf-8-sig")
    assert read_split_file(tmp_path / "split.csv") == dict.fromkeys(["太阳 1.png", "b.png"], ("night 1", "train"))
