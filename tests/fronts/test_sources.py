import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
import torch
from skimage.measure import regionprops

from skysea.errors import InputError
from skysea.fronts.augment import Recipe
from skysea.fronts.dataset import prepare
from skysea.fronts.evaluator import front_scores
from skysea.fronts.folder import read_folder
from skysea.fronts.grid import Grid
from skysea.fronts.injection import inject
from skysea.fronts.labelling import draw_scans
from skysea.fronts.outlines import masks_of, read_outlined
from skysea.fronts.simulate import made_up_scene, write_sweep
from skysea.vision.corners import around_masks
from skysea.vision.resnet import ResNet
from skysea.vision.samples import write_index

LINE_PX = [[392, 542], [392, 382]]  # The passing front at first, in the picture that `draw` makes.


def label(path, size=1024, points=LINE_PX, kind="linestrip", name="阵风锋"):
    shapes = [{"label": name, "points": points, "shape_type": kind}] if points else []
    path.write_text(json.dumps({"imageHeight": size, "imageWidth": size, "shapes": shapes}), encoding="utf-8-sig")


@pytest.fixture
def folder(tmp_path, passing_front):
    sweep = passing_front(0)
    for day in range(3):
        other = replace(sweep, dbz=sweep.dbz + day, time=sweep.time.replace(day=day + 1))
        write_sweep(tmp_path / f"scans/{day}.bin.gz", other)
    draw_scans(tmp_path / "scans", tmp_path / "own")
    for picture in (tmp_path / "own").glob("*.png"):
        label(picture.with_suffix(".json"))
    return tmp_path / "own"


def prepared(folder, span_km=None):
    raw, out = folder.parent / "raw", folder.parent / "prepared"
    write_index(raw, read_folder(raw, str(folder), None, span_km))
    samples = prepare(raw, out, 256, 1.0)
    assert {sample.split for sample in samples} == {"train", "val", "test"}
    return read_outlined(out, samples[0])


def test_pictures_and_their_scans_give_the_same_labelled_maps(folder):
    drawn, (outline,) = prepared(folder)
    np.testing.assert_allclose(shapely.Polygon(outline).bounds, (65.5, 60.5, 70.5, 145.5), atol=0.01)
    for day, picture in enumerate(sorted(folder.glob("*.png"))):
        shutil.copyfile(folder.parent / f"scans/{day}.bin.gz", picture.with_suffix(".bin.gz"))
    scanned, _ = prepared(folder)
    assert np.abs(scanned.astype(int) - drawn).mean() < 1
    assert np.argmax(scanned[70:135, 60:80].mean(axis=0)) in (7, 8)


def test_another_programs_pictures_need_their_colours_and_their_span(folder):
    (folder / "skysea-map.json").unlink()
    for number, picture in enumerate(folder.glob("*.png")):
        pixels = np.full((200, 200, 3), 255, np.uint8)
        pixels[50:60] = pixels[number] = (250, 10, 0)
        cv2.imwrite(str(picture), pixels)
        label(picture.with_suffix(".json"), 200, [[0, 50], [200, 50], [200, 60], [0, 60]], "polygon", "zff")
    with pytest.raises(InputError, match=r"ingest\.span_km"):
        prepared(folder)
    with pytest.raises(InputError, match=r"colours\.csv"):
        prepared(folder, 200)
    (folder / "colours.csv").write_text("dBZ, Red, Green, Blue\r\n5, 0, 0, 255\r\n40, 255, 0, 0\r\n")
    image, outlines = prepared(folder, 200)
    assert np.median(image[masks_of(outlines, 256)[0] > 0]) == 76
    assert not image[100:].any()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "has no Labelme file"),
        (lambda path: path.with_suffix(".png").unlink(), "has no image"),
        (lambda path: label(path, kind="rectangle"), "polygon or a line strip"),
        (lambda path: label(path, size=512), "has 512 x 512"),
        (lambda path: label(path, name="storm"), "several labels"),
    ],
)
def test_a_faulty_folder_names_its_fault(folder, spoil, cause):
    spoil(min(folder.glob("radar*.json")))
    with pytest.raises(InputError, match=cause):
        prepared(folder)


@pytest.mark.parametrize("seed", range(6))
def test_augmentation_moves_polygons_with_their_pixels(seed):
    rng, outline = np.random.default_rng(seed), np.array([(40.0, 50), (90, 44), (92, 60), (60, 58)])
    recipe = Recipe(0, bool(seed % 2), rng.uniform(0, 360), rng.uniform(0.8, 1.2), 3.0, 1.0)
    image, moved = recipe.apply((100 * masks_of([outline], 128)[0], [outline]), np.array([60.0, 57]), 96, rng)
    (region,) = regionprops((image > 0).astype(int))
    np.testing.assert_allclose(
        np.add(region.centroid[::-1], 0.5), shapely.Polygon(moved[0]).centroid.coords[0], atol=0.6
    )
    np.testing.assert_allclose(around_masks(masks_of(moved, 96))[0], np.array(region.bbox)[[1, 0, 3, 2]], atol=2)
    assert image[image > 0].mean() == pytest.approx(106, abs=0.5)


def test_every_injected_front_stands_out_along_its_label():
    contrasts, grid = [], Grid(256, 1.0)
    for seed in range(12):
        lines = inject(scene := made_up_scene(np.random.default_rng(seed)))
        image = grid.from_sweep(scene.finished())[0].astype(np.float32)
        for points in (grid.to_pixels(line).astype(np.float32) - 0.5 for line in lines):
            across = 4 * np.gradient(points, axis=0)[:, ::-1] * np.float32([-1, 1])
            means = [
                cv2.remap(image, (points + side * across)[None], None, cv2.INTER_LINEAR).mean() for side in (-1, 0, 1)
            ]
            contrasts.append((means[1] - (means[0] + means[2]) / 2) / 2)
    assert len(contrasts) >= 6
    assert min(contrasts) > 1.5


def test_the_papers_counts_give_its_rates_and_the_standard_ones():
    scores = front_scores({"tp": 53, "fn": 13, "fp": 11})
    expected = {"pod": 0.803, "miss_rate": 0.197, "false_rate": 0.167, "far": 0.172, "csi": 0.688}
    assert {name: float(scores[name]) for name in expected} == pytest.approx(expected, abs=6e-4)


@pytest.mark.parametrize(
    ("attention", "blocks"), [("se", {"layer3.1", "layer3.2"}), ("cbam", {f"layer{n}.0" for n in range(1, 5)})]
)
def test_attention_sits_where_the_paper_puts_it_and_learns(attention, blocks):
    torch.manual_seed(0)
    network = ResNet(8, [1, 1, 3, 1], 4, attention)
    network(torch.randn(2, 3, 64, 64))[-1].square().mean().backward()
    assert {
        name[:8] for name, weights in network.named_parameters() if "attention" in name and weights.grad.any()
    } == blocks
