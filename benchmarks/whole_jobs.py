"""Files to results, by the command and from Python: against the peers, and as an archive grows."""

import harness  # isort: skip

import os
import shutil
import statistics
import sys
from functools import partial

import archives

from skysea.clouds.classifier import SkyClassifier
from skysea.clouds.classify import classify_clouds
from skysea.eddies.detect import detect_eddies
from skysea.filaments.detect import detect_filaments
from skysea.filaments.detector import FilamentDetector
from skysea.fronts.detect import detect_fronts
from skysea.fronts.detector import FrontDetector
from skysea.vision.model_folder import ModelDescription, save_model
from skysea.waves.detect import detect_waves
from skysea.waves.detector import WaveDetector

GLOBAL = partial(archives.eddies, name="sla_19921014")
# The files; the peer; and the fewest files that can be searched, and ten times a usual batch.
CASES = {
    "Filaments, 2048 px": ("filaments", archives.filaments, "scikit-image chain", (1, 50)),
    "Eddies, Mediterranean": ("eddies", archives.eddies, "py-eddy-tracker", (1, 50)),
    "Eddies, global": ("eddies", GLOBAL, "py-eddy-tracker", (1,)),
    "Waves, 1024 px": ("waves", archives.waves, "OpenCV and YOLO11n", (2, 200)),
    "Fronts, CINRAD": ("fronts", archives.fronts, "cinrad, reading only", (1, 50)),
    "Clouds, classes": ("clouds", archives.clouds, "YOLO11n-cls", (1, 500)),
}
LONG = {"Filaments, 2048 px": 300, "Eddies, global": 100, "Waves, 1024 px": 1200, "Fronts, CINRAD": 500}
DATA = "copies of real files, and simulated frames for waves"


def ours(subject, scratch, pictures):
    """The command, and the same as a call."""
    if subject == "clouds":
        arguments = {"width": 16, "classes": list("abcde"), "size": 48}
        weights = {name: value.numpy() for name, value in SkyClassifier(**arguments).state_dict().items()}
        save_model(model := scratch / "model", ModelDescription(subject, "SkyClassifier", arguments, {}), weights)
        return [harness.SKYSEA, "classify", subject, "--model", model], partial(classify_clouds, model=model)
    command = [harness.SKYSEA, "detect", subject, "--pictures" if pictures else "--no-pictures"]
    if subject == "waves":
        camera = scratch / "camera.yaml"
        return [*command, "--camera", camera], partial(detect_waves, detector=WaveDetector(camera), pictures=pictures)
    calls = {
        "filaments": partial(detect_filaments, detector=FilamentDetector()),
        "eddies": detect_eddies,
        "fronts": partial(detect_fronts, detector=FrontDetector()),
    }
    return command, partial(calls[subject], pictures=pictures)


def afresh(job, out):
    shutil.rmtree(out, ignore_errors=True)  # Or it would only resume.
    return job()


def median_of(job, repeats):
    return [statistics.median(values) for values in list(zip(*(job() for _ in range(repeats)), strict=True))[:2]]


def against_peers(scratch):
    headings = ("Job", "Files", "Peer", "Through", "Peer (s)", "skysea (s)", "Ratio", "Peer (MB)", "skysea (MB)")
    with harness.Table("peers", DATA, *headings) as table:
        for title, (subject, make, peer_name, counts) in CASES.items():
            files, out = make(scratch / title, counts[-1]), scratch / "out"
            command, call = ours(subject, scratch, pictures=False)
            python = os.environ["EDDY_PEER_PYTHON"] if subject == "eddies" else sys.executable
            afresh(partial(call, files[: counts[0]], out), out)
            for count in counts:
                peer = [python, harness.HERE / f"peers/{subject}.py", scratch / "peer", *files[:count]]
                repeats = 3 if count < 3 and make is not GLOBAL else 1
                their_call = float(harness.process(["env", "WARM=1", *peer])[2])
                theirs, their_mb = median_of(partial(harness.process, peer), repeats)
                ran = partial(harness.process, [*command, *files[:count], "--out", out])
                mine, my_mb = median_of(partial(afresh, ran, out), repeats)
                my_call = harness.seconds(partial(afresh, partial(call, files[:count], out), out), repeats)
                for through, a, b, memory in (
                    ("Command", theirs, mine, (round(their_mb), round(my_mb))),
                    ("Python", their_call, my_call, ("", "")),
                ):
                    table.add(title, count, peer_name, through, f"{a:.2f}", f"{b:.2f}", f"{a / b:.1f}x", *memory)
            shutil.rmtree(scratch / title)


def scaling(scratch):
    headings = ("Job", "Files", "One core (s)", "Peak (MB)", "Two workers (s)", "Gain", "Resumed (s)")
    with harness.Table("scaling", DATA, *headings) as table:
        for title, most in LONG.items():
            subject, make, *_ = CASES[title]
            files, out = make(scratch / title, most), scratch / "out"
            for count in (most // 10, most):
                command = [*ours(subject, scratch, pictures=True)[0], *files[:count], "--out", out]
                (one, peak, _), (two, *_) = (
                    afresh(partial(harness.process, [*command, "--workers", workers]), out) for workers in (1, 2)
                )
                again = harness.process(command)[0]
                table.add(title, count, f"{one:.1f}", round(peak), f"{two:.1f}", f"{one / two:.2f}x", f"{again:.1f}")
            shutil.rmtree(scratch / title)
