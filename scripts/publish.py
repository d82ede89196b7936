"""Publish a report: `python scripts/publish.py reports/laptop/filaments`.

Copies its run records to results/, and rewrites the docs' tables, curves and galleries.
"""

import json
import runpy
import shutil
import sys
from pathlib import Path

from skysea.files import read_json, write_text
from skysea.pipeline.report import gallery_file, plot_curves
from skysea.pipeline.results import Results

ROOT = Path(__file__).parent.parent

results = Results(read_json(Path(sys.argv[1], "results.json")))
write_text(ROOT / "results" / results.profile / f"{results.paper}.json", json.dumps(results.document) + "\n")
plot_curves(results, ROOT / "docs" / "images" / f"{results.paper}-curves.png")
for name in results.augmentations:
    if (picture := ROOT / "docs" / "images" / f"{name}.jpg").exists():
        shutil.copyfile(gallery_file(Path(sys.argv[1]), name, 0), picture)
runpy.run_path(str(ROOT / "scripts/pages.py"), run_name="__main__")
