"""Ship trained runs: `python scripts/ship.py models/laptop/filaments_compact ...`.

Copies each run's best seed into its subject's package, under the run's name.
"""

import shutil
import sys
from pathlib import Path

from skysea.vision.model_folder import model_folder, read_description

PACKAGE = Path(__file__).parent.parent / "src" / "skysea"

for run in map(Path, sys.argv[1:]):
    best = model_folder(run)
    subject = read_description(best).subject
    target = PACKAGE / subject / "shipped" / run.name.removeprefix(f"{subject}_")
    shutil.copytree(best, target, ignore=shutil.ignore_patterns("training.json"), dirs_exist_ok=True)
