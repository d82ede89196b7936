import json

import cv2
import numpy as np
import pytest
import shapely
from PIL import Image

from skysea.errors import InputError
from skysea.files import write_json
from skysea.vision.faults import Faults
from skysea.vision.labels import read_labelme, read_mask
from skysea.vision.pairing import pair_up


def labelme(path, kind, points, **options):
    shapes = [{"label": "暗条", "shape_type": kind, "points": points}]
    path.write_text(
        json.dumps({"imageHeight": 50, "imageWidth": 70, "shapes": shapes}, ensure_ascii=False), "utf-8-sig"
    )
    return read_labelme(path, **options)


@pytest.mark.parametrize("seed", range(10))
def test_polygons_cover_the_pixel_centres_that_shapely_does(tmp_path, seed):
    rng = np.random.default_rng(seed)
    angles, radii = np.linspace(0, 6, 9), rng.uniform(4, 35, 9)
    points = np.column_stack([35 + radii * np.cos(angles), 25 + radii * np.sin(angles)])
    rows, columns = np.indices((50, 70)) + 0.5
    expected = shapely.contains_xy(shapely.Polygon(points), columns, rows)
    np.testing.assert_array_equal(labelme(tmp_path / "a.json", "polygon", points.tolist()), expected)


def test_other_shapes(tmp_path):
    path = tmp_path / "a.json"
    assert labelme(path, "rectangle", [[30, 20], [10, 5]]).sum() == 20 * 15
    assert labelme(path, "circle", [[30, 20], [40, 20]]).sum() == pytest.approx(np.pi * 100, rel=0.03)
    assert labelme(path, "linestrip", [[10.5, 5.5], [30.5, 5.5]])[5, 10:31].all()
    assert not labelme(path, "rectangle", [[30, 20], [10, 5]], names=["sunspot"]).any()
    with pytest.raises(InputError, match=r"a\.json.*'point'"):
        labelme(path, "point", [[3, 3]])
    with pytest.raises(InputError, match="not a number"):
        labelme(path, "rectangle", [[3, None], [9, 9]])


def test_masks_as_tools_save_them(tmp_path):
    truth = np.zeros((40, 40), np.uint8)
    truth[5:12, 5:30] = truth[25:30, 8:20] = 1
    palette = Image.fromarray(truth)
    palette.putpalette([0, 0, 0, 128, 0, 0])
    numbered = truth * np.where(np.arange(40) < 20, 1, 7).astype(np.uint8)[:, None]
    pictures = {
        "ones.png": Image.fromarray(truth),
        "bits.png": Image.fromarray(truth > 0),
        "numbered.png": Image.fromarray(numbered),
        "palette.png": palette,
        "soft.png": Image.fromarray(cv2.GaussianBlur(truth * 255, (0, 0), 0.5)),
        "lossy.jpg": Image.fromarray(truth * 255),
    }
    for name, picture in pictures.items():
        picture.save(tmp_path / name)
        np.testing.assert_array_equal(read_mask(tmp_path / name), truth > 0, name)
    Image.fromarray(255 - truth * 255).save(tmp_path / "inverted.png")
    with pytest.raises(InputError, match="mostly bright"):
        read_mask(tmp_path / "inverted.png")


def test_a_label_is_not_paired_with_its_namesake_in_another_folder(tmp_path):
    write_json(label := tmp_path / "a/1.json", {"imagePath": "1.png", "imageData": "AAAA"})
    assert pair_up(tmp_path, [tmp_path / "b/1.png"], [label], Faults()) == {label: label}
