"""The `preprocess` stage for waves."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from pydantic import PositiveFloat
from tqdm import tqdm

from skysea.vision.boxed import read_corners, write_corners
from skysea.vision.corners import around
from skysea.vision.images import mark_of, read_image, write_picture
from skysea.vision.masks import GREY
from skysea.vision.samples import Sample, read_index
from skysea.waves.camera_file import read_camera
from skysea.waves.frames import read_pixels
from skysea.waves.projection import OWN_DIFFERENCE, MapSize, Projection, as_grey, from_grey, shrunk
from skysea.waves.stars import remove_stars


def prepare(raw: Path, out: Path, /, size: MapSize, span_km: PositiveFloat) -> list[Sample]:
    """A pair of frames, with boxes in km, or a projected picture, with boxes in shares of its sides."""
    projection_for = lru_cache(4)(Projection)
    samples = []
    for sample in tqdm(read_index(raw), "preprocess", leave=False, disable=None):
        source, boxes = raw / sample.image, read_corners(raw / sample.label)
        if source.is_dir():
            projection = projection_for(read_camera(source / "camera.yaml"), span_km)
            skies = (remove_stars(read_pixels(path)).sky for path in sorted(source.glob("[01].*")))
            before, after = (projection.relative(projection(sky, size)) for sky in skies)
            image = as_grey(projection.in_noise_units(after - before))
            boxes[:, :4] = around(projection.to_map(boxes[:, :4].reshape(-1, 2, 2), size))
        else:
            image = read_image(source).pixels
            if mark_of(source) != OWN_DIFFERENCE:
                image = restretched(image, size)
            elif len(image) != size:
                image = restretched(from_grey(image), size)
            boxes[:, :4] *= size
        boxes[:, :4] = np.clip(boxes[:, :4], 0, size)
        samples.append(replace(sample, image=f"maps/{sample.name}.png"))
        write_picture(out / samples[-1].image, image)
        write_corners(out / sample.label, boxes[(boxes[:, 2:4] > boxes[:, :2]).all(axis=1)])
    return samples


def restretched(picture: np.ndarray, size: int) -> np.ndarray:
    """Someone else's projected difference, on our scale of greys. Flat areas are taken to be outside the view."""
    pixels = np.nan_to_num(picture.astype(np.float32))
    seen = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 0
    seen = shrunk(cv2.erode(seen.astype(np.float32), np.ones((5, 5), np.uint8)), size) > 0.999
    if not seen.any():
        return np.full((size, size), GREY, np.uint8)
    pixels = shrunk(pixels, size)
    pixels -= np.median(pixels[seen])
    return as_grey(seen * pixels / max(np.median(np.abs(pixels[seen])) / 0.6745, 1e-12))
