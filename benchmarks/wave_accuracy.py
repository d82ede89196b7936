"""`SKYSEA_DATA=... python benchmarks/wave_accuracy.py`: wave parameters, sky screening and geometry."""

import harness  # isort: skip

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from skysea.files import read_csv
from skysea.vision.box_evaluator import matches
from skysea.waves.calibration import fit_camera, read_stars
from skysea.waves.camera_file import read_camera
from skysea.waves.detector import WaveDetector
from skysea.waves.frames import read_header, read_pixels
from skysea.waves.public import real_skies
from skysea.waves.screening import FEWEST_STARS, screen
from skysea.waves.sequence import Sequence
from skysea.waves.stars import remove_stars

MANGO = Path(os.environ["SKYSEA_DATA"], "waves/mango")
MANIFEST = Path(__file__).parent.parent / "conf/source/waves/mango.csv"


def parameter_errors(split, sequences_per_night, model="compact"):
    """For each injected packet of four local pixels or more: its SNR, and its three errors if it was found."""
    nights, clouds = real_skies("", "waves/mango", MANIFEST, split)
    rng, rows, unmatched = np.random.default_rng(1), [], 0
    for backdrop in nights.values():
        detector = WaveDetector(backdrop.camera, model, screening=False)
        for _ in range(sequences_per_night):
            sequence = Sequence(backdrop, clouds, rng)
            sequence.add_packets(2)
            times = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=n * sequence.cadence_s) for n in range(5)]
            found = detector([sequence.frame(n) for n in range(-2, 3)], times)[2].packets
            boxes = np.reshape([[*packet.corners.ravel(), packet.score] for packet in found], (-1, 5))
            truth = np.array([packet.box_km(sequence.cadence_s / 2) for packet in sequence.packets])
            matched = matches(boxes, truth)
            owners = dict(zip(matched, found, strict=True))
            unmatched += np.sum(matched < 0)
            for index, (true, snr) in enumerate(zip(sequence.packets, sequence.snrs, strict=True)):
                place = true.east_km, true.north_km
                if backdrop.camera.wavelength_px(*place, true.wavelength_km, true.direction_deg) >= 4:
                    rows.append([snr, *(_errors(owners[index].wave, true) if index in owners else [np.nan] * 3)])
    return np.array(rows), f"{unmatched} in {len(nights) * sequences_per_night} frames"


def _errors(wave, true):
    """A missing direction or speed is the largest error, but for rings around their own source, which have none."""
    has_direction = true.source_km is None or true.source_km > true.along_km
    turn = 180 if wave.direction_deg is None else abs((wave.direction_deg - true.direction_deg + 180) % 360 - 180)
    speed = abs((wave.speed_m_s or 0) / true.speed_m_s - 1)
    return 100 * abs(wave.wavelength_km / true.wavelength_km - 1), turn if has_direction else np.nan, 100 * speed


def screening_agreement():
    """With each site's threshold chosen on the other sites, and with the default one."""
    rows = []
    for row in (row for row in read_csv(MANGO / "sky.csv") if row["clear_sky"]):
        header, pixels = read_header(MANGO / row["file"]), read_pixels(MANGO / row["file"])
        camera = read_camera(MANGO / f"calibration/{header.station}-{header.channel}.ini")
        sky = screen(pixels, remove_stars(pixels), camera, header.time, header.site, fewest_stars=0)
        rows.append((header.station, -1 if sky.reason else sky.stars, row["clear_sky"] == "Y"))
    sites, stars, clear = map(np.array, zip(*rows, strict=True))
    thresholds = np.arange(1, 200)
    agrees = (stars >= thresholds[:, None]) == clear
    held_out = 0
    for site in set(sites):
        scores = agrees[:, sites != site].sum(axis=1)
        best = np.flatnonzero(scores == scores.max())
        held_out += agrees[best[len(best) // 2], sites == site].sum()
    return held_out, ((stars >= FEWEST_STARS) == clear).sum(), len(rows)


def geometry():
    for path in sorted(MANGO.glob("calibration/*.ini")):
        camera, stars = read_camera(path), read_stars(path.with_name(f"starcal-{path.stem}.txt"))
        fit = fit_camera(stars, size_px=camera.size_px, layer_km=camera.layer_km)
        yield path.stem, np.sqrt(np.mean(stars.misses_px(camera) ** 2)), fit.rms_px, fit.strays


if __name__ == "__main__":
    errors, unmatched = parameter_errors("test", 20)
    headings = ("Signal to noise", "Packets", "Found", "Wavelength", "Direction", "Speed", "Matching no packet")
    with harness.Table("wave_parameters", "real backgrounds with injected waves", *headings) as table:
        for name, low, high in (("All", 0, 99), ("Under 1", 0, 1), ("1 to 2", 1, 2), ("2 or more", 2, 99)):
            band = errors[(errors[:, 0] >= low) & (errors[:, 0] < high), 1:]
            spreads = zip(*np.nanquantile(band, [0.5, 0.9], axis=0), "%°%", strict=True)
            cells = (f"{median:.1f}{unit} ({worst:.1f})" for median, worst, unit in spreads)
            table.add(name, len(band), np.isfinite(band[:, 0]).sum(), *cells, unmatched if name == "All" else "")

    with harness.Table("wave_instruments", "MANGO's real frames, star lists and labels", "Check", "Result") as table:
        held_out, by_default, count = screening_agreement()
        table.add("Screening agrees with the clear-sky labels, by default", f"{by_default} of {count}")
        table.add("The same, with each site's star count set on the other sites", f"{held_out} of {count}")
        cameras = sorted(geometry(), key=lambda camera: camera[2])
        for title, (_, theirs, ours, _) in {"median": cameras[len(cameras) // 2], "worst": cameras[-1]}.items():
            table.add(
                f"Stars by our fit, and by the `.ini`: {title} of {len(cameras)} cameras",
                f"{ours:.1f} and {theirs:.1f} px RMS",
            )
