import numpy as np
import pytest
import shapely
from shapely import affinity

from skysea.vision.box_metrics import best_threshold, box_scores, match
from skysea.vision.boxes import (
    box_of_cells,
    box_of_outline,
    circle,
    iou_matrix,
    polygons,
    suppress,
    turned_into,
    upright,
)
from skysea.vision.tiles import detect_in_tiles, origins, tiles


def random_boxes(seed, count=40):
    """Half of them on a coarse lattice, so that many edges and corners coincide."""
    rng = np.random.default_rng(seed)
    boxes = rng.uniform([0, 0, 10, 10, -360, 0, 0], [100, 100, 80, 80, 360, 0, 1], (count, 7))
    boxes[::2, :5] = np.round(boxes[::2, :5] / [20, 20, 20, 20, 45]) * [20, 20, 20, 20, 45]
    boxes[:, 5] = rng.integers(2, size=count)
    return boxes


def rectangles(boxes):
    plain = (shapely.box(x - w / 2, y - h / 2, x + w / 2, y + h / 2) for x, y, w, h in boxes[:, :4])
    return np.array([affinity.rotate(shape, angle) for shape, angle in zip(plain, boxes[:, 4], strict=True)])


def shapely_iou(a, b):
    shared = shapely.area(shapely.intersection(a[:, None], b, grid_size=1e-7))
    return shared / (shapely.area(a)[:, None] + shapely.area(b) - shared)


@pytest.mark.parametrize("seed", range(8))
def test_iou_is_shapelys(seed):
    a, b = random_boxes(seed), random_boxes(seed + 100)
    np.testing.assert_allclose(iou_matrix(a, b), shapely_iou(rectangles(a), rectangles(b)), atol=1e-6)
    ellipses = [shapely.polygons(polygons(boxes, circle(24))) for boxes in (a, b)]
    np.testing.assert_allclose(iou_matrix(a, b, circle(24)), shapely_iou(*ellipses), atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_a_box_is_the_same_however_its_angle_is_written(seed):
    boxes = random_boxes(seed, 200)
    usual = turned_into(boxes)
    assert ((usual[:, 4] >= -90) & (usual[:, 4] < 0)).all()
    for same in (usual, boxes, boxes + np.eye(7)[4] * 180):
        np.testing.assert_allclose(iou_matrix(boxes, same).diagonal(), 1, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_nms_is_the_greedy_one(seed):
    boxes = random_boxes(seed)
    ious, kept = shapely_iou(rectangles(boxes), rectangles(boxes)), []
    for i in np.argsort(-boxes[:, 6]):
        if all(ious[i, j] <= 0.21 or boxes[i, 5] != boxes[j, 5] for j in kept):
            kept.append(i)
    np.testing.assert_array_equal(suppress(boxes, 0.21), boxes[kept])


def test_nms_keeps_a_small_box_inside_a_large_one():
    assert len(suppress(np.array([[0, 0, 90, 90, -30, 0, 0.9], [0, 0, 9, 9, -60, 0, 0.8]]), 0.2)) == 2


def test_boxes_from_shapes():
    box = np.array([[40.3, 35.1, 50, 20, -25]])
    outline = polygons(box, circle(400))[0]
    for points in (outline, outline[::-1]):
        np.testing.assert_allclose(box_of_outline(points), box[0], atol=0.01)
    cells = np.argwhere(np.ones((80, 80))) + 0.5
    inside = cells[shapely.contains_xy(shapely.Polygon(outline), cells)]
    np.testing.assert_allclose(box_of_cells(inside), box[0], atol=0.4)
    np.testing.assert_allclose(rectangles(upright(box))[0].bounds, shapely.Polygon(outline).bounds, atol=0.01)


def test_matching_and_scores():
    truth = np.array([[0, 0, 10, 10, -90, 0], [50, 0, 10, 10, -90, 1], [90, 0, 10, 10, -90, 1]], float)
    found = np.array([[0, 0, 10, 10, -90, 0, 0.6], [2, 0, 10, 10, -90, 0, 0.9], [50, 0, 10, 10, -90, 0, 0.7]])
    assert match(found, truth, 0.4).tolist() == [-1, 0, -1]
    assert match(found, truth[:0], 0.4).tolist() == [-1, -1, -1]
    hits = np.array([False, True, False])
    assert best_threshold(found[:, 6], hits, 3) == (0.8, 0.5)  # With few objects, halfway to the next score.
    assert best_threshold(found[:, 6], hits, 99) == (0.9, 0.02)
    assert box_scores({"tp": 1, "fp": 3, "fn": 1}) == {"recall": 0.5, "precision": 0.25, "f1": 1 / 3}


def test_tiles_cut_labels_alike_and_merge_back():
    assert origins(1500, 600, 150) == [0, 450, 900]
    centres = np.argwhere(np.ones((13, 9))) * 75 + 37.5  # Some lie on the seams between tiles.
    boxes = np.column_stack([centres, np.tile([40, 20, -30, 0, 0.9], (len(centres), 1))])
    image = np.ones((700, 1000, 3), np.uint8)
    image[centres[:, 1].astype(int), centres[:, 0].astype(int)] = 255
    for tile, within in tiles(image, boxes, 300, 75):
        inside = within[((within[:, :2] >= 0) & (within[:, :2] < 300)).all(axis=1)]
        assert sorted(inside[:, 1::-1].astype(int).tolist()) == np.argwhere(tile[..., 0] == 255).tolist()

    rng = np.random.default_rng(0)

    def detect(tile):
        xy = np.argwhere(tile[..., 0] == 255)[:, ::-1]
        return np.column_stack([xy + rng.uniform(-2, 2, xy.shape), boxes[: len(xy), 2:]])

    merged = detect_in_tiles(image, detect, 300, 75, 0.15)
    assert sorted(match(merged, boxes, 0.5)) == list(range(len(boxes)))
