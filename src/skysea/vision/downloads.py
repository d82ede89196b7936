"""Public files, from the folder that SKYSEA_DATA names or from their pinned address."""

import os
from pathlib import Path

import pooch

from skysea.errors import InputError
from skysea.files import file_sha256


def public_file(name: str, url: str, sha256: str) -> Path:
    """`name` is the file's place under SKYSEA_DATA, which is only ever read."""
    folder = os.environ.get("SKYSEA_DATA")
    if folder and not Path(folder).is_dir():
        raise InputError(f"SKYSEA_DATA names {folder}, which is not a folder")
    if folder and (local := Path(folder, name)).exists():
        if file_sha256(local) != sha256:
            raise InputError(f"{local} is not the published file (its SHA-256 differs); fetch it again from {url}")
        return local
    cache = pooch.create(pooch.os_cache("skysea"), "", registry={name: sha256}, urls={name: url}, retry_if_failed=2)
    try:
        return Path(cache.fetch(name))
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot download {url}: save it as {name} in a folder, and name that folder in SKYSEA_DATA ({error})"
        ) from error
