"""One image to its filaments."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from skysea.catalogue.times import as_utc, observation_time
from skysea.errors import InputError
from skysea.filaments.ephemeris import ephemeris
from skysea.filaments.measure import measure
from skysea.filaments.models import load_model
from skysea.filaments.orientation import Orientation
from skysea.filaments.preprocess import Frame, Preprocessing
from skysea.filaments.screening import check_is_h_alpha, clear_sky
from skysea.filaments.sphere import View, lat_lon
from skysea.vision.images import GreyImage, read_image
from skysea.vision.loading import Reloading, find_model
from skysea.vision.model_folder import preprocessing_of
from skysea.vision.spine import bridged

MIN_USABLE_FRACTION = 0.5


@dataclass(frozen=True)
class Filament:
    """A row of the catalogue; docs/detect-filaments.md defines the columns."""

    id: int
    score: float
    x: float
    y: float
    lat: float | None
    lon: float | None
    carrington_lon: float | None
    area_mm2: float
    length_mm: float
    tilt_deg: float | None
    cut: bool
    spine: np.ndarray = field(repr=False)


@dataclass
class Detection:
    time: datetime | None
    frame: Frame
    view: View
    has_positions: bool
    usable_fraction: float
    notes: list[str]
    image: GreyImage = field(repr=False)
    probability: np.ndarray = field(repr=False)
    """On the frame's grid, without the regions that were too small to list."""
    threshold: float
    filaments: list[Filament] = field(default_factory=list)

    @property
    def skipped(self) -> bool:
        return self.usable_fraction < MIN_USABLE_FRACTION

    @cached_property
    def mask(self) -> np.ndarray:
        """True on filaments, on the input's own grid."""
        return self.frame.window.paste(self.probability, self.image.pixels.shape) > self.threshold


class FilamentDetector(Reloading):
    """Loads its model once; call it on each image."""

    def __init__(
        self,
        model: str | Path = "compact",
        orientation: Orientation | None = None,
        threshold: float = 0.5,
        min_area_mm2: float = 60.0,
    ) -> None:
        if not 0 < threshold < 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {threshold}")
        if not min_area_mm2 >= 0:
            raise InputError(f"the smallest area must be 0 or more, not {min_area_mm2}")
        self.folder = find_model(model, "filaments")
        _ = self.model  # A wrong folder is refused now.
        self.preprocessing = preprocessing_of(self.folder, Preprocessing)
        self.orientation, self.threshold, self.min_area_mm2 = orientation or Orientation(), threshold, min_area_mm2

    @cached_property
    def model(self) -> Any:
        return load_model(self.folder)

    def __call__(
        self,
        image: str | Path | ArrayLike,
        time: datetime | None = None,
        header: Mapping[str, Any] | None = None,
        time_zone: str | None = None,
    ) -> Detection:
        """`image` is a file or a 2-D array, whose first row is the top unless a FITS `header` comes with it."""
        if isinstance(image, str | Path):
            name, grey = Path(image).name, read_image(Path(image))
        else:
            name, grey = "", GreyImage(_as_pixels(image), dict(header or {}))
        time, assumed = (as_utc(time), "") if time else observation_time(name, grey.header, zone=time_zone)
        frame = self.preprocessing(grey.pixels)
        check_is_h_alpha(frame, grey.header)
        view, has_positions, notes = self.orientation.view(grey.header, time)
        notes.insert(0, assumed if time else "no time, so no tracks: give --time")
        if frame.needs_check:
            notes.append(
                f"check the disk: its Hough and least-squares circles differ by {frame.disagreement_px:.1f} px"
            )

        usable = clear_sky(frame)
        disk = frame.window.disk_in_frame(frame.disk)
        fraction = min(1.0, np.count_nonzero(usable) / (np.pi * disk.radius**2))
        if np.count_nonzero(frame.seen & ~usable) > 0.02 * np.count_nonzero(frame.seen):
            notes.append("cloud or uneven light hides part of the disk, and may hide faint filaments elsewhere")
        blank = np.zeros(usable.shape, np.float32)
        notes = [note for note in notes if note]
        detection = Detection(time, frame, view, has_positions, fraction, notes, grey, blank, self.threshold)
        if detection.skipped:
            notes.insert(0, f"only {fraction:.0%} of the disk is usable")
        else:
            detection.probability = self.model(frame.pixels) * usable
            self._list_filaments(detection, usable)
        return detection

    def _list_filaments(self, detection: Detection, usable: np.ndarray) -> None:
        window, probability = detection.frame.window, detection.probability
        disk = window.disk_in_frame(detection.frame.disk)
        found = probability > self.threshold
        count, regions, boxes, _ = cv2.connectedComponentsWithStats(bridged(found))
        regions *= found
        at_edge = cv2.dilate((~usable).view(np.uint8), np.ones((5, 5), np.uint8))
        l0 = ephemeris(detection.time).l0_deg if detection.time else None
        for number in range(1, count):
            left, top, width, height, _ = boxes[number]
            xy = np.argwhere(regions[top : top + height, left : left + width] == number)[:, ::-1] + (left, top)
            pixels = xy[:, 1], xy[:, 0]
            shape = measure(xy, disk, detection.view)
            if shape.area_mm2 < self.min_area_mm2:
                probability[pixels] = 0
                continue
            x, y = window.to_input(xy.mean(axis=0))
            lat, lon = map(float, lat_lon(shape.centre))
            known = detection.has_positions
            detection.filaments.append(
                Filament(
                    id=len(detection.filaments) + 1,
                    score=round(float(probability[pixels].mean()), 3),
                    x=round(float(x), 1),
                    y=round(float(y), 1),
                    lat=round(lat, 2) if known else None,
                    lon=round(lon, 2) if known else None,
                    carrington_lon=round((lon + l0) % 360, 2) if known and l0 is not None else None,
                    area_mm2=round(shape.area_mm2, 1),
                    length_mm=round(shape.length_mm, 1),
                    tilt_deg=round(shape.tilt_deg, 1) if known else None,
                    cut=bool(at_edge[pixels].any()),
                    spine=shape.spine,
                )
            )


def _as_pixels(image: ArrayLike) -> np.ndarray:
    pixels = np.ma.filled(np.ma.asarray(image, np.float32), np.nan)
    if pixels.ndim != 2:
        raise InputError(f"an image must have 2 dimensions, not the shape {pixels.shape}")
    return pixels
