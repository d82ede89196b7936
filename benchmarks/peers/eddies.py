"""py-eddy-tracker, in its own environment: outlines, without tracks."""

from datetime import datetime

import timing
from netCDF4 import Dataset
from py_eddy_tracker.dataset.grid import RegularGridDataset


def identify(path, out):
    grid = RegularGridDataset(str(path), "longitude", "latitude")
    variable = "sla" if "sla" in grid.variables else "adt"
    grid.add_uv(variable)
    if variable == "adt":
        grid.bessel_high_filter(variable, 500, order=3)
    limits = {"shape_error": 55, "pixel_limit": (5, 2000)}
    found = grid.eddy_identification(variable, "u", "v", datetime(2000, 1, 1), 0.002, **limits)
    for polarity, eddies in enumerate(found):
        with Dataset(out / f"{path.stem}_{polarity}.nc", "w") as file:
            eddies.to_netcdf(file)


timing.main(lambda files, out: [identify(path, out) for path in files])
