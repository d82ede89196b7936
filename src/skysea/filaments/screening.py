"""Whether a disk is one that filaments can be found on, and where."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skysea.errors import InputError
from skysea.filaments.preprocess import Frame

_FIELD_UNITS = {"g", "gauss", "mx/cm^2", "mx/cm2", "maxwell"}
_MAGNETOGRAM_CONTRAST = 50
_CLEAR_TRANSMISSION = 0.75


def check_is_h_alpha(frame: Frame, header: Mapping[str, Any]) -> None:
    """Magnetograms have a disk too, but their extremes of both signs dwarf its texture."""
    darkest, brightest = frame.extremes
    is_field = str(header.get("BUNIT", "")).strip().lower() in _FIELD_UNITS
    if is_field or min(-darkest, brightest) > _MAGNETOGRAM_CONTRAST:
        raise InputError("not an H-alpha image: the disk looks like a magnetogram")


def clear_sky(frame: Frame) -> np.ndarray:
    """The part of the disk that is in the image, and not much dimmer than its clearest part."""
    clearest = np.quantile(frame.illumination[::4, ::4][frame.seen[::4, ::4]], 0.9)
    return frame.seen & (frame.illumination > _CLEAR_TRANSMISSION * clearest)
