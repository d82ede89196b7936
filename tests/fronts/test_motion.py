import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import shapely

from skysea.catalogue import geojson
from skysea.fronts.found import from_strength, line_in_box
from skysea.fronts.front import Front, evenly_spaced
from skysea.fronts.sites import to_km, to_lon_lat
from skysea.fronts.tracks import Tracks

START = datetime(2024, 7, 1, tzinfo=UTC)


def tracked(*scans):
    tracks = Tracks()
    for minutes, *lines in scans:
        fronts = [Front(evenly_spaced(np.array(line, float)), 1.0) for line in lines]
        tracks.add(START + timedelta(minutes=minutes), fronts)
    return fronts


def arc(radius, first=-1.0, last=1.0):
    return radius * np.column_stack([np.sin(angles := np.linspace(first, last, 60)), np.cos(angles)])


@pytest.mark.parametrize("heading", [0, 75, 200, 310])
def test_a_front_that_grows_along_itself_moves_only_across(heading):
    towards = np.array([np.sin(np.radians(heading)), np.cos(np.radians(heading))])
    along = towards[::-1] * (1, -1)
    (front,) = tracked((0, [-20 * along, 20 * along]), (5, np.array([60 * along, -25 * along]) + 4.5 * towards))
    assert (front.track, front.speed_m_s) == (1, pytest.approx(15))
    assert (front.direction_deg - heading + 180) % 360 == pytest.approx(180)
    assert front.arrival_min(13.5 * towards + 30 * along) == pytest.approx(10)
    for place in (-5 * towards, 13.5 * towards + 70 * along, 80 * towards):
        assert front.arrival_min(place) is None


def test_an_outflow_spreads():
    (front,) = tracked(*((minutes, arc(30 + 0.6 * minutes)) for minutes in (0, 6, 12)))
    np.testing.assert_allclose(np.hypot(*front.ahead_km(20).T), 30 + 0.6 * 32, atol=0.3)
    assert front.arrival_min(np.array([25.0, 45.0])) == pytest.approx((np.hypot(25, 45) - 37.2) / 0.6, abs=0.5)


def test_tracks_survive_a_miss_and_a_break_but_not_a_long_gap_or_a_jump():
    pieces = tracked((0, arc(30)), (6,), (12, arc(37, -1, -0.2), arc(37, 0.2, 1), arc(90)))
    assert [(front.track, front.speed_m_s and round(front.speed_m_s)) for front in pieces] == [
        (1, 10),
        (1, 10),
        (2, None),
    ]
    assert tracked((0, arc(30)), (40, arc(40)))[0].track == 2


def test_two_fronts_that_close_in_keep_their_tracks():
    def lines(minutes):
        return ([[side * (20 - 0.6 * minutes), y] for y in (0, 50)] for side in (-1, 1))

    fronts = tracked(*((minutes, *lines(minutes)) for minutes in range(0, 31, 6)))
    assert [(front.track, round(front.direction_deg)) for front in fronts] == [(1, 90), (2, 270)]


def ridge(*lines):
    points = shapely.points(np.indices((128, 128))[::-1].transpose(1, 2, 0) + 0.5)
    return np.exp(-(shapely.distance(points, shapely.MultiLineString(list(lines))) ** 2) / 8).astype(np.float32)


@pytest.mark.parametrize("turned", [False, True])
def test_lines_lie_within_a_third_of_a_pixel_of_the_ridge(turned):
    truth = (arc(50) + np.array([64.3, 10.7]))[:, :: -1 if turned else 1]
    found = from_strength(ridge(truth), 0.5, 0.5)
    for (line,) in ([line for _, line in found.lines()], line_in_box(ridge(truth), found.boxes[0])):
        assert shapely.distance(shapely.points(line[1:-1]), shapely.LineString(truth)).max() < 0.33
        assert shapely.LineString(line).length == pytest.approx(100, abs=7)


def test_a_branch_is_a_line_of_its_own():
    found = from_strength(ridge([(10, 60), (120, 60)], [(60, 60), (60, 100)]), 0.5, 0.5)
    assert [round(shapely.LineString(line).length, -1) for _, line in found.lines()] in ([110, 30], [110, 40])


def test_positions_on_earth():
    ((lon, lat),) = to_lon_lat(np.array([[0, 110.574]]), (0, 179.9))
    assert (lon, lat) == pytest.approx((179.9, 1), abs=1e-4)
    points = np.array([[-60.0, 30.0], [80.0, -45.0]])
    places = to_lon_lat(points, (-16.4, 179.4))
    np.testing.assert_allclose([to_km(place[::-1], (-16.4, 179.4)) for place in places], points, atol=1e-6)
    parts = shapely.geometry.shape(json.loads(geojson.line(places))).geoms
    assert len(parts) == 2
    assert max(part.length for part in parts) < 2
