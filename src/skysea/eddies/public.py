"""Four global maps with the eddies that the algorithm of Faghmous et al. (2015) finds in them."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat

from skysea.eddies.regions import Region, add_sample, as_dataset, cut_region
from skysea.eddies.scene import CLASSES, scaled
from skysea.eddies.seamap import Grid, SeaMap
from skysea.files import read_csv
from skysea.vision.boxes import box_of_cells
from skysea.vision.downloads import public_file
from skysea.vision.samples import Sample

GRID = Grid(south=-90, west=0, lat_step=0.25, lon_step=0.25, rows=721, columns=1440)


def fetch_dataset(out: Path, /, url: str, place: str, manifest: str, seas: str) -> list[Sample]:
    samples = []
    for row in read_csv(Path(manifest)):
        names = {"ssh": f"SSH/ssh_{row['date']}.mat"} | {
            c: f"pixels_data/{c}/pixels_{row['date']}.mat" for c in CLASSES
        }
        files = {key: public_file(f"{place}/{name}", f"{url}/{name}", row[key]) for key, name in names.items()}
        sea = read_map(files["ssh"])
        boxes = np.vstack([read_eddies(files[name], number) for number, name in enumerate(CLASSES)])
        for entry in read_csv(Path(seas)):
            region = Region(entry["name"], *(float(entry[edge]) for edge in ("west", "east", "south", "north")))
            if part := cut_region(sea, boxes, region):
                name = f"{region.name.lower().replace(' ', '-')}_{row['date']}"
                samples.append(add_sample(out, name, region.name, entry["split"], as_dataset(part[0]), part[1]))
    return samples


def read_map(path: Path) -> SeaMap:
    return SeaMap(loadmat(path)["data"] / 100, GRID)


def read_eddies(path: Path, number: int) -> np.ndarray:
    """Boxes around moment ellipses: the least rectangle around so few cells is nearly always upright."""
    boxes = []
    for cells in loadmat(path)["data"].ravel():
        columns, rows = np.divmod(cells.ravel().astype(int) - 1, GRID.rows)  # MATLAB counts down columns, from 1.
        columns = np.unwrap(columns, period=GRID.columns)
        boxes.append([*box_of_cells(np.column_stack([columns + 0.5, GRID.rows - rows - 0.5])), number])
    return scaled(np.array(boxes), GRID.lon_step)
