import pytest

from skysea.catalogue.times import iso, observation_time


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("hsos_halph_fi_20150101_005204_1.png", {}, "2015-01-01T00:52:04Z"),
        ("20200806211930Ch.jpg", {}, "2020-08-06T21:19:30Z"),
        ("sun 2024-05-10T08-30-15.tif", {}, "2024-05-10T08:30:15Z"),
        ("2024-05-10-0830_5-Sun.tif", {}, "2024-05-10T08:30:00Z"),
        ("kanz_20240510.jpg", {}, "2024-05-10T12:00:00Z"),
        ("20200806211930.fits", {"DATE-OBS": "2002-04-30", "TIME-OBS": "16:55:55"}, "2002-04-30T16:55:55Z"),
        ("a.fits", {"DATE-OBS": "2002-04-30", "DATE_OBS": "2002-04-30T16:55:55.000Z"}, "2002-04-30T16:55:55Z"),
        ("a.fits", {"DATE-OBS": "2002-04-30T16:55:55.5+08:00"}, "2002-04-30T08:55:55Z"),
        ("a.fits", {"T_OBS": "2014.01.08_20:00:00_TAI"}, "2014-01-08T20:00:00Z"),
        ("a_20140108_202939.fits", {"DATE-OBS": "2014-01-08"}, "2014-01-08T20:29:39Z"),
        ("l4_20160707_20200801.nc", {}, "2016-07-07T12:00:00Z"),
        ("17.png", {}, ""),
        ("img_20159999_2048.png", {"DATE-OBS": "unknown"}, ""),
    ],
)
def test_observation_time(name, header, expected):
    assert iso(observation_time(name, header)[0]) == expected
