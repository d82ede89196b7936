import os
import random
import shutil
import signal
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import psutil
import pytest

from skysea.errors import InputError
from skysea.filaments.detector import FilamentDetector
from skysea.files import read_csv
from skysea.vision.images import read_image, write_picture
from skysea.vision.loading import shipped_models
from skysea.waves import detect as waves


def tracks(folder):
    """Each track's rows, without its number."""
    members = defaultdict(set)
    for row in read_csv(folder / "catalogue.csv"):
        members[row.pop("track")].add(tuple(row.values()))
    return set(map(frozenset, members.values()))


def test_shuffled_and_interleaved_files_give_the_results_of_separate_runs(archive, tmp_path):
    archive.detect(random.Random(0).sample(archive.files, len(archive.files)), tmp_path / "both", pictures=False)
    for name in "ab":
        archive.detect(archive.folder / name, tmp_path / name, pictures=False)
    assert tracks(tmp_path / "both") == tracks(tmp_path / "a") | tracks(tmp_path / "b")
    assert max(map(len, tracks(tmp_path / "b"))) >= 3


def test_workers_give_the_files_of_a_serial_run(archive, contents, tmp_path, monkeypatch):
    archive.detect(archive.folder, tmp_path / "serial")
    monkeypatch.setattr(waves, "_FRAMES_IN_A_JOB", 2)
    assert not archive.detect(archive.files[::-1], tmp_path / "workers", workers=2).failed
    assert contents(tmp_path / "workers") == contents(tmp_path / "serial")


def after_the_first_result(monkeypatch, action):
    from skysea.catalogue.finished import Finished

    keep, done = Finished.keep, []

    def keep_and_act(self, key, result):
        keep(self, key, result)
        done.append(done or action())

    monkeypatch.setattr(Finished, "keep", keep_and_act)


def test_a_cluster_gives_the_files_of_a_serial_run_though_a_worker_dies(
    archive_of, dask_cluster, contents, tmp_path, monkeypatch
):
    address, workers = dask_cluster
    for subject in ("eddies", "waves", "fronts", "filaments"):
        archive = archive_of(subject)
        monkeypatch.chdir(archive.folder)  # Where the workers do not stand.
        archive.detect(["a", "b"], tmp_path / f"{subject} serial")
        if subject == "filaments":
            after_the_first_result(monkeypatch, workers[0].kill)
        archive.detect(["b", "a"], tmp_path / subject, scheduler=address)
        assert contents(tmp_path / subject) == contents(tmp_path / f"{subject} serial")
    assert (workers[0].wait(5), workers[1].poll()) == (-signal.SIGKILL, None)


def test_a_local_worker_may_die_too(archive_of, contents, tmp_path, monkeypatch):
    def kill():
        next(child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())).kill()

    archive = archive_of("filaments")
    archive.detect(archive.folder, tmp_path / "serial")
    after_the_first_result(monkeypatch, kill)
    archive.detect(archive.folder, tmp_path / "workers", workers=2)
    assert contents(tmp_path / "workers") == contents(tmp_path / "serial")


def test_a_scheduler_that_is_not_there_is_named(archive_of, free_port, tmp_path, monkeypatch):
    monkeypatch.setattr("skysea.workers._CONNECT_S", 0.2)
    with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
        archive_of("fronts").detect(archive_of("fronts").folder, tmp_path / "out", scheduler=f"127.0.0.1:{free_port}")
    assert not (tmp_path / "out").exists()


def test_a_killed_run_leaves_no_result_and_resumes(archive, contents, tmp_path):
    dying = """if True:
        import os, sys
        from skysea.catalogue.tables import Tables
        from skysea.cli import app
        add = Tables.add
        Tables.add = lambda t, *a, **k: add(t, *a, **k) if len(t.catalogue.frames) < 3 else os.kill(os.getpid(), 9)
        app()"""
    command = [sys.executable, "-c", dying, "detect", archive.subject, archive.folder, *archive.options]
    assert subprocess.run([*command, "--out", tmp_path / "out"]).returncode == -signal.SIGKILL
    assert contents(tmp_path / "out") == {}
    assert archive.detect(archive.folder, tmp_path / "out").reused >= 4
    assert archive.detect(archive.folder, tmp_path / "whole").reused == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_changed_file_model_or_setting_is_redone(archive_of, contents, tmp_path):
    detect, folder = (
        archive_of("filaments").detect,
        shutil.copytree(archive_of("filaments").folder / "a", tmp_path / "a"),
    )
    model = shutil.copytree(shipped_models("filaments") / "threshold", tmp_path / "model")

    def reused(**settings):
        return detect(folder, tmp_path / "out", FilamentDetector(model, **settings)).reused

    assert [reused(), reused()] == [0, 4]
    status = (folder / "9.fits").stat()
    shutil.copyfile(archive_of("filaments").folder / "b/9.fits", folder / "9.fits")
    os.utime(folder / "9.fits", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert reused() == 3
    detect(folder, tmp_path / "fresh", FilamentDetector(model))
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")
    (model / "model.json").write_text((model / "model.json").read_text().replace('"depth": 1.0', '"depth": 1.1'))
    assert [reused(), reused(min_area_mm2=500)] == [0, 0]
    assert len(list((tmp_path / "out/.skysea-state/finished").iterdir())) == 4


def test_a_repeated_time_is_reported_and_takes_no_track(archive, tmp_path):
    copy = shutil.copyfile(archive.files[-1], tmp_path / f"copy{''.join(archive.files[-1].suffixes)}")
    frames = archive.detect([archive.folder / "b", copy], tmp_path / "out", pictures=False).frames
    (repeated,) = (frame["source"] for frame in frames if "same" in frame["message"] and "time" in frame["message"])
    assert not any(row["track"] for row in read_csv(tmp_path / "out/catalogue.csv") if row["source"] == repeated)


@pytest.mark.parametrize(
    ("zone", "clock", "expected"),
    [
        ("Asia/Shanghai", "20240112_070000", "2024-01-11T23:00:00Z"),
        ("-03:30", "20240111_193000", "2024-01-11T23:00:00Z"),
        ("Europe/Berlin", "20240711_120000", "2024-07-11T10:00:00Z"),
        ("Europe/Berlin", "20241027_023000", ""),  # The clocks went back, so this time came twice.
    ],
)
def test_times_in_names_take_a_zone_and_those_in_headers_do_not(archive_of, tmp_path, zone, clock, expected):
    archive = archive_of("filaments")
    write_picture(tmp_path / f"{clock}.png", read_image(archive.files[3]).pixels.astype("u2"))
    frames = archive.detect([tmp_path / f"{clock}.png", archive.files[3]], tmp_path / "out", time_zone=zone).frames
    times = {Path(frame["source"]).suffix: frame["time"] for frame in frames}
    assert times == {".png": expected, ".fits": "2024-01-11T23:00:00Z"}
    with pytest.raises(InputError, match="Asia/Shanghai"):
        archive.detect(archive.folder, tmp_path / "out", time_zone="Beijing")


def test_shipped_models_need_no_torch(archive, tmp_path):
    code = "from skysea.cli import app; import sys; app(standalone_mode=False); assert 'torch' not in sys.modules"
    arguments = ["detect", archive.subject, archive.folder / "b", *archive.options, "--out", tmp_path]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
    assert read_csv(tmp_path / "catalogue.csv")


def test_help_loads_no_science():
    code = "import sys, skysea.cli; assert not {'numpy', 'pydantic', 'rich'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
