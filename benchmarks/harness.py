"""Side-by-side timing on one core, and the records that the docs are written from. Import this before NumPy."""

import json
import os
import platform
import statistics
import subprocess
import sys
import time
from pathlib import Path

ALL_CORES = dict(os.environ)
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "NUMBA_NUM_THREADS"):
    os.environ[name] = "1"

HERE = Path(__file__).parent
DATA = Path(os.environ["SKYSEA_DATA"])
SKYSEA = Path(sys.executable).with_name("skysea")
# A child starts with its parent's peak memory, so a small process stands between.
_WATCH = """if True:
    import resource, subprocess, sys, time
    started = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def seconds(job, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def process(command, cwd=None):
    """Its seconds, the peak megabytes of its largest process, and the last line that it printed."""
    done = subprocess.run([sys.executable, "-c", _WATCH, *map(str, command)], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    *printed, measured = ["", *done.stdout.splitlines()]
    wall, peak = map(float, measured.split())
    return wall, peak / (2**20 if sys.platform == "darwin" else 2**10), printed[-1]


class Table:
    """Prints each row as it comes, and saves them all in records/ at the end."""

    def __init__(self, name, data, *headings):
        self.name, self.data, self.headings, self.rows = name, data, headings, []

    def __enter__(self):
        from skysea.pipeline.provenance import environment

        self.origin = {key: environment()[key] for key in ("commit", "hardware")} | {"system": platform.system()}
        print(f"\n{' | '.join(self.headings)}", flush=True)
        return self

    def add(self, *cells):
        self.rows.append(dict(zip(self.headings, map(str, cells), strict=True)))
        print(*cells, sep=" | ", flush=True)

    def compare(self, job, peer_name, peer, ours, repeats=5):
        """The median time of each side, once both are warm."""
        peer(), ours()
        self.ratio(job, peer_name, seconds(peer, repeats), seconds(ours, repeats))

    def ratio(self, job, peer_name, theirs, mine):
        self.add(job, peer_name, f"{1000 * theirs:,.0f}", f"{1000 * mine:,.2f}", f"{theirs / mine:.1f}x")

    def __exit__(self, error, *_):
        if not error:
            record = self.origin | {"data": self.data, "rows": self.rows}
            (HERE / f"records/{self.name}.json").write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n")
