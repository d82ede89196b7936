"""A paper's scores, computed from the records of its runs."""

import math
import re
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from skysea.errors import InputError
from skysea.files import read_json
from skysea.pipeline.intervals import Estimate, estimates, fault_of, from_error
from skysea.pipeline.report_settings import ReportSettings
from skysea.pipeline.targets import TARGET, build


class Results:
    """A report's plan with the records of its runs: all that its tables need."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document
        self.paper: str = document["paper"]
        self.profile: str = document["profile"]
        self.settings = ReportSettings.model_validate(document["report"])
        self.records: dict[str, list[dict[str, Any]]] = document["records"]
        self.augmentations: dict[str, dict[str, Any]] = document["augmentations"]
        self.stages = {row["stage"] for row in document["rows"]}
        self.main_rows = [row["run"] for row in document["rows"] if not row["in_sweep"]]
        self.labels: dict[str, str] = {name: entry["label"] for name, entry in self.augmentations.items()}
        for row in document["rows"]:
            swept = self.records[row["run"]][0].get("swept")
            self.labels[row["run"]] = row["label"] + (f" ({swept})" if swept else "")
        self.source: dict[str, Any] = next(iter(self.records.values()))[0]["source"]
        self.is_simulated = self.source["kind"] == "simulated"
        self.caveat = (
            "in simulation" if self.is_simulated else "on injected data" if self.source.get("is_injected") else ""
        )

    @cached_property
    def estimates(self) -> dict[str, dict[str, Estimate]]:
        scores = partial(build, self.settings.scores)
        return {run: estimates(records, scores) for run, records in self.records.items()} | {
            name: {metric: from_error(value, error, made["groups"], name) for metric, (value, error) in scored.items()}
            for name, made in self.augmentations.items()
            if (scored := made["scores"])
        }

    @property
    def caption(self) -> str:
        return self.caption_for(self.source["measured_on"])

    def further_scores(self, record: dict[str, Any]) -> dict[str, float]:
        """A record's scores on the further test sets, as far as tables show them."""
        return {
            f"{table.test_set}_{metric}": float(build(self.settings.scores, counts)[metric])
            for table in self.settings.tables.values()
            if (counts := record.get("further_counts", {}).get(table.test_set))
            for metric in table.metrics
        }

    def caption_for(self, measured_on: str) -> str:
        text = f"Measured on {measured_on}, in the {self.profile} profile."
        if self.caveat:
            text += " This is not a reproduction of the paper."
        if not self.document["scores_mean_something"]:
            text += " These scores mean nothing: the profile only shows that every stage runs."
        return text

    def metrics(self) -> dict[str, dict[str, float]]:
        """Each run's mean scores, leaving out those that have no value."""
        return {
            run: {name: round(estimate.value, 5) for name, estimate in scores.items() if not math.isnan(estimate.value)}
            for run, scores in self.estimates.items()
        }

    def headlines(self) -> str:
        lines, left = [], self.main_rows
        for metric in self.settings.headlines:
            lines.append(f"{self.settings.title}: {self.settings.metrics[metric]}")
            for run in (run for run in left if metric in self.estimates[run]):
                lines.append(
                    f"  {self.fault(run) or format(self.estimates[run][metric].value, '.3f')}  {self.labels[run]}"
                )
            left = [run for run in left if metric not in self.estimates[run]]
        return "\n".join([*lines, self.caption])

    def fault(self, run: str) -> str:
        """In a word."""
        found = re.search("collapsed|diverged", fault_of(self.records.get(run, [])))
        return found[0] if found else ""


def read_results(path: Path) -> Results:
    """A file may come from anyone, so it is not trusted with the name of a function or a folder."""
    try:
        results = Results(read_json(path))
        names = [results.paper, *results.settings.tables, *results.records, *results.augmentations]
    except (KeyError, TypeError, StopIteration, ValidationError) as error:
        raise InputError(f"{path} does not hold the results of a report: {error!r}") from error
    if odd := [name for name in names if not re.fullmatch(r"\w[\w+@.-]*", str(name))]:
        raise InputError(f"{path}: {odd[0]!r} cannot name a paper, a run or a table")
    if not re.fullmatch(r"skysea(\.[a-z]\w*)+_scores", scores := results.settings.scores.get(TARGET, "")):
        raise InputError(f"{path} is scored by {scores!r}, which is not skysea's; rebuild it in its own workspace")
    return results
