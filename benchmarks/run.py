"""`python benchmarks/run.py [PART...]`, on an idle machine. docs/speed.md says what it needs."""

import harness  # noqa: F401  isort: skip

import sys
import tempfile
import warnings
from pathlib import Path

from kernels import kernels
from pipeline_times import pipeline
from whole_jobs import against_peers, scaling

PARTS = {"peers": against_peers, "scaling": scaling, "kernels": kernels, "pipeline": pipeline}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")
for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        PARTS[name](Path(folder))
