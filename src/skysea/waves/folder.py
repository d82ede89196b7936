"""A user's own raw frames or projected images, with Labelme, YOLO or COCO boxes."""

import shutil
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from skysea.catalogue.times import observation_time, spell_names
from skysea.errors import InputError
from skysea.files import files_under
from skysea.vision.box_labels import read_box_labels
from skysea.vision.boxed import write_corners
from skysea.vision.corners import around
from skysea.vision.faults import Faults, content_key
from skysea.vision.samples import Sample
from skysea.vision.splits import places_of
from skysea.waves.camera import Camera
from skysea.waves.camera_file import check_frame, read_camera, write_camera
from skysea.waves.frames import FRAME_SUFFIXES, Header, read_header, read_pixels
from skysea.waves.series import unbroken_runs

_CAMERA_NAMES = ("camera.yaml", "camera.yml", "*.ini")


def read_folder(out: Path, /, folder: str, labels: list[str] | None) -> list[Sample]:
    """With a camera file, the images are raw frames, and each labelled one is paired with a neighbour."""
    root, faults = Path(folder), Faults()
    camera, images = _camera(root), [path for path in files_under(root) if path.name.lower().endswith(FRAME_SUFFIXES)]
    header_of, headers, contents = cache(partial(_header, camera=camera)), {}, {}
    boxes = read_box_labels(root, images, lambda path: header_of(path).size_px, labels, faults)
    for image in dict.fromkeys([*images, *boxes]):
        with faults.about(image):
            headers[image] = header_of(image)
            contents[image] = content_key(read_pixels(image)) if image in boxes else ""
    if camera:
        partners = {a: pair for run in unbroken_runs(headers) for pair in pairwise(run) for a in pair}
        alone = (image for image in boxes if image in headers and image not in partners)
        faults += [f"{image} has no frame just before or after it to take a difference with" for image in alone]
    else:
        advice = "For an image with no waves, give an empty label file; for raw frames, put camera.yaml in the folder"
        faults += [f"{image} has no labels. {advice}" for image in images if image not in boxes]
    faults.report(root)
    # Frames minutes apart show the same waves, so a night is never split.
    times = {image: headers[image].time or observation_time(image.name, {})[0] for image in boxes}
    places = places_of(root, {image: contents[image] for image in boxes}, partial(spell_names, times, "night"))

    samples = []
    for (image, corners), (group, split) in zip(boxes.items(), places, strict=True):
        name = image.relative_to(root).as_posix()
        if camera:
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


def _on_layer(corners: np.ndarray, camera: Camera) -> np.ndarray:
    """The box in km around the ellipse that each box of pixels holds."""
    angles = np.linspace(0, 2 * np.pi, 32)[:, None]
    unit = np.hstack([np.cos(angles), np.sin(angles)]) / 2
    points = (
        (corners[:, None, :2] + corners[:, None, 2:]) / 2 - 0.5 + unit * (corners[:, None, 2:] - corners[:, None, :2])
    )
    return around(np.stack(camera.pixel_to_layer(points[..., 0], points[..., 1]), axis=-1))
