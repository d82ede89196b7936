"""`python benchmarks/fresh_start.py {clone,zip} NEW_FOLDER`: the README's commands on the last commit, timed."""

import harness  # isort: skip

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

kind, folder = sys.argv[1], Path(sys.argv[2]).absolute()
if kind == "zip":
    subprocess.run(["git", "archive", "-o", folder.with_suffix(".zip"), "HEAD"], cwd=harness.HERE.parent, check=True)
    shutil.unpack_archive(folder.with_suffix(".zip"), folder)
else:
    subprocess.run(["git", "clone", harness.HERE.parent, folder], check=True)

settings, minutes = harness.ALL_CORES | {"PIP_NO_CACHE_DIR": "1"}, {}
with harness.Table(f"fresh_{kind}", "simulated data, and real data in the tests", "Command", "Minutes") as table:
    for command in ("make install", "make repro", "make test"):
        job = partial(subprocess.run, command.split(), cwd=folder, env=settings, check=True)
        minutes[command] = harness.seconds(job, 1) / 60
        table.add(f"`{command}`", f"{minutes[command]:.1f}")
    table.add("All three", f"{sum(minutes.values()):.1f}")
