"""SWIMCAT, in two folds by date."""

import shutil
from pathlib import Path

from skysea.files import read_csv
from skysea.vision.downloads import public_file
from skysea.vision.samples import Sample, write_index


def fetch_dataset(out: Path, /, url: str, place: str, manifest: str) -> list[Sample]:
    """Each fold trains on its own days, but for the captures that validate it, and tests on the other's."""
    rows = read_csv(Path(manifest))
    for row in rows:
        label, name = row["file"].split("/")
        (out / label).mkdir(parents=True, exist_ok=True)
        fetched = public_file(f"{place}/{row['file']}", f"{url}/{label}/images/{name}", row["sha256"])
        shutil.copyfile(fetched, out / row["file"])

    def samples(fold: str) -> list[Sample]:
        return [
            Sample(
                f"{row['capture']}/{row['file']}",
                row["capture"][:8],
                row["split"] if row["fold"] == fold else "test",
                row["file"],
                row["file"].partition("/")[0],
            )
            for row in rows
        ]

    write_index(out / "fold2", samples("2"))
    return samples("1")
