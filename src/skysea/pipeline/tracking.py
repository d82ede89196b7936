"""MLflow, filled from the runs' records, so that cached and cloned results show up too."""

import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from skysea.errors import InputError
from skysea.files import digest
from skysea.pipeline.report import gallery_file, write_report
from skysea.pipeline.results import Results
from skysea.pipeline.stage import state_folder, workspace
from skysea.pipeline.tables import markdown

Record = dict[str, Any]
_LONGEST_TAG = 8000


class Tracker:
    """A paper's experiment. Logging the same thing again changes nothing."""

    def __init__(self, paper: str) -> None:
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # The default waits minutes.
        from mlflow import MlflowClient

        chosen = os.environ.get("MLFLOW_TRACKING_URI")
        # Two first opens at once corrupt the SQLite file.
        with FileLock(state_folder("locks") / "mlflow"):
            self.client = MlflowClient(chosen or f"sqlite:///{(workspace() / 'mlflow.db').as_posix()}")
            experiment = self.client.get_experiment_by_name(paper)
            if experiment is None:
                artifacts = None if chosen else (workspace() / "mlruns" / paper).as_uri()
                kind = {"mlflow.experimentKind": "custom_model_development"}  # Not one of language models.
                experiment = self.client.get_experiment(self.client.create_experiment(paper, artifacts, kind))
            elif experiment.lifecycle_stage == "deleted":
                self.client.restore_experiment(experiment.experiment_id)
        self.experiment: str = experiment.experiment_id

    def log_training(self, record: Record) -> str:
        """Bring the run of a training that has no test scores yet up to date, and return its ID."""
        from mlflow.entities import Metric, Param

        unscored = self._runs(f"tags.training_key = '{record['training_key']}' and tags.key = 'none'", deleted=False)
        run = unscored[0] if unscored else self._create(record)
        logged = {metric.step for metric in self.client.get_metric_history(run, "loss")}
        metrics = [
            Metric(name, value, int(time.time() * 1000), point["step"])
            for point in record["curve"]
            for name, value in point.items()
            if name != "step" and point["step"] not in logged
        ]
        self.client.log_batch(run, metrics, [Param(*item) for item in _flattened(record["settings"])])
        return run

    def log_results(self, results: Results, folder: Path | None = None) -> None:
        """A run for each record, and one for the tables. `folder` has the galleries, if there are any."""
        for name, records in results.records.items():
            for record in records:
                if not self._runs(f"tags.key = '{record['key']}'"):
                    scores = {
                        f"test_{m}": e.by_seed[record["seed"]]
                        for m, e in results.estimates[name].items()
                        if ":" not in m
                    }
                    scores |= results.further_scores(record)
                    self._log_scored(record, scores, folder and gallery_file(folder, name, record["seed"]))

        keys = [record["key"] for records in results.records.values() for record in records]
        key = digest([keys, results.document["report"], results.document["rows"], results.augmentations])
        if not self._runs(f"tags.key = '{key}'"):
            tags = {"profile": results.profile, "source": results.source["kind"], "kind": "tables"}
            tags["mlflow.note.content"] = markdown(results)[:_LONGEST_TAG]
            run = self.client.create_run(self.experiment, tags=tags, run_name=f"tables ({results.profile})").info.run_id
            with tempfile.TemporaryDirectory() as scratch:
                write_report(results, Path(scratch))
                Path(scratch, "section.html").unlink()
                self.client.log_artifacts(run, scratch)
            self._close(run, key)

    def _log_scored(self, record: Record, scores: dict[str, float], gallery: Path | None) -> None:
        from mlflow.entities import Metric

        run = self.log_training(record)
        scores |= {name: record[name] for name in ("parameters", "latency_ms", "training_seconds") if name in record}
        now = int(time.time() * 1000)
        self.client.log_batch(run, [Metric(k, float(v), now, 0) for k, v in scores.items() if not math.isnan(v)])
        if gallery and gallery.exists():
            self.client.log_artifact(run, str(gallery))
        if "fault" in record:
            self.client.set_tag(run, "fault", record["fault"])
        self._close(run, record["key"])

    def _create(self, record: Record) -> str:
        train = record["settings"]["train"]
        details = [
            record["profile"],
            *([record["swept"]] if "swept" in record else []),
            *([f"rate {train['learning_rate']:g}", f"seed {record['seed']}"] if train else []),
        ]
        tags = {name: str(record[name]) for name in ("run", "profile", "seed", "training_key")} | record["environment"]
        tags |= {"source": record["source"]["kind"], "measured_on": record["source"]["measured_on"]}
        tags |= {"kind": "model", "key": "none"}
        name = f"{record['run'].removeprefix(record['paper'] + '_')} ({', '.join(details)})"
        return self.client.create_run(self.experiment, tags=tags, run_name=name).info.run_id

    def _close(self, run: str, key: str) -> None:
        self.client.set_terminated(run)
        self.client.set_tag(run, "key", key)  # Last: it marks the run as complete.

    def _runs(self, query: str, deleted: bool = True) -> list[str]:
        """By default this includes runs that the user deleted, so that they stay deleted."""
        from mlflow.entities import ViewType

        view = ViewType.ALL if deleted else ViewType.ACTIVE_ONLY
        return [run.info.run_id for run in self.client.search_runs([self.experiment], query, view)]


class LiveCurves:
    """Shows a running training in MLflow. A tracking fault must not cost the training."""

    def __init__(self) -> None:
        self.tracker: Tracker | None = None
        self.working = True

    def __call__(self, record: Record) -> None:
        if self.working:
            self.working = False
            with tracking_faults(fatal=False):
                self.tracker = self.tracker or Tracker(record["paper"])
                self.tracker.log_training(record)
                self.working = True


@contextmanager
def tracking_faults(fatal: bool) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each MLflow backend has its own kinds of error.
        message = f"cannot write to MLflow; check MLFLOW_TRACKING_URI, then run `dvc repro track` ({error})"
        if fatal:
            raise InputError(message) from error
        print(f"warning: {message}", file=sys.stderr)


def _flattened(value: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flattened(item, f"{prefix}.{key.strip('_')}" if prefix else key)
    elif value is not None:
        yield prefix, str(value)
