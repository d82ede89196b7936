"""A user's own raw frames or projected images, with Labelme, YOLO or COCO boxes."""

import shutil
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from skysea.catalogue.times import observation_time, spell_starts
from skysea.errors import InputError
from skysea.files import files_under
from skysea.vision.box_labels import read_box_labels
from skysea.vision.boxed import write_corners
from skysea.vision.corners import around
from skysea.vision.samples import Sample
from skysea.vision.splits import listed_places, split_groups
from skysea.waves.camera import Camera
from skysea.waves.camera_file import check_frame, read_camera, write_camera
from skysea.waves.frames import FRAME_SUFFIXES, Header, read_header
from skysea.waves.series import unbroken_runs

_CAMERA_NAMES = ("camera.yaml", "camera.yml", "*.ini")


def read_folder(out: Path, /, folder: str, labels: list[str] | None) -> list[Sample]:
    """With a camera file, the images are raw frames, and each labelled one is paired with a neighbour."""
    root = Path(folder)
    camera = _camera(root)
    headers = {path: _header(path, camera) for path in files_under(root) if path.name.lower().endswith(FRAME_SUFFIXES)}
    boxes = read_box_labels(root, list(headers), lambda path: headers[path].size_px, labels)
    if camera:
        partners = {a: pair for run in unbroken_runs(headers) for pair in pairwise(run) for a in pair}
    elif unlabelled := headers.keys() - boxes.keys():
        raise InputError(
            f"{min(unlabelled)} has no labels. For an image with no waves, give an empty label file; "
            "for raw frames, put camera.yaml in the folder"
        )

    samples = []
    for (image, corners), (group, split) in zip(boxes.items(), _places(root, list(boxes), headers), strict=True):
        name = image.relative_to(root).as_posix()
        if camera:
            if image not in partners:
                raise InputError(f"{image} has no frame just before or after it to take a difference with")
            samples.append(Sample(name, group, split, f"pairs/{name}", f"boxes/{name}.csv"))
            write_camera(out / samples[-1].image / "camera.yaml", camera)
            for index, frame in enumerate(partners[image]):
                shutil.copyfile(frame, out / samples[-1].image / f"{index}.{frame.name}")
            write_corners(out / samples[-1].label, _on_layer(corners, camera))
        else:
            samples.append(Sample(name, group, split, f"maps/{name}", f"boxes/{name}.csv"))
            (out / samples[-1].image).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(image, out / samples[-1].image)
            write_corners(out / samples[-1].label, corners / np.tile(headers[image].size_px, 2))
    return samples


def _camera(root: Path) -> Camera | None:
    files = [file for name in _CAMERA_NAMES for file in root.glob(name) if file.name.lower() != "desktop.ini"]
    files = [file for file in files if not file.name.startswith(".")]
    if len(files) > 1:
        raise InputError(f"{root} has two cameras, {files[0].name} and {files[1].name}; keep one")
    return read_camera(files[0]) if files else None


def _header(path: Path, camera: Camera | None) -> Header:
    try:
        header = read_header(path)
        if camera:
            check_frame(camera, header)
            if not header.time:
                raise InputError("neither its header nor its name gives a time")
        elif header.size_px[0] != header.size_px[1]:
            raise InputError("a projected image must be square; for raw frames, put camera.yaml in the folder")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return header


def _places(root: Path, images: list[Path], headers: dict[Path, Header]) -> list[tuple[str, str]]:
    """Frames minutes apart show the same waves, so a night is never split."""
    if (root / "split.csv").exists():
        return listed_places(root, images)
    times: list[datetime] = []
    for image in images:
        if not (time := headers[image].time or observation_time(image.name, {})[0]):
            raise InputError(f"{image} has no date in its name, so its night is unknown; list the groups in split.csv")
        times.append(time)
    starts = spell_starts(times)
    groups = [f"{starts[time]:%Y-%m-%d}" for time in times]
    splits = split_groups(groups)
    return [(group, splits[group]) for group in groups]


def _on_layer(corners: np.ndarray, camera: Camera) -> np.ndarray:
    """The box in km around the ellipse that each box of pixels holds."""
    angles = np.linspace(0, 2 * np.pi, 32)[:, None]
    unit = np.hstack([np.cos(angles), np.sin(angles)]) / 2
    points = (
        (corners[:, None, :2] + corners[:, None, 2:]) / 2 - 0.5 + unit * (corners[:, None, 2:] - corners[:, None, :2])
    )
    return around(np.stack(camera.pixel_to_layer(points[..., 0], points[..., 1]), axis=-1))
