"""Raw frames in order of time, to wave packets with their parameters."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from skysea.catalogue.times import as_utc
from skysea.errors import InputError
from skysea.vision.loading import Reloading, find_model
from skysea.vision.model_folder import read_description
from skysea.waves.camera import Camera
from skysea.waves.camera_file import check_frame, read_camera
from skysea.waves.frames import Header
from skysea.waves.measure import Wave, measure
from skysea.waves.models import load_model
from skysea.waves.projection import FINE_PX, Projection, as_grey, shrunk
from skysea.waves.screening import FEWEST_STARS, screen
from skysea.waves.series import unbroken_runs
from skysea.waves.stars import remove_stars

MEASURED_PX = 512
NEIGHBOURS = 2
_SMALLEST_PATCH_PX = 8


@dataclass(frozen=True)
class Packet:
    score: float
    east_km: float
    north_km: float
    width_km: float
    height_km: float
    wave: Wave
    cut: bool
    """It reaches the edge of the view."""

    @property
    def corners(self) -> np.ndarray:
        """The south-west and the north-east one, in km."""
        return np.outer((-0.5, 0.5), (self.width_km, self.height_km)) + np.array([self.east_km, self.north_km])


@dataclass
class Frame:
    header: Header
    is_context: bool = False
    """It is there for its neighbours' sake, and is not searched."""
    status: str = "ok"
    notes: list[str] = field(default_factory=list)
    stars: int | None = None
    usable_fraction: float | None = None
    layer: np.ndarray | None = None
    """Relative brightness on the map, at MEASURED_PX. `coarse` is the same at the model's size."""
    coarse: np.ndarray | None = None
    difference: np.ndarray | None = None
    """What the model saw."""
    packets: list[Packet] = field(default_factory=list)

    @property
    def time(self) -> datetime:
        assert self.header.time
        return self.header.time


class WaveDetector(Reloading):
    def __init__(
        self,
        camera: Camera | str | Path,
        model: str | Path = "compact",
        threshold: float | None = None,
        min_stars: int = FEWEST_STARS,
        screening: bool = True,
    ) -> None:
        """The threshold is by default the model's own."""
        if threshold is not None and not 0 < threshold <= 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {threshold}")
        self.camera = camera if isinstance(camera, Camera) else read_camera(Path(camera))
        self.folder = find_model(model, "waves")
        self.description = read_description(self.folder)
        self.threshold, self.min_stars, self.screening = threshold, min_stars, screening
        _ = self.model  # A wrong folder is refused now.

    @cached_property
    def model(self) -> Any:
        return load_model(self.folder, floor=self.threshold)

    @cached_property
    def projection(self) -> Projection:
        return Projection(self.camera, self.description.preprocess["span_km"])

    def __call__(self, frames: Any, times: Sequence[datetime] | None = None) -> list[Frame]:
        """Frames as arrays with their times, or as an xarray DataArray with `time` first. Their order is kept."""
        if times is None and hasattr(frames, "time"):
            times = frames.time.values.astype("datetime64[us]").tolist()
        if times is None or len(set(times)) != len(frames):
            raise InputError("give each frame a time of its own")
        headers = {index: Header(np.shape(frames[index])[::-1], as_utc(time)) for index, time in enumerate(times)}
        for header in headers.values():
            check_frame(self.camera, header)
        found: dict[int, Frame] = {}
        for run in unbroken_runs(headers):
            mapped = (self.map(Frame(headers[index]), np.asarray(frames[index])) for index in run)
            found |= zip(run, self.search(mapped), strict=True)
        return [found[index] for index in headers]

    def map(self, frame: Frame, pixels: np.ndarray) -> Frame:
        """Screen the sky, take out the stars and project."""
        field = remove_stars(pixels)
        if not np.ptp(field.sky):
            raise InputError("the frame is blank")
        site = frame.header.site or self.camera.site
        sky = screen(pixels, field, self.camera, frame.time, site, self.min_stars)
        frame.stars, frame.usable_fraction = sky.stars, sky.clear_fraction
        if sky.reason and self.screening:
            frame.status, frame.notes = "skipped", [sky.reason]
            return frame
        frame.notes += filter(None, [frame.header.note, sky.reason])
        if not site:
            frame.notes.append("Sun and Moon not checked, as the camera has no latitude and longitude")
        fine, size = self.projection(field.sky, FINE_PX), self.description.preprocess["size"]
        frame.layer, frame.coarse = (self.projection.relative(shrunk(fine, side)) for side in (MEASURED_PX, size))
        return frame

    def search(self, run: Iterable[Frame]) -> Iterator[Frame]:
        """Takes an unbroken run of mapped frames, and holds only five at a time."""
        for is_usable, frames in groupby(run, lambda frame: frame.status == "ok"):
            for frame, near in _with_neighbours(frames):
                yield self._search(frame, near) if is_usable and not frame.is_context else frame

    def _search(self, frame: Frame, near: list[Frame]) -> Frame:
        if len(near) < 2:
            frame.status, frame.notes = "skipped", ["no usable frame just before or after it to take a difference with"]
            return frame
        index = min([other.time for other in near].index(frame.time), len(near) - 2)
        before, after = (other.coarse for other in near[index : index + 2] if other.coarse is not None)
        frame.difference = as_grey(self.projection.in_noise_units(after - before))
        found = self.model(frame.difference)
        boxes = found.boxes[found.boxes[:, 4] >= (self.threshold or found.threshold)]
        for box in boxes:
            for packet in self._packets(box[:4] / len(frame.difference), box[4], near):
                frame.packets = _joined(frame.packets, packet)
        if len(near) < 3 and frame.packets:
            frame.notes.append("direction, speed and period need three frames in a row")
        return frame

    def _packets(self, shares: np.ndarray, score: float, near: list[Frame]) -> list[Packet]:
        """`shares` are the box's corners, as shares of the map's side."""
        low = np.minimum(np.rint(shares[:2] * MEASURED_PX), MEASURED_PX - _SMALLEST_PATCH_PX).astype(int)
        high = np.maximum(np.rint(shares[2:] * MEASURED_PX).astype(int), low + _SMALLEST_PATCH_PX)
        part = np.s_[low[1] : high[1], low[0] : high[0]]
        patches = np.diff([frame.layer[part] for frame in near if frame.layer is not None], axis=0)
        middles = [(before.time.timestamp() + after.time.timestamp()) / 2 for before, after in pairwise(near)]
        waves = measure(list(patches), middles, self.projection.span_km / MEASURED_PX)
        corners = self.projection.to_km(shares.reshape(2, 2), 1)
        cut = low.min() <= 2 or high.max() >= MEASURED_PX - 2 or self.projection.seen(MEASURED_PX)[part].mean() < 0.95
        (east, north), (width, height) = corners.mean(axis=0).tolist(), np.ptp(corners, axis=0).tolist()
        return [Packet(float(score), east, north, width, height, wave, bool(cut)) for wave in waves]


def _joined(packets: list[Packet], new: Packet) -> list[Packet]:
    """A wave that fills the sky comes in several boxes. They become one, with the parameters of the best scored."""
    for index, old in enumerate(packets):
        corners = np.array([old.corners, new.corners])
        if old.wave.is_like(new.wave) and (corners[:, 0].max(axis=0) < corners[:, 1].min(axis=0)).all():
            low, high = corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)
            (east, north), (width, height) = ((low + high) / 2).tolist(), (high - low).tolist()
            best = max(old, new, key=lambda packet: packet.score)
            whole = Packet(best.score, east, north, width, height, best.wave, old.cut or new.cut)
            return _joined(packets[:index] + packets[index + 1 :], whole)
    return sorted([*packets, new], key=lambda packet: -packet.score)


def _with_neighbours(frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[Frame]]]:
    """Each frame, and the frames around it, itself included."""
    window: deque[Frame | None] = deque([None] * (2 * NEIGHBOURS + 1), 2 * NEIGHBOURS + 1)
    for frame in chain(frames, [None] * NEIGHBOURS):
        window.append(frame)
        if middle := window[NEIGHBOURS]:
            yield middle, [other for other in window if other]
