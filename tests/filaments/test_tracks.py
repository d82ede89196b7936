from collections import defaultdict
from datetime import timedelta

import numpy as np

from skysea.filaments.detect import detect_filaments
from skysea.filaments.simulate import random_sun, write_observation
from skysea.filaments.sphere import from_lat_lon, lat_lon, rotated
from skysea.filaments.tracks import Tracks
from skysea.files import read_csv


def link(frames):
    tracks = Tracks()
    return [tracks.add(*frame) for frame in frames]


def test_a_simulated_rotation_from_files(sun, detector, tmp_path):
    days = [4, 0, 1, 2.2, 5]  # Out of order, and day 3 is missing.
    for name, day in enumerate(days):
        time = sun.time + timedelta(days=day)
        write_observation(tmp_path / "in" / f"{name}.fits", sun, time, 600, np.random.default_rng(name))
    detect_filaments(tmp_path / "in", tmp_path / "out", detector, pictures=False)
    tracks = defaultdict(list)
    for row in read_csv(tmp_path / "out/catalogue.csv"):
        tracks[row["track"]].append(row)
    assert sorted(map(len, tracks.values())) == [len(days)] * len(sun.filaments)
    for rows in tracks.values():
        assert np.ptp([float(row["lat"]) for row in rows]) < 2
        assert np.ptp([float(row["lon"]) for row in rows]) > 55


def test_a_crowded_sun_keeps_identities_over_a_whole_rotation(sun):
    rng = np.random.default_rng(3)
    crowded = random_sun(sun.time, rng, filaments=60)
    frames, truth = [], []
    for day in range(27):
        spines = {n: rotated(filament.points, day) for n, filament in enumerate(crowded.filaments)}
        seen = [n for n, spine in spines.items() if spine[:, 2].min() > 0.2 and rng.random() > 0.1]
        frames.append((sun.time + timedelta(days=day), [spines[n] + rng.normal(0, 0.004, 3) for n in seen]))
        truth.append(seen)
    members = defaultdict(set)
    for tracks, seen in zip(link(frames), truth, strict=True):
        for track, number in zip(tracks, seen, strict=True):
            members[track].add(number)
    assert np.mean([len(numbers) == 1 for numbers in members.values()]) >= 0.95
    assert len(members) < 2 * 60  # A filament that is in view at the start comes round again.


def test_rotation_is_differential_and_long_gaps_break_tracks(sun):
    spine = from_lat_lon(np.linspace(59, 61, 5), -20)
    rigid = from_lat_lon(lat_lon(spine)[0], -20 + 3 * 13.38)

    def later(days, *spines):
        return link([(sun.time, [spine]), (sun.time + timedelta(days=days), spines)])[1]

    assert later(3, rigid, rotated(spine, 3)) == [2, 1]
    assert later(1, spine) == [2]
    assert later(5, rotated(spine, 5)) == [2]
