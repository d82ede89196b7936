"""The costly steps, each beside the library that would otherwise do it."""

import harness  # isort: skip

import time
from functools import partial

import numpy as np
import torch
import torchvision
import yaml
from ensemble_boxes import weighted_boxes_fusion
from harness import DATA
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from metpy.io import Level2File
from peers.yolo import untrained
from scipy.ndimage import median_filter
from skimage.restoration import denoise_tv_chambolle
from torchvision.models.detection._utils import Matcher

from skysea.eddies.anchors import Anchors
from skysea.eddies.geostrophy import geostrophic_velocity
from skysea.eddies.public import read_eddies, read_map
from skysea.eddies.regions import Region, cut_region
from skysea.eddies.render import Chart
from skysea.eddies.scene import CLASSES, scaled
from skysea.filaments.detector import FilamentDetector
from skysea.filaments.vnet import VNet
from skysea.fronts import prediction
from skysea.fronts.detector import FrontDetector
from skysea.fronts.grid import Grid
from skysea.fronts.reading import read_sweep
from skysea.vision import masks
from skysea.vision.corners import fuse
from skysea.vision.denoise import denoise_tv
from skysea.vision.images import read_image
from skysea.vision.inference import ReadyNetwork
from skysea.vision.loading import shipped_models
from skysea.vision.rcnn import MaskRCNN
from skysea.waves.backdrops import made_up_backdrop
from skysea.waves.models import load_model
from skysea.waves.sequence import Sequence
from skysea.waves.stars import remove_stars


def filaments(table):
    small, detector = DATA / "filaments/huairou/hsos_halph_fi_20150408_033729_73.png", FilamentDetector()
    frame, vnet = detector(small).frame.pixels, VNet(16, 6, inception=True, attention=True, deep_supervision=True)
    peer = ReadyNetwork(vnet, {name: value.numpy() for name, value in vnet.state_dict().items()}, masks.predict)
    table.compare("Filament network, 512 px", "paper-size V-Net", partial(peer, frame), partial(detector.model, frame))
    for path in (small, DATA / "filaments/samples/bbso_halph_fl_20140108_202939.jpg"):
        image = read_image(path).pixels.astype(np.float32) / 255
        theirs, ours = partial(denoise_tv_chambolle, image, 0.1), partial(denoise_tv, image, 0.1)
        np.testing.assert_allclose(ours(), theirs(), atol=1e-3)
        table.compare(f"TV denoising, {len(image)} px", "scikit-image", theirs, ours, 3)


def matplotlib_chart(sea):
    chart, (u, v) = Chart(), geostrophic_velocity(sea)
    figure = Figure(np.array(chart.size(sea)) / 100, dpi=100)
    axes, canvas = figure.add_axes((0, 0, 1, 1)), FigureCanvasAgg(figure)
    axes.set_axis_off()
    axes.imshow(np.tanh(sea.height_m / 0.2), cmap="bwr", origin="lower", interpolation="bicubic", aspect="auto")
    levels = np.arange(np.nanmin(sea.height_m), np.nanmax(sea.height_m), chart.contour_step_m)
    axes.contour(sea.height_m, levels, colors="k", linewidths=0.5, linestyles="solid")
    axes.quiver(*np.indices(u.shape)[::-1, ::2, ::2], u[::2, ::2], v[::2, ::2])
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def eddies(table):
    world = read_map(DATA / "eddies/faghmous/SSH/ssh_19921209.mat")
    files = (DATA / f"eddies/faghmous/pixels_data/{name}/pixels_19921209.mat" for name in CLASSES)
    boxes = np.vstack([read_eddies(file, number) for number, file in enumerate(files)])
    for side in (56.25, 18.75):
        sea, truth = cut_region(world, boxes, Region("", 60, 60 + side, -50, -50 + side))
        table.compare(f"Chart, {32 * side:.0f} px", "matplotlib", partial(matplotlib_chart, sea), partial(Chart(), sea))

    truth = scaled(truth, 32)[:, :5]
    truth = truth[((truth[:, :2] >= 0) & (truth[:, :2] < 600)).all(axis=1)]
    network = yaml.safe_load((harness.HERE.parent / "conf/model/eddies/rotated.yaml").read_text())["network"]
    anchors = Anchors(*(network[key] for key in ("bases", "scales", "ratios", "angles")))
    # torchvision's angles have the other sign. Its double precision avoids errors on coincident edges.
    every, wanted = (
        torch.from_numpy(b * (1, 1, 1, 1, -1)) for b in (anchors.boxes(np.arange(anchors.count(600)), 600), truth)
    )
    started = time.perf_counter()
    ious = torchvision.ops.box_iou(wanted, every, fmt="cxcywhr")
    dense = Matcher(0.5, 0.4, allow_low_quality_matches=True)(ious).numpy()
    theirs = time.perf_counter() - started
    positive, owners, ignored = anchors.assign(truth, 600)
    sparse = np.full(len(dense), Matcher.BELOW_LOW_THRESHOLD)
    sparse[positive], sparse[ignored] = owners, Matcher.BETWEEN_THRESHOLDS
    job = f"Anchor assignment, 600 px, {len(truth)} eddies"
    table.ratio(job, "torchvision `box_iou`", theirs, harness.seconds(partial(anchors.assign, truth, 600), 5))
    np.testing.assert_array_equal(sparse, dense)


def crowded_boxes(count, rng):
    corners = rng.uniform(0.1, 0.6, (count // 20, 2)).repeat(20, axis=0)
    boxes = np.hstack([corners, corners + 0.2]) + rng.normal(0, 0.01, (count, 4))
    return np.column_stack([boxes, rng.uniform(0.01, 1, count)])


def waves(table, scratch):
    rng = np.random.default_rng(0)
    for size in (512, 1024):
        backdrop = made_up_backdrop(size, rng)
        frame = Sequence(backdrop, [], rng).frame(0)
        theirs, ours = partial(median_filter, frame, 11), partial(remove_stars, frame)
        table.compare(f"Star filter, {size} px", "SciPy's median, 11 px", theirs, ours, 3)

    for count in (100, 2000):
        boxes = crowded_boxes(count, rng)
        theirs = partial(weighted_boxes_fusion, [boxes[:, :4]], [boxes[:, 4]], [np.zeros(count)], iou_thr=0.5)
        table.compare(f"WBF, {count} boxes", "ensemble-boxes", theirs, partial(fuse, boxes, 0.5))

    peer, compact = untrained("yolo11n", scratch), load_model(shipped_models("waves") / "compact", floor=None)
    for size in (256, 512):
        image = np.clip(rng.normal(128, 20, (size, size)), 0, 255).astype(np.uint8)
        theirs = partial(peer, np.dstack([image] * 3), imgsz=size, verbose=False)
        table.compare(f"Wave network, {size} px", "YOLO11n", theirs, partial(compact, image), 15)


def by_cinrad(path):
    import cinrad

    volume = (cinrad.io.StandardData if "_FMT" in path.name else cinrad.io.CinradReader)(str(path))
    return np.ma.filled(volume.get_raw(0, 460, "REF"), np.nan)


def by_pycwr(path):
    from pycwr.io import read_auto

    return read_auto(str(path)).get_sweep_field(0, "dBZ", range_mode="native").values


def check_equal(ours, theirs):
    """cinrad pads the gates, and reads the code for range folding as -32.5 dBZ."""
    np.testing.assert_array_equal(ours, np.where(theirs == -32.5, np.nan, theirs)[:, : ours.shape[1]])


def fronts(table):
    for station in ("Z9398", "Z9578", "ZG170"):
        (path,) = DATA.glob(f"fronts/samples/*{station}*")
        for name, peer in {"cinrad": by_cinrad, "pycwr": by_pycwr}.items():
            if name == "cinrad" or "_FMT" in path.name:  # pycwr resamples a legacy file's cut onto its Doppler one.
                check_equal(read_sweep(path).dbz, peer(path))
            table.compare(f"Lowest sweep, {station}", name, partial(peer, path), partial(read_sweep, path))
    level2 = min(DATA.glob("fronts/kabx/level2/*"))
    table.compare("Lowest sweep, KABX", "MetPy, whole volume", partial(Level2File, level2), partial(read_sweep, level2))

    torch.manual_seed(0)
    paper = MaskRCNN(
        64, [3, 4, 23, 3], 256, [16.0, 32.0, 64.0, 128.0, 256.0], 1024, 300, 512, 224, "cbam", 0.3, "usual"
    )
    paper.model.roi_heads.detections_per_img = 3  # Untrained, it would draw far more masks than a trained one.
    paper.eval().to(memory_format=torch.channels_last)
    detector, sweep = FrontDetector(), read_sweep(level2)
    full = Grid(1024, 0.5).from_sweep(sweep)[0]
    for job, grid in {"the same 512 km": Grid(512, 1.0), "the same 1024 px": Grid(1024, 1.0)}.items():
        ours = partial(detector.model, grid.from_sweep(sweep)[0])
        table.compare(
            f"Front network, {job}", "paper-size Mask R-CNN", partial(prediction.predict, paper, full), ours, 1
        )


def kernels(scratch):
    headings = ("Job", "Peer", "Peer (ms)", "skysea (ms)", "Ratio")
    with harness.Table("kernels", "real files, and simulated ones for waves", *headings) as table:
        filaments(table)
        eddies(table)
        waves(table, scratch)
        fronts(table)
