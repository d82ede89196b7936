import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import shapely
import xarray as xr
from typer.testing import CliRunner

from skysea.cli import app
from skysea.eddies.detect import detect_eddies
from skysea.eddies.regions import as_dataset
from skysea.files import read_csv


@pytest.fixture
def detect(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        app, ["detect", "eddies", *arguments, "--out", "out"], catch_exceptions=False
    )


def rows(name):
    return read_csv(Path("out", f"{name}.csv"))


def test_the_three_catalogues_agree(detect, pacific):
    pacific.to_netcdf("a.nc")
    assert detect("a.nc").exit_code == 0
    table = rows("catalogue")
    assert ",".join(table[0]).startswith("source,time,id,score,polarity,lon,lat,radius_km,amplitude_m,speed_m_s,track")
    assert [row["polarity"] for row in table] == ["cyclonic"] * 2 + ["anticyclonic"] * 2

    features = json.loads(Path("out/catalogue.geojson").read_text())["features"]
    assert [{key: str(value) for key, value in feature["properties"].items()} for feature in features] == table
    assert [feature["geometry"]["type"] for feature in features].count("MultiPolygon") == 1
    for feature in features:
        shape, row = shapely.geometry.shape(feature["geometry"]), feature["properties"]
        assert shape.is_valid and shape.within(shapely.box(-180, -90, 180, 90))
        assert shape.contains(shapely.Point(row["lon"], row["lat"]))
        assert all(part.exterior.is_ccw for part in shapely.get_parts(shape))
        assert shape.area * 111.195**2 * np.cos(np.radians(row["lat"])) == pytest.approx(
            np.pi * row["radius_km"] ** 2, rel=0.01
        )

    with xr.open_dataset("out/catalogue.nc") as data:
        assert {"time", "lat", "lon"} <= set(data.coords)
        assert (data.time == np.datetime64("2020-03-01")).all()
        for name in ("lon", "radius_km", "speed_m_s", "track"):
            np.testing.assert_allclose(data[name], [float(row[name]) for row in table], atol=0.01)
        np.testing.assert_allclose(data.outline_lon.mean("vertex"), data.lon, atol=0.2)


def test_tracks_cross_the_date_line_and_survive_a_missed_day(detect, ocean):
    Path("in").mkdir()
    for name, day in enumerate([5, 0, 1, 2, 3, 6, 7, 8, 20]):  # Day 4 has no file.
        eddies = [(180.5 - 0.12 * day, 30, 50, 0.2), (180.5 - 0.12 * day, 26, 50, -0.2)]
        if day != 2:
            eddies.append((175, 33 - 0.1 * day, 50, 0.1 if day < 7 else -0.1))
        data = as_dataset(ocean(eddies, 170, 190, 20, 40))
        data.expand_dims(time=[np.datetime64("2020-03-01", "ns") + np.timedelta64(day, "D")]).to_netcdf(f"in/{name}.nc")
    assert detect("in").exit_code == 0
    lives = sorted((float(row["lifetime_days"]), int(row["sightings"])) for row in rows("tracks"))
    assert lives == [(0, 1)] * 3 + [(1, 2), (6, 5), (8, 8), (8, 8)]
    longest = max(rows("tracks"), key=lambda row: float(row["distance_km"]))
    assert float(longest["distance_km"]) == pytest.approx(0.96 * 111.195 * np.cos(np.radians(26)), rel=0.05)
    assert "tracks.png" in Path("out/index.html").read_text()


def test_bad_and_undated_files(detect, pacific):
    Path("empty.nc").touch()
    pacific.drop_vars("time").to_netcdf("undated.nc")
    xr.concat([pacific * np.nan, pacific, pacific], "time", combine_attrs="override").to_netcdf("three.nc")
    result = detect("empty.nc", "undated.nc", "three.nc", "--units", "m", "--no-pictures")
    assert result.exit_code == 1
    frames = rows("frames")
    assert [frame["status"] for frame in frames] == ["failed", "failed", "ok", "ok", "ok"]
    assert "no time" in frames[4]["message"] and "same time" in frames[3]["message"]
    assert [bool(row["track"]) for row in rows("catalogue")] == [True] * 4 + [False] * 8


def test_finding_nothing_is_never_silent(detect, pacific):
    pacific.to_netcdf("a.nc")
    result = detect("a.nc", "--min-radius-km", "490")
    assert "no eddies" in result.stdout and "--min-radius-km" in result.stdout
    assert rows("frames")[0]["too_small"] == "4"
    assert json.loads(Path("out/catalogue.geojson").read_text())["features"] == []
    assert detect("a.nc", "--min-radius-km", "600").exit_code == 2


def test_no_torch_is_imported(detect, pacific):
    pacific.to_netcdf("a.nc")
    code = "from skysea.cli import app; import sys; app(standalone_mode=False); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "detect", "eddies", "a.nc", "--out", "out"], check=True)
    assert len(rows("catalogue")) == 4


def test_memory_does_not_grow_with_the_number_of_maps(pacific, tmp_path):
    def peak(days):
        series = pacific.isel(time=[0] * days).assign_coords(time=xr.date_range("2020-01-01", periods=days))
        series.to_netcdf(tmp_path / "a.nc", encoding={"sla": {"zlib": True, "chunksizes": pacific.sla.shape}})
        del series
        tracemalloc.start()
        assert detect_eddies(tmp_path / "a.nc", tmp_path / "out", pictures=False).count == 4 * days
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(40) < 1.1 * peak(4)
