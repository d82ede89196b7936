"""The paper's classical chain in plain scikit-image, with the image binned to 512 px first."""

import csv
from pathlib import Path

import numpy as np
import timing
from scipy import ndimage
from skimage import feature, io, measure, morphology, restoration, transform, util


def find_disk(image):
    step = max(1, len(image) // 256)
    edges = feature.canny(transform.downscale_local_mean(image, step), sigma=2)
    radii = np.arange(int(0.35 * len(edges)), int(0.5 * len(edges)))
    _, x, y, radius = transform.hough_circle_peaks(transform.hough_circle(edges, radii), radii, total_num_peaks=1)
    points = np.argwhere(edges)[:, ::-1]
    limb = points[np.abs(np.hypot(*(points - (x[0], y[0])).T) - radius[0]) < 3]
    circle = measure.CircleModel.from_estimate((limb + 0.5) * step - 0.5)
    return *circle.center, circle.radius


def chain(path, out):
    image = util.img_as_float32(io.imread(path, as_gray=True))
    shape = image.shape
    image = transform.downscale_local_mean(image, len(image) // 512)
    x, y, radius = find_disk(image)
    rows, columns = np.indices(image.shape)
    rings = np.hypot(columns - x, rows - y).astype(int)
    inside = rings < 0.98 * radius
    profile = ndimage.mean(image, rings, np.arange(rings.max() + 1)).astype(np.float32)
    flat = np.where(inside, image / np.maximum(profile[rings], 1e-3), np.float32(1))
    flat = restoration.denoise_tv_chambolle(flat, 0.2 * flat[inside].std())
    dark = inside & (flat < 1 - 2.5 * flat[inside].std())
    labels = measure.label(morphology.remove_small_objects(dark, max_size=int(radius**2 / 3000)))

    with (out / f"{Path(path).stem}.csv").open("w", newline="") as file:
        for region in measure.regionprops(labels):
            north, west = (y - region.centroid[0]) / radius, (region.centroid[1] - x) / radius
            mu, scale = np.sqrt(1 - north**2 - west**2), 695.7 / radius
            position = np.degrees([np.arcsin(north), np.arctan2(west, mu), region.orientation])
            length = morphology.skeletonize(region.image).sum() * scale
            csv.writer(file).writerow([*position, region.area * scale**2 / mu, length])
    mask = (labels > 0).repeat(shape[0] // len(labels), 0).repeat(shape[1] // len(labels), 1)
    io.imsave(out / f"{Path(path).stem}.png", util.img_as_ubyte(mask), check_contrast=False)


timing.main(lambda files, out: [chain(path, out) for path in files])
