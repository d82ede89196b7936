from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import shapely
import xarray
from typer.testing import CliRunner

from skysea.cli import app
from skysea.files import read_csv, read_json
from skysea.fronts import kabx
from skysea.fronts.detector import FrontDetector
from skysea.fronts.evaluator import front_scores
from skysea.fronts.grid import as_grey
from skysea.fronts.simulate import write_sweep
from skysea.fronts.sites import to_km, to_lon_lat
from skysea.vision.loading import shipped_models
from skysea.vision.model_folder import read_description

SITE = (33.0, 114.0)


def detect(*arguments, code=0):
    result = CliRunner().invoke(app, ["detect", "fronts", *map(str, arguments)])
    assert result.exit_code == code, result.output
    return result.output


@pytest.fixture(scope="module")
def event(tmp_path_factory, passing_front, legacy_bytes):
    folder = tmp_path_factory.mktemp("雷达 scans")
    for name, minutes in zip("cadb", range(0, 24, 6), strict=True):  # The names are not in order of time.
        sweep = passing_front(minutes)
        volume = legacy_bytes([(0.5, as_grey(sweep.dbz))], time=sweep.time, azimuths=sweep.azimuth_deg)
        (folder / f"{name}_Z9001_O.bin").write_bytes(volume)
    (folder / "notes.txt").write_text("not a scan")
    return folder


@pytest.mark.parametrize("model", ["compact", "thin_lines"])
def test_a_passing_front_has_its_place_motion_forecast_and_arrival(event, tmp_path, model):
    lon, lat = to_lon_lat(np.array([[-30.0, 25.0]]), SITE)[0]
    detect(event, "--out", tmp_path, "--site", "33, 114", "--place", f"{lat},{lon}", "--model", model)
    first, *_, last = rows = [row for row in read_csv(tmp_path / "catalogue.csv") if float(row["length_km"]) > 40]
    assert [row["track"] for row in rows] == [first["track"]] * 4
    assert (first["speed_m_s"], first["arrival"], last["time"]) == ("", "", "2024-07-01T08:18:00Z")
    expected = {"east_km": (-47, 1), "north_km": (25, 6), "length_km": (80, 12), "direction_deg": (90, 5)}
    for name, (value, margin) in (expected | {"speed_m_s": (12, 1), "arrival_min": (23.7, 2.5)}).items():
        assert float(last[name]) == pytest.approx(value, abs=margin), name
    assert last["arrival"].startswith("2024-07-01T08:4")

    def east_km(name, **properties):
        features = read_json(tmp_path / f"{name}.geojson")["features"]
        properties |= {"time": last["time"], "id": int(last["id"])}
        (feature,) = (one for one in features if properties.items() <= one["properties"].items())
        return to_km(shapely.geometry.shape(feature["geometry"]).centroid.coords[0][::-1], SITE)[0]

    assert east_km("catalogue") == pytest.approx(-47, abs=0.7)
    assert [east_km("forecast", lead_min=lead) for lead in (10, 20)] == pytest.approx([-39.8, -32.6], abs=1.5)
    assert len(list(tmp_path.glob("overlays/*.jpg"))) == 4


def test_no_position_is_invented(event, tmp_path):
    assert "--site or --stations" in detect(event, "--out", tmp_path, "--no-pictures", "--place", "33,114")
    features = read_json(tmp_path / "catalogue.geojson")["features"]
    assert {(one["geometry"], one["properties"]["lon"], one["properties"]["arrival"]) for one in features} == {
        (None,) * 3
    }
    assert float(features[-1]["properties"]["speed_m_s"]) > 10
    assert {row["lead_min"] for row in read_csv(tmp_path / "lines.csv")} == {"0", "10", "20"}


def test_two_radars_need_a_station_file_and_keep_their_tracks_apart(event, tmp_path):
    other = tmp_path / "Z9002_O.bin"
    other.write_bytes((event / "a_Z9001_O.bin").read_bytes())
    (tmp_path / "stations.csv").write_text(
        "Station, Latitude, Longitude\r\nz9001, 33, 114\r\n9002, 35, 112\r\n", "utf-8-sig"
    )
    detect(event, other, "--out", tmp_path / "out", "--stations", tmp_path / "stations.csv", "--no-pictures")
    assert "each need one" in detect(event, other, "--out", tmp_path / "out", "--site", "33,114", code=2)
    rows = read_csv(tmp_path / "out/catalogue.csv")
    assert [(round(float(row["lat"])), row["track"]) for row in rows] == [(33, "1")] * 4 + [(35, "2")]


def test_bad_files_and_copies_fail_alone(event, tmp_path):
    whole = (event / "a_Z9001_O.bin").read_bytes()
    (tmp_path / "z_Z9001_copy.bin").write_bytes(whole)
    (tmp_path / "short.bin").write_bytes(whole[:300_000])
    output = detect(event, tmp_path, tmp_path / "gone.bin", "--out", tmp_path / "out", "--no-pictures", code=1)
    assert all(cause in output for cause in ("same radar and time", "cut short", "No such file"))
    assert Counter(row["status"] for row in read_csv(tmp_path / "out/frames.csv")) == {"ok": 4, "failed": 3}


@pytest.mark.parametrize(
    "option", [("--site", "114,33"), ("--place", "33 114"), ("--range-km", "0"), ("--threshold", "2")]
)
def test_a_wrong_option_writes_nothing(event, tmp_path, option):
    assert detect(event, "--out", tmp_path / "out", *option, code=2).startswith("error:")
    assert not (tmp_path / "out").exists()


def test_a_files_own_position_stands_and_a_front_at_a_gap_is_flagged(passing_front, tmp_path):
    sweep = passing_front(0)
    kept = (sweep.azimuth_deg < 300) | (sweep.azimuth_deg > 345)
    write_sweep(tmp_path / "a", replace(sweep, dbz=sweep.dbz[kept], azimuth_deg=sweep.azimuth_deg[kept], site=(40, 10)))
    assert "did not use --site" in detect(tmp_path / "a", "--out", tmp_path / "out", "--site", "33,114")
    (row,), (frame,) = (read_csv(tmp_path / f"out/{name}.csv") for name in ("catalogue", "frames"))
    assert (row["cut"], round(float(row["lat"]))) == ("True", 40)
    assert float(frame["usable_fraction"]) == pytest.approx(0.87, abs=0.02)


def test_sweeps_data_arrays_and_maps_agree(passing_front):
    sweep, detector = passing_front(0), FrontDetector(range_km=160)
    field = xarray.DataArray(sweep.dbz.T, {"range": 1000 * sweep.range_km, "azimuth": sweep.azimuth_deg})
    scan = detector(sweep)
    for other in (detector(field), detector(np.where(scan.image, scan.image / 2 - 33, np.nan), pixel_km=1)):
        np.testing.assert_allclose(other.fronts[0].middle_km, scan.fronts[0].middle_km, atol=1.5)
    assert (scan.image.shape, scan.fronts[0].cut) == ((320, 320), False)


@pytest.mark.parametrize("name", ["compact", "thin_lines"])
def test_the_shipped_models_are_the_published_ones(root, name):
    provenance = read_description(shipped_models("fronts") / name).provenance
    records = read_json(root / "results/laptop/fronts.json")["records"][f"fronts_{name}"]
    assert provenance["training_key"] == records[provenance["seed"]]["training_key"]


@pytest.fixture(scope="module")
def real_event(real_data):
    event, detector, ours, theirs = (
        dict(np.load(real_data / "fronts/kabx/kabx_20210708.npz")),
        FrontDetector(),
        Counter(),
        Counter(),
    )
    for index in np.flatnonzero((event["frame"] >= 10) & (event["frame"] <= 23)):
        codes, drawn, band, nfgda = (event[name][index, ::-1] for name in ("dbz_code", "handpick", "evalbox", "nfgda"))
        labels, scan = kabx.Labels(drawn > 0, band > 0), detector(np.where(codes, codes / 2 - 33, np.nan), pixel_km=0.5)
        ours.update(labels.count(kabx.drawn([front.line_km for front in scan.fronts])))
        theirs.update(labels.count(nfgda > 0))
    return front_scores(ours), front_scores(theirs)


def test_the_real_event_beside_nfgda(real_event):
    ours, theirs = real_event
    # Thinning favours one side of a line, which moves the last figure by a point when the rows are flipped.
    assert theirs == pytest.approx({"scans_hit": 14, "in_band": 0.60, "line_found": 0.79}, abs=0.015)
    assert ours["scans_hit"] == 14
    assert ours["line_found"] >= 0.85
    assert ours["in_band"] >= theirs["in_band"] + 0.15


@pytest.mark.xfail(strict=True, reason="0.78: the line follows a branch that the labels omit")
def test_four_fifths_of_the_line_lie_in_the_band(real_event):
    assert real_event[0]["in_band"] >= 0.80


@pytest.fixture(scope="module")
def false_fronts(real_data):
    detector, names = FrontDetector(), ("Z9398", "Z9578", "KLIX", "KFWS", "KMKX")
    return {name: detector(next(real_data.glob(f"fronts/samples/*{name}*"))).fronts for name in names}


def test_interference_a_typhoon_and_insects_are_no_fronts(false_fronts):
    assert not false_fronts["Z9578"] + false_fronts["KLIX"] + false_fronts["KFWS"]
    assert all(front.line_km[:, 0].min() > 0 for front in false_fronts["Z9398"])  # Both its spokes lie to the west.


@pytest.mark.xfail(strict=True, reason="two: a snow band at KMKX, and a strip between blocked sectors at Z9398")
def test_the_scans_kept_out_of_training_have_at_most_one_false_front(false_fronts):
    assert sum(map(len, false_fronts.values())) <= 1
