"""The `track` stage: MLflow, the page and the headline scores."""

import os
from pathlib import Path

from skysea.files import digest, read_json, stamp, write_text
from skysea.pipeline.stage import state_folder, workspace


def track(plans: Path, reports: Path, published: Path) -> str:
    """It always runs, so it remembers what it said, and loads nothing while its files and the store are unchanged."""
    current = [read_json(file) for file in sorted(plans.glob("*.json"))]
    files = sorted([*reports.glob("*/*/results.json"), *published.glob("*/*.json")])

    def said() -> Path:
        watched = [*files, *reports.glob("*/index.html"), *workspace().glob("mlflow.db*")]
        return state_folder("tracked") / digest([current, {str(file): stamp(file) for file in watched}])

    if "MLFLOW_TRACKING_URI" in os.environ:
        return _summary(current, files, reports)
    if not said().exists():
        text = _summary(current, files, reports)
        for older in state_folder("tracked").iterdir():
            older.unlink()
        write_text(said(), text)
    return said().read_text(encoding="utf-8")


def _summary(plans: list[dict], files: list[Path], reports: Path) -> str:
    from skysea.pipeline.report import write_index
    from skysea.pipeline.results import Results
    from skysea.pipeline.tracking import Tracker, tracking_faults

    documents = {file: read_json(file) for file in files}  # A user's own results/ may hold anything.
    loaded = {file: Results(one) for file, one in documents.items() if isinstance(one, dict) and "report" in one}
    with tracking_faults(fatal=True):
        for file, results in loaded.items():
            Tracker(results.paper).log_results(results, file.parent)
    if not plans:
        return ""
    folder, papers = reports / plans[0]["profile"], [plan["paper"] for plan in plans]
    lines = [loaded[file].headlines() for paper in papers if (file := folder / paper / "results.json") in loaded]
    # A report that DVC restored from its cache has not refreshed the page.
    return "\n".join([*lines, f"Report: {write_index(folder, papers)}"])
