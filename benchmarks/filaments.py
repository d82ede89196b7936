"""`SKYSEA_DATA=... python benchmarks/filaments.py`, on an idle machine."""

import harness  # isort: skip

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import filaments_peer
import numpy as np
from skimage.restoration import denoise_tv_chambolle

from skysea.filaments.detect import detect_filaments
from skysea.filaments.detector import FilamentDetector
from skysea.filaments.vnet import VNet
from skysea.vision.denoise import denoise_tv
from skysea.vision.images import read_image
from skysea.vision.inference import ReadyNetwork
from skysea.vision.segmentation import predict

DATA = Path(os.environ["SKYSEA_DATA"], "filaments")
SMALL = DATA / "huairou/hsos_halph_fi_20150408_033729_73.png"
LARGE = [DATA / "samples/bbso_halph_fl_20140108_202939.jpg", DATA / "samples/20200806211930Ch.jpg"]


def main(scratch):
    harness.heading()
    detector = FilamentDetector()
    frame = detector(SMALL).frame.pixels
    vnet = VNet(16, 6, inception=True, attention=True, deep_supervision=True)
    peer = ReadyNetwork(vnet, {name: value.numpy() for name, value in vnet.state_dict().items()}, predict)
    harness.compare("Network, 512 px", "paper-size V-Net", partial(peer, frame), partial(detector.model, frame))

    for path in (SMALL, LARGE[0]):
        image = read_image(path).pixels.astype(np.float32) / 255
        theirs, ours = partial(denoise_tv_chambolle, image, 0.1), partial(denoise_tv, image, 0.1)
        np.testing.assert_allclose(ours(), theirs(), atol=1e-3)
        harness.compare(f"TV denoising, {len(image)} px", "scikit-image", theirs, ours, 3)

    for name, path in (("512 px", SMALL), ("2048 px BBSO", LARGE[0]), ("2048 px GONG", LARGE[1])):
        ours = partial(detect_filaments, path, scratch / "ours", detector, pictures=False)
        theirs = partial(filaments_peer.chain, path, scratch / "peer")
        harness.compare(f"File to catalogue, {name}", "scikit-image chain", theirs, ours)
    harness.compare(f"File to catalogue, {name}", "the chain, binned to 512 px first", partial(theirs, 512), ours)

    for count in (1, 20):
        files = [shutil.copyfile(LARGE[index % 2], scratch / f"{index}.jpg") for index in range(count)]
        skysea = [Path(sys.executable).with_name("skysea"), "detect", "filaments", "--no-pictures"]
        commands = [sys.executable, filaments_peer.__file__, scratch / "peer"], [*skysea, "--out", scratch / "ours"]
        theirs, ours = (partial(subprocess.run, [*c, *files], check=True, capture_output=True) for c in commands)
        repeats = 3 if count == 1 else 1
        harness.compare(f"Whole command, {count} x 2048 px", "scikit-image chain", theirs, ours, repeats, warm=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
