"""Each peer is a script: `python PEER.py OUT FILE...`. With WARM set, it prints the seconds of a second pass."""

import os
import sys
import time
from pathlib import Path


def main(job, warm_with=1):
    out, *files = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    if "WARM" in os.environ:
        job(files[:warm_with], out)
    started = time.perf_counter()
    job(files, out)
    print(time.perf_counter() - started)
