"""Side-by-side timing on one core. Import this before NumPy or torch."""

import os
import statistics
import time

ALL_CORES = dict(os.environ)
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "NUMBA_NUM_THREADS"):
    os.environ[name] = "1"


def seconds(job, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def heading():
    print("| Job | Peer | Peer (ms) | skysea (ms) | Ratio |\n| --- | --- | --- | --- | --- |")


def compare(job, peer_name, peer, ours, repeats=5, warm=True):
    """Print a table row with the median time of each side."""
    if warm:
        peer(), ours()
    row(job, peer_name, seconds(peer, repeats), seconds(ours, repeats))


def row(job, peer_name, theirs, mine):
    print(f"| {job} | {peer_name} | {1000 * theirs:,.0f} | {1000 * mine:,.1f} | {theirs / mine:.1f}x |", flush=True)
