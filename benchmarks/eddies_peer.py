"""py-eddy-tracker on one map, in its own environment: `python eddies_peer.py FILE VARIABLE OUT`.

Prints the seconds from file to outlines.
"""

import sys
import time
from datetime import datetime

from netCDF4 import Dataset
from py_eddy_tracker.dataset.grid import RegularGridDataset

path, variable, out = sys.argv[1:]
started = time.perf_counter()
grid = RegularGridDataset(path, "longitude", "latitude")
grid.add_uv(variable)
if variable == "adt":
    grid.bessel_high_filter(variable, 500, order=3)
found = grid.eddy_identification(variable, "u", "v", datetime(2000, 1, 1), 0.002, shape_error=55, pixel_limit=(5, 2000))
print(time.perf_counter() - started)
for name, eddies in zip(("anticyclonic", "cyclonic"), found):  # noqa: B905
    with Dataset(f"{out}/{name}.nc", "w") as file:
        eddies.to_netcdf(file)
