import gzip
import json
import pickle
import resource
import shutil
import struct
import subprocess
import sys
import zlib
from dataclasses import replace
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from astropy.io import fits

from skysea.catalogue.output import OutputFolder
from skysea.errors import InputError
from skysea.filaments.detector import FilamentDetector
from skysea.files import read_csv
from skysea.fronts.reading import read_sweep
from skysea.fronts.simulate import write_sweep
from skysea.vision.loading import shipped_models
from skysea.waves.frames import write_mango

SKYSEA = Path(sys.executable).with_name("skysea")


def filled(archive, path, value):
    """A file of the subject's own kind, with one value everywhere."""
    match archive.subject:
        case "filaments":
            fits.writeto(path, np.full((400, 400), value, np.float32))
        case "eddies":
            xarray.full_like(xarray.load_dataset(archive.files[0]), value).to_netcdf(path)
        case "waves":
            write_mango(path, np.full((512, 512), value, np.float32), start_time=1.7e9 + np.isnan(value))
        case "fronts":
            sweep = read_sweep(archive.files[0])
            write_sweep(path, replace(sweep, dbz=np.full_like(sweep.dbz, value), time=None))


def test_each_bad_file_gets_a_cause_in_one_line(archive, archive_of, tmp_path):
    whole, suffix, folder = archive.files[0].read_bytes(), "".join(archive.files[0].suffixes), tmp_path / "in"
    folder.mkdir()
    (folder / f"empty{suffix}").touch()
    (folder / f"short{suffix}").write_bytes(whole[: len(whole) // 2])
    filled(archive, folder / f"nan{suffix}", np.nan)
    filled(archive, folder / f"constant{suffix}", 0.25)
    others = [archive_of(name).files[0] for name in {"filaments", "eddies", "waves", "fronts"} - {archive.subject}]
    frames = archive.detect([folder, *others, archive.folder / "b"], tmp_path / "out").frames
    bad = [frame for frame in frames if not frame["source"].startswith(str(archive.folder))]
    assert len(bad) == 7
    assert {frame["status"] for frame in frames if frame not in bad} == {"ok"}
    for frame in bad:
        assert frame["status"] != "ok", frame
        assert 10 < len(frame["message"]) < 300 and "\n" not in frame["message"]
        assert not frame["message"].startswith("cannot be processed"), frame


def test_inputs_of_one_name_keep_their_own_pictures(archive, tmp_path):
    frames = archive.detect(archive.folder, tmp_path).frames
    assert all((tmp_path / frame["overlay"]).stat().st_size for frame in frames)
    assert len({frame["overlay"] for frame in frames}) == len(frames) > len({path.name for path in archive.files})


def test_a_full_disk_keeps_the_earlier_result(archive, contents, tmp_path):
    archive.detect(archive.folder / "b", tmp_path / "out")
    earlier = contents(tmp_path / "out")
    done = subprocess.run(
        [SKYSEA, "detect", archive.subject, archive.folder, *archive.options, "--out", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n"), done.stderr[:6]) == (2, 1, "error:"), done.stderr
    assert contents(tmp_path / "out") == earlier
    for name in ("out", "undisturbed"):
        archive.detect(archive.folder, tmp_path / name)
    assert contents(tmp_path / "out") == contents(tmp_path / "undisturbed")


def test_an_edited_result_is_moved_aside_and_two_runs_never_share_a_folder(archive_of, tmp_path):
    archive = archive_of("fronts")
    archive.detect(archive.folder, tmp_path)
    written = (tmp_path / "catalogue.csv").read_text()
    for note in ("mine", "mine too"):
        (tmp_path / "catalogue.csv").write_text(note)
        archive.detect(archive.folder, tmp_path)
    assert {path.read_text() for path in tmp_path.glob("catalogue*.csv")} == {"mine", "mine too", written}
    with OutputFolder(tmp_path, []), pytest.raises(InputError, match="another run"):
        archive.detect(archive.folder, tmp_path)


def test_a_folder_of_the_last_release_is_replaced(archive_of, tmp_path):
    (tmp_path / ".skysea-output").write_bytes(b"catalogue.csv\0overlays/old.jpg\0")
    (tmp_path / "overlays").mkdir()
    for name in ("catalogue.csv", "overlays/old.jpg", "mine.txt"):
        (tmp_path / name).write_text("x")
    archive_of("fronts").detect(archive_of("fronts").folder, tmp_path, pictures=False)
    assert read_csv(tmp_path / "catalogue.csv") and (tmp_path / "mine.txt").exists()
    assert not list(tmp_path.glob("overlays/*"))


def test_a_headers_text_stays_text(archive_of, tmp_path):
    archive_of("filaments").detect(archive_of("filaments").folder, tmp_path)
    assert ", =a," in (tmp_path / "frames.csv").read_text()


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_neither_a_model_nor_an_earlier_run_can_run_code(archive_of, tmp_path):
    archive, trap = archive_of("filaments"), pickle.dumps(Touch(tmp_path / "ran"))
    archive.detect(archive.files[0], tmp_path / "out")
    (stored,) = (tmp_path / "out/.skysea-state/finished").iterdir()
    stored.write_bytes(zlib.crc32(trap).to_bytes(4) + trap)
    assert archive.detect(archive.files[0], tmp_path / "out").reused == 0

    model = shutil.copytree(shipped_models("filaments") / "compact", tmp_path / "model")
    description, node = json.loads((model / "model.json").read_text()), {"_target_": "os.mkdir", "path": "ran"}
    (model / "weights.safetensors").write_bytes(trap)
    for change in ({}, node, {"arguments": node}, {"arguments": {"widths": node}}, {"preprocess": node}):
        if change:
            shutil.copy(shipped_models("filaments") / "compact/weights.safetensors", model)
        (model / "model.json").write_text(json.dumps(description | change))
        with pytest.raises(InputError):
            FilamentDetector(model)
    assert not (tmp_path / "ran").exists()


def huge_files(subject, folder):
    """Small files that claim, or unpack to, far more than memory holds."""
    zeros = gzip.compress(bytes(10**8), 1)
    if subject in ("filaments", "waves"):
        cards = fits.Header({"SIMPLE": True, "BITPIX": 16, "NAXIS": 2, "NAXIS1": 90_000, "NAXIS2": 90_000})
        (folder / "wide.fits").write_bytes(cards.tostring().encode())
        (folder / "endless.fits.gz").write_bytes(gzip.compress(b"SIMPLE  =") + zeros * 40)
        for side in (10_000, 60_000):
            header = b"IHDR" + struct.pack(">2I5B", side, side, 8, 0, 0, 0, 0)
            chunks = (struct.pack(">I", len(c) - 4) + c + zlib.crc32(c).to_bytes(4) for c in (header, b"IDAT"))
            (folder / f"{side}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))
    if subject == "waves":
        with h5py.File(folder / "wide.h5", "w") as file:
            file.create_dataset("image", (90_000, 90_000), "u2", chunks=True)
    if subject == "eddies":
        for name, sizes in {"wide": (1, 90_000, 90_000), "long": (1, 10, 10**9), "often": (10**9, 10, 10)}.items():
            with netCDF4.Dataset(folder / f"{name}.nc", "w") as file:
                for axis, size in zip(axes := ("time", "lat", "lon"), sizes, strict=True):
                    file.createVariable(axis, "f8", [file.createDimension(axis, size)], zlib=True)
                file.createVariable("sla", "f4", axes, zlib=True).units = "m"
    if subject == "fronts":
        (folder / "endless.gz").write_bytes(gzip.compress(b"\x89HDF") + zeros * 40)
        for name, (rays, gates) in {"rays.h5": (10**9, 100), "gates.h5": (360, 10**9)}.items():
            with h5py.File(folder / name, "w") as file:
                file.create_group("what").attrs["object"] = "PVOL"
                file.create_group("dataset1/where").attrs.update({"nrays": rays, "nbins": gates})
                file.create_dataset("dataset1/data1/data", (rays, gates), "u1", chunks=True)


def test_what_is_over_a_limit_is_refused_under_a_memory_cap(archive, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    (folder := tmp_path / "in").mkdir()
    huge_files(archive.subject, folder)
    command = [SKYSEA, "detect", archive.subject, folder, *archive.options, "--out", tmp_path / "out"]
    assert subprocess.run(command, preexec_fn=cap).returncode == 1
    messages = [frame["message"] for frame in read_csv(tmp_path / "out/frames.csv")]
    assert len(messages) >= 3 and all("the limit of" in message for message in messages), messages


def test_a_mistyped_input_or_a_trial_loses_no_work(archive_of, contents, tmp_path):
    archive = archive_of("fronts")
    archive.detect(archive.folder, tmp_path)
    earlier = contents(tmp_path)
    with pytest.raises(InputError, match="there is no archvie"):
        archive.detect("archvie", tmp_path)
    assert contents(tmp_path) == earlier
    archive.detect(archive.files[0], tmp_path)
    assert archive.detect(archive.folder, tmp_path).reused == len(archive.files)


def test_thousands_of_one_name_and_hidden_names_are_all_written(tmp_path):
    with OutputFolder(tmp_path, []) as folder:
        names = [folder.add(name, b"x") for name in ["a.png", "A-3.png", ".a.png", *["a.png"] * 2000]]
        folder.finish({})
    assert names[:5] == ["a.png", "A-3.png", "a-2.png", "a-4.png", "a-5.png"]
    assert len(list(tmp_path.glob("*.png"))) == 2003
