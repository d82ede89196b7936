"""`SKYSEA_DATA=... python benchmarks/front_event.py`: forecasts on the KABX event, and its picture for the docs."""

import harness  # isort: skip

import os
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from skysea.fronts import kabx
from skysea.fronts.detector import FrontDetector
from skysea.fronts.pictures import overlay
from skysea.fronts.tracks import Tracks
from skysea.vision.images import write_picture

event = dict(np.load(Path(os.environ["SKYSEA_DATA"], "fronts/kabx/kabx_20210708.npz")))
times, reported = (
    list(map(datetime.fromisoformat, event["time"])),
    np.flatnonzero(np.isin(event["frame"], range(10, 24))),
)
detector, tracks, scans = FrontDetector(), Tracks(), []
for time, codes in zip(times, event["dbz_code"][:, ::-1], strict=True):
    scans.append(detector(np.where(codes, codes / 2 - 33, np.nan), pixel_km=0.5))
    tracks.add(time, scans[-1].fronts)


def forecasts(table):
    for steps in (0, 1, 2, 3):
        leads, errors = [], {1: [], 0: []}
        for first in reported[: len(reported) - steps]:
            leads.append((times[first + steps] - times[first]).total_seconds() / 60)
            labelled = kabx.GRID.to_km(
                np.argwhere(skeletonize(event["handpick"][first + steps, ::-1] > 0))[:, ::-1] + 0.5
            )
            for moving, found in errors.items():
                lines = [
                    front.ahead_km(moving * leads[-1]) for front in scans[first].fronts if front.speed_m_s is not None
                ]
                found += KDTree(np.vstack(lines)).query(labelled)[0].tolist()
        table.add(f"{np.mean(leads):.0f}", f"{np.median(errors[1]):.1f}", f"{np.median(errors[0]):.1f}")


headings = ("Lead (min)", "Forecast (km)", "Standing still (km)")
with harness.Table("front_forecasts", "a real event with people's labels", *headings) as table:
    forecasts(table)

panels = []
for index in reported:
    picture = overlay(scans[index].image, detector.grid, scans[index].fronts, "", None)
    band = cv2.findContours(event["evalbox"][index, ::-1].copy(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    cv2.drawContours(picture, [2 * contour + 112 for contour in band], -1, (0, 230, 255), 1, cv2.LINE_AA)
    panels.append(cv2.resize(picture[240:640, 230:680], None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA))
    cv2.putText(
        panels[-1], f"{event['frame'][index]}: {times[index]:%H:%M} UTC", (6, 18), 0, 0.5, (255,) * 3, 1, cv2.LINE_AA
    )
panels.append(np.zeros_like(panels[0]))
sheet = np.vstack([np.hstack(panels[first : first + 5]) for first in (0, 5, 10)])
write_picture(Path(__file__).parent.parent / "docs/images/fronts-kabx.jpg", sheet)
