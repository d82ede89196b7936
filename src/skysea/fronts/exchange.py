"""The exchange formats, ODIM and CfRadial, through xradar."""

from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np

from skysea.errors import InputError
from skysea.fronts.stream import MAX_BYTES
from skysea.fronts.sweep import NO_REFLECTIVITY, SAME_ELEVATION_DEG, Sweep, check_extent, stated_site

MAGICS = (b"\x89HDF", b"CDF")
_FIELDS = ("dbzh", "dbz", "reflectivity", "ref", "corrected_reflectivity", "reflectivity_horizontal", "dbzv", "th")
_ODIM_KEYS = ("object", "source")


def read_exchange(path: Path) -> Sweep:
    tree, station = _opened(path)
    with tree:
        cuts = [node.to_dataset() for name, node in tree.children.items() if name.startswith("sweep")]
        found = [(cut, field) for cut in cuts if (field := _field(cut)) is not None and "azimuth" in field.dims]
        if not found:
            raise InputError(NO_REFLECTIVITY)
        lowest = min(float(cut.sweep_fixed_angle) for cut, _ in found)
        low = [entry for entry in found if float(entry[0].sweep_fixed_angle) <= lowest + SAME_ELEVATION_DEG]
        cut, field = max(low, key=lambda entry: float(entry[0].range[-1]))  # The surveillance cut sees farthest.
        site = {name: float(tree.ds[name].mean()) for name in ("latitude", "longitude")}
        sweep = sweep_of(field.assign_coords(site))
        return replace(sweep, station=station, elevation_deg=float(cut.sweep_fixed_angle))


def sweep_of(field: Any) -> Sweep:
    """From a DataArray as xradar gives them. Its time, elevation and site are used if it has them."""
    if not {"azimuth", "range"} <= getattr(field, "coords", {}).keys() or field.ndim != 2:
        raise InputError("give a DataArray of reflectivity over azimuth and range")
    check_extent(*(field := field.transpose(..., "range")).shape)
    metres, dbz = field.range.values.astype(float), field.values.astype(np.float32)
    if np.ptp(np.diff(metres)) > 0.05 * (metres[1] - metres[0]):
        raise InputError("the gates are not evenly spaced")
    measured = np.ones(len(dbz), bool)
    if (code := field.attrs.get("_Undetect")) is not None:
        if code != field.encoding.get("_FillValue"):
            measured = ~np.isnan(dbz).all(axis=1)
        no_echo = code * field.encoding.get("scale_factor", 1) + field.encoding.get("add_offset", 0)
        dbz[np.isclose(dbz, no_echo, atol=1e-3)] = np.nan
    start = field.time.min().values.astype("datetime64[us]").item() if "time" in field.coords else None
    elevation, *site = (np.nanmedian(field.coords.get(name, 0.0)) for name in ("elevation", "latitude", "longitude"))
    return Sweep(
        dbz[measured],
        field.azimuth.values.astype(float)[measured],
        metres[0] / 1000,
        float(np.diff(metres).mean()) / 1000,
        float(elevation),
        start and start.replace(tzinfo=UTC),
        site=stated_site(*site),
    )


def _opened(path: Path) -> tuple[Any, str]:
    """The volume, and its station's name."""
    import h5py
    import xradar

    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            file.visititems(_check_size)  # xradar makes each axis in full as it opens a file.
            if "dataset1" in file and "what" in file:
                kind, source = (np.char.asarray(file["what"].attrs.get(k, "")).astype(str).item() for k in _ODIM_KEYS)
                if kind not in ("PVOL", "SCAN"):
                    raise InputError(f"this is an ODIM product ({kind}), not a polar volume or scan")
                names = dict(part.partition(":")[::2] for part in source.replace(";", ",").split(","))
                return xradar.io.open_odim_datatree(path), names.get("NOD") or names.get("WMO", "")
            is_second_version = "sweep_group_name" in file
    else:
        is_second_version = False
    try:
        tree = (xradar.io.open_cfradial2_datatree if is_second_version else xradar.io.open_cfradial1_datatree)(path)
    except (KeyError, AttributeError, ValueError) as error:
        raise InputError("this HDF5 or NetCDF file is neither ODIM nor CfRadial") from error
    return tree, str(tree.attrs.get("instrument_name", "")).strip()


def _check_size(name: str, item: Any) -> None:
    if name.endswith("where"):
        check_extent(*(int(np.max(item.attrs.get(key, 0))) for key in ("nrays", "nbins")))
    if getattr(item, "nbytes", 0) > MAX_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_BYTES // 10**6} MB")


def _field(cut: Any) -> Any:
    """By its usual names, or else by CF's standard name."""
    names = {str(name).lower(): name for name in cut.data_vars}
    usual = [names[name] for name in _FIELDS if name in names]
    standard = [name for name in cut.data_vars if "equivalent_reflectivity" in cut[name].attrs.get("standard_name", "")]
    name = next(iter(usual + standard), None)
    if name is None:
        return None
    return cut[name].swap_dims(time="azimuth") if "time" in cut[name].dims else cut[name]
