"""The paper's own images and masks."""

from pathlib import Path

from tqdm import tqdm

from skysea.files import read_csv
from skysea.vision.downloads import public_file
from skysea.vision.labels import read_mask
from skysea.vision.raw_masks import add_sample
from skysea.vision.samples import Sample


def fetch_dataset(out: Path, /, url: str, place: str, manifest: str) -> list[Sample]:
    samples = []
    for row in tqdm(read_csv(Path(manifest)), "fetch", leave=False, disable=None):
        image, mask = (
            public_file(f"{place}/{folder}/{row['image']}", f"{url}/{folder}/{row['image']}", row[column])
            for folder, column in (("img", "image_sha256"), ("mask", "mask_sha256"))
        )
        samples.append(add_sample(out, image.stem, row["group"], row["split"], image, read_mask(mask)))
    return samples
