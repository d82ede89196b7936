"""What waits for the researcher: the commands with nothing to do, and training for its batches."""

import harness  # isort: skip

import os
from pathlib import Path

from skysea.files import read_json


def pipeline(scratch):
    """In the current folder, whose pipeline must be up to date."""
    os.environ["PATH"] = f"{harness.SKYSEA.parent}{os.pathsep}{os.environ['PATH']}"
    profile = read_json(next(Path("data/plan/report").iterdir()))["profile"]
    data = f"the {profile} profile, with all five papers"
    with harness.Table("idle", data, "Command", "Seconds", "Peak (MB)") as table:
        for title, command in {
            "`skysea --help`": "skysea --help",
            "`dvc repro`, with nothing to do": "dvc repro",
        }.items():
            seconds, peak, _ = sorted(harness.process(command.split()) for _ in range(3))[1]
            table.add(title, f"{seconds:.2f}", round(peak))
    with harness.Table("loading", data, "Paper", "Trainings", "Waiting for batches, in all", "At most") as table:
        for file in sorted(Path("reports", profile).glob("*/results.json")):
            records = {
                r["training_key"]: r for seeds in read_json(file)["records"].values() for r in seeds if r["curve"]
            }
            waits, totals = zip(*((r["waiting_seconds"], r["training_seconds"]) for r in records.values()), strict=True)
            most = max(wait / total for wait, total in zip(waits, totals, strict=True))
            table.add(file.parent.name, len(records), f"{sum(waits) / sum(totals):.1%}", f"{most:.1%}")
