import numpy as np
import pytest
import xarray as xr

from skysea.eddies.detector import EddyDetector
from skysea.eddies.reading import Reading, open_sea_level
from skysea.eddies.seamap import signed
from skysea.errors import InputError


def in_units(data, factor, units):
    return data.assign(sla=(data.sla * factor).assign_attrs(units=units))


def two_dimensional(data):
    lat, lon = xr.broadcast(data.latitude, data.longitude)
    axes = {"nav_lat": (("y", "x"), lat.values), "nav_lon": (("y", "x"), lon.values)}
    return xr.Dataset({"sla": (("time", "y", "x"), data.sla.values, {"units": "m"})}, axes)


LAYOUTS = {
    "centimetres": lambda d: in_units(d, 100, "cm"),
    "signed, sorted": lambda d: d.assign_coords(longitude=signed(d.longitude)).sortby("longitude"),
    "signed, unsorted": lambda d: d.assign_coords(longitude=signed(d.longitude)),
    "north first": lambda d: d.isel(latitude=slice(None, None, -1)),
    "east first": lambda d: d.isel(longitude=slice(None, None, -1)),
    "transposed": lambda d: d.transpose("longitude", "time", "latitude"),
    "short names": lambda d: d.rename(latitude="LAT", longitude="lon", sla="SLA"),
    "named by units": lambda d: d.rename(latitude="y", longitude="x"),
    "scalar time": lambda d: d.isel(time=0),
    "no time": lambda d: d.isel(time=0, drop=True),
    "one depth": lambda d: d.expand_dims(depth=[0.5]),
    "with adt": lambda d: d.assign(adt=d.sla * 3),
    "2-D axes": two_dimensional,
    "undeclared fill": lambda d: d.assign(sla=d.sla.where(abs(d.latitude) > 5, -9999)),
}


def summary(eddies):
    order = np.argsort(eddies.lat)
    return np.column_stack([signed(eddies.lon), eddies.lat, eddies.anticyclonic, eddies.amplitude_m, eddies.radius_km])[
        order
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_eddies(pacific, tmp_path, layout):
    expected = summary(EddyDetector()(pacific))
    np.testing.assert_allclose(
        expected[:, :3], [(170, -38, 0), (-160, -30, 1), (160, 30, 1), (179.9, 35, 0)], atol=0.02
    )
    LAYOUTS[layout](pacific).to_netcdf(tmp_path / "a.nc")
    np.testing.assert_allclose(summary(EddyDetector()(tmp_path / "a.nc")), expected, atol=1e-6)


def test_a_subset_across_greenwich_and_a_repeated_seam(pacific):
    greenwich = pacific.assign_coords(longitude=(pacific.longitude - 180) % 360).sortby("longitude")
    np.testing.assert_allclose(summary(EddyDetector()(greenwich.sla))[:, 0], [-10, 20, -20, -0.1], atol=0.02)
    world = pacific.reindex(longitude=np.arange(0.125, 360.2, 0.25))
    np.testing.assert_allclose(summary(EddyDetector()(world)), summary(EddyDetector()(pacific)), atol=1e-6)


@pytest.mark.parametrize("name", ["adt", "zos"])
def test_absolute_heights_are_high_passed(pacific, name):
    tilted = xr.Dataset({name: (pacific.sla + 0.3 * pacific.latitude.clip(27, 33)).assign_attrs(units="m")})

    def finds_the_high_on_the_slope(reading):
        eddies = EddyDetector(reading=reading)(tilted)
        return (np.hypot(eddies.lon - 160, eddies.lat - 30) < 0.3).any()

    assert finds_the_high_on_the_slope(Reading())
    assert not finds_the_high_on_the_slope(Reading(high_pass_km=0))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.rename(sla="sst"), r"no sea level variable \(found: sst\)"),
        (lambda d: d.assign(sla=d.sla.drop_attrs(deep=False)), "no units"),
        (lambda d: in_units(d, 1, "degC"), "degC"),
        (lambda d: in_units(d, 1000, "m"), "if its units are wrong"),
        (lambda d: in_units(d, np.nan, "m"), "empty or constant"),
        (lambda d: d.isel(latitude=[*range(100), *range(100, 300, 2)]), "unevenly spaced"),
        (lambda d: d.expand_dims(member=3), "varies along member"),
        (lambda d: d.isel(latitude=xr.DataArray(range(99)), longitude=xr.DataArray(range(99))), "along a track"),
        (lambda d: (g := two_dimensional(d)).assign_coords(nav_lat=g.nav_lat + 0.1 * g.nav_lon), "curvilinear"),
        (lambda d: two_dimensional(d).drop_vars("nav_lat"), "no latitude axis"),
    ],
)
def test_the_cause_is_named(pacific, tmp_path, change, cause):
    change(pacific).to_netcdf(tmp_path / "a.nc")
    with pytest.raises(InputError, match=cause):
        EddyDetector()(tmp_path / "a.nc")


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_a_file_cut_short_is_refused(pacific, tmp_path, form):
    pacific.to_netcdf(path := tmp_path / "a.nc", format=form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=r"cut short|not a readable"):
        EddyDetector()(path)


def test_times(pacific, tmp_path):
    def first_time(data, name="a.nc"):
        data.to_netcdf(tmp_path / name)
        with open_sea_level(tmp_path / name, Reading()) as maps:
            return maps.times[0] and maps.times[0].iso

    bare = pacific.drop_vars("time")
    model_time = ("time", [59.5], {"units": "days since 2100-01-01", "calendar": "360_day"})
    assert first_time(pacific) == "2020-03-01T00:00:00Z"
    assert first_time(bare.assign_coords(time=model_time)) == "2100-02-30T12:00:00Z"
    assert first_time(bare.assign_attrs(time_coverage_start="2016-05-15T00:00:00Z")) == "2016-05-15T00:00:00Z"
    assert first_time(bare, "dt_l4_20160707_20200801.nc") == "2016-07-07T00:00:00Z"
    assert first_time(bare) is None
