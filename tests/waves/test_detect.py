from dataclasses import replace
from datetime import timedelta

import cv2
import numpy as np
import pytest
import xarray as xr
from astropy.io import fits
from typer.testing import CliRunner

from skysea.cli import app
from skysea.files import read_csv, read_json
from skysea.vision.images import write_picture
from skysea.vision.loading import shipped_models
from skysea.waves.detector import WaveDetector
from skysea.waves.frames import read_header, write_mango


def detect(inputs, camera, out, *options):
    result = CliRunner().invoke(
        app, ["detect", "waves", str(inputs), "--camera", str(camera), "--out", str(out), *options]
    )
    assert result.exception is None or isinstance(result.exception, SystemExit)
    return result, read_csv(out / "frames.csv"), read_csv(out / "events.csv")


def save(folder, frames, times, kind="png"):
    folder.mkdir(exist_ok=True)
    for number, (frame, time) in enumerate(zip(frames, times, strict=True)):
        if kind == "hdf5":
            write_mango(folder / f"{9 - number}.hdf5", frame, start_time=int(time.timestamp()))
        elif kind == "fits":
            fits.writeto(
                folder / f"{9 - number}.fits.gz", frame, fits.Header({"DATE-OBS": f"{time:%Y-%m-%dT%H:%M:%S}"})
            )
        else:
            pixels = np.clip(frame / 30, 0, 255).astype(np.uint8) if kind == "8.png" else frame
            write_picture(folder / f"ODAZH_DCAI01_AROA_L0_STP_{time:%Y%m%d%H%M%S}_V01.00.{kind.upper()}", pixels)
    return folder


def waves(events):
    names = ("wavelength_km", "direction_deg", "speed_m_s", "east_km", "north_km")
    return np.array(sorted([float(event[name]) for name in names] for event in events))


@pytest.mark.parametrize("kind", ["png", "8.png", "tif", "fits", "hdf5"])
def test_files_to_events(night, camera_file, tmp_path, kind):
    result, frames, events = detect(save(tmp_path / "in", *night, kind), camera_file, tmp_path / "out")
    assert (result.exit_code, {frame["status"] for frame in frames}) == (0, {"ok"})
    assert [event["frames"] for event in events] == ["6", "6"]
    assert (abs(waves(events) - [(14, 350, 30, 130, -110), (24, 115, 50, -56, 38)]) < (1, 3, 3, 15, 15)).all()
    assert len(read_csv(tmp_path / "out/catalogue.csv")) == 12
    (keogram,) = (tmp_path / "out/keograms").iterdir()
    assert keogram.name in (tmp_path / "out/index.html").read_text()


def test_a_red_line_camera_scales_the_same_picture(night, backdrop):
    camera = backdrop.camera.model_copy(update={"layer_km": 250})
    frames, times = night
    stack = xr.DataArray(frames, {"time": [time.replace(tzinfo=None) for time in times]}, ("time", "y", "x"))
    packet = max(WaveDetector(camera)(stack)[2].packets, key=lambda packet: packet.width_km * packet.height_km)
    assert packet.wave.wavelength_km == pytest.approx(24 * 250 / 87, rel=0.1)
    assert packet.wave.period_s == pytest.approx(480, rel=0.05)


@pytest.mark.parametrize("waves", [[(30, 40)], [(25, 40), (40, 140)], [(25, 40), (26, 110)]])
def test_waves_that_fill_the_sky_are_listed_once_each(film, band, backdrop, waves):
    wide = replace(band, along_km=900, across_km=900)
    packets = [replace(wide, wavelength_km=length, direction_deg=towards) for length, towards in waves]
    found = WaveDetector(backdrop.camera)(*film(packets, 3))[1].packets
    measured = sorted((packet.wave.wavelength_km, packet.wave.direction_deg) for packet in found)
    np.testing.assert_allclose(measured, waves, atol=1.5)


def test_a_quiet_sky_has_no_waves(film, backdrop):
    assert not any(frame.packets for frame in WaveDetector(backdrop.camera)(*film([], 6)))


def test_the_classical_model_finds_a_strong_band(film, band, backdrop):
    best = WaveDetector(backdrop.camera, "spectral")(*film([replace(band, amplitude=0.1)], 3))[1].packets[0]
    assert best.wave.direction_deg == pytest.approx(115, abs=3)


def test_each_bad_frame_gets_its_reason_and_the_rest_go_on(night, camera_file, tmp_path):
    frames, times = night
    cloudy = cv2.medianBlur(cv2.medianBlur(frames[0], 5), 5) + np.random.default_rng(0).normal(500, 100, (512, 512))
    cases = {
        "cloudy": (cloudy.astype(np.uint16), timedelta(hours=1)),
        "no usable frame": (frames[0], timedelta(hours=2)),
        "twilight": (frames[0], timedelta(hours=7)),
        "moonlit": (frames[0], timedelta(days=14)),
        "saturated": (np.minimum(frames[0], np.quantile(frames[0], 0.8)).astype(np.uint16), timedelta(hours=3)),
        "blank": (0 * frames[0], timedelta(hours=-1)),
        "calibrated for 512 x 512": (frames[0][::2, ::2], timedelta(hours=-2)),
    }
    folder = save(tmp_path / "in", frames[:3], times[:3], "hdf5")
    save(folder, [frame for frame, _ in cases.values()], [times[0] + later for _, later in cases.values()])
    write_picture(folder / "untimed_20240111.png", frames[0])
    write_mango(folder / "far.hdf5", frames[0], start_time=1_700_000_000, latitude=-30.0, longitude=20.0)
    (folder / "cut.hdf5").write_bytes((folder / "9.hdf5").read_bytes()[:5000])
    (folder / "copy.hdf5").write_bytes((folder / "9.hdf5").read_bytes())
    result, rows, events = detect(folder, camera_file, tmp_path / "out", "--no-pictures")
    assert (result.exit_code, len(rows), [event["frames"] for event in events]) == (1, 14, ["3", "3"])
    for number, reason in enumerate([*cases, "no time", "was taken at", "not a readable", "same time"]):
        (row,) = (
            row
            for row in rows
            if reason in row["message"].lower() and ("saturated" in row["message"]) == (reason == "saturated")
        )
        assert row["status"] == ("skipped" if number < 5 else "failed")


def test_a_refused_run_keeps_the_earlier_results(night, camera_file, tmp_path):
    folder = save(tmp_path / "in", night[0][:3], night[1][:3])
    earlier = detect(folder, camera_file, tmp_path / "out")[1:]
    write_mango(folder / "other.hdf5", night[0][0], start_time=1_700_000_000, station="blo")
    result, *kept = detect(folder, camera_file, tmp_path / "out")
    assert (result.exit_code, tuple(kept)) == (2, earlier)
    assert "one station" in result.stderr


def test_two_frames_give_a_wavelength_but_no_speed(night, camera_file, tmp_path):
    _, frames, events = detect(save(tmp_path / "in", night[0][:2], night[1][:2]), camera_file, tmp_path / "out")
    assert "need three frames" in frames[0]["message"]
    assert [
        (event["speed_m_s"], event["direction_deg"], round(float(event["wavelength_km"])))
        for event in events
        if float(event["east_km"]) < 0
    ] == [("", "", 24)]


def test_real_files_and_calibrations_of_other_cameras(real_data, tmp_path):
    folder = real_data / "waves"
    _, frames, _ = detect(folder, folder / "mango/calibration/blo-greenline.ini", tmp_path / "blo")
    messages = {frame["source"].rpartition("/")[2]: frame["message"] for frame in frames}
    assert "cloudy" in messages["mango-blo-greenline-20220209-083800.png"]
    assert "no usable frame" in next(text for name, text in messages.items() if "blo-greenline-20220704" in name)
    assert "station low" in messages["mango-low-greenline-20220710-081400.hdf5"]
    assert "512 x 512 pixels" in messages["O6_CA_20160211_232747.tif"]
    red = folder / "mango/mango-cfs-redline-20230916-071200.hdf5"
    assert "97 km" in detect(red, folder / "mango/calibration/cfs-greenline.ini", tmp_path / "cfs")[1][0]["message"]
    header = read_header(folder / "samples/PKR_DASC_0558_20151007_082351.743.FITS")
    assert (f"{header.time:%H:%M:%S}", header.site, header.channel) == ("08:23:51", (65.126, -147.479), "0558")


@pytest.mark.parametrize("name", ["compact", "spectral"])
def test_the_shipped_models_are_the_published_ones(root, name):
    keys = [
        record["training_key"] for record in read_json(root / "results/laptop/waves.json")["records"][f"waves_{name}"]
    ]
    assert read_json(shipped_models("waves") / name / "model.json")["provenance"]["training_key"] in keys
