"""A paper's tables, computed from the records of its runs."""

import math
import re
import statistics
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from skysea.files import as_cell
from skysea.pipeline.intervals import Estimate, estimates, fault_of, from_error, interval, judge
from skysea.pipeline.report_settings import ReportSettings, TableSettings
from skysea.pipeline.targets import build


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    values: list[dict[str, Any]]
    """Rows of plain numbers, for CSV."""
    cells: list[dict[str, str]]
    """The same rows as people read them, by heading."""

    def markdown(self) -> str:
        headings = list(self.cells[0])
        rows = [headings, ["---"] * len(headings), *(row.values() for row in self.cells)]
        lines = ["| " + " | ".join(map(_markdown_text, row)) + " |" for row in rows]
        return "\n".join([f"### {self.title}", "", *lines, "", _markdown_text(self.caption), ""])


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
        return self._caption(self.source["measured_on"])

    def further_scores(self, record: dict[str, Any]) -> dict[str, float]:
        """A record's scores on the further test sets, as far as tables show them."""
        return {
            f"{table.test_set}_{metric}": float(build(self.settings.scores, counts)[metric])
            for table in self.settings.tables.values()
            if (counts := record.get("further_counts", {}).get(table.test_set))
            for metric in table.metrics
        }

    def _caption(self, measured_on: str) -> str:
        text = f"Measured on {measured_on}, in the {self.profile} profile."
        if self.caveat:
            text += " This is not a reproduction of the paper."
        if not self.document["scores_mean_something"]:
            text += " These scores mean nothing: the profile only shows that every stage runs."
        return text

    def tables(self) -> list[Table]:
        tables = [*map(self._scores_table, self.settings.tables), self._claims_table()]
        return [table for table in tables if table.values]

    def metrics(self) -> dict[str, dict[str, float]]:
        """Each run's mean scores, leaving out those that have no value."""
        return {
            run: {name: round(estimate.value, 5) for name, estimate in scores.items() if not math.isnan(estimate.value)}
            for run, scores in self.estimates.items()
        }

    def markdown(self) -> str:
        """Every table, then where the runs were made."""
        records = [record for seeds in self.records.values() for record in seeds]
        commits, hardware = (sorted({r["environment"][name] for r in records}) for name in ("commit", "hardware"))
        minutes = sum({r["training_key"]: r.get("training_seconds", 0) for r in records}.values()) / 60
        origin = f"Trained at commit {', '.join(commits)} on {', '.join(hardware)}, in {minutes:.0f} minutes in all.\n"
        return "\n".join([*(table.markdown() for table in self.tables()), origin])

    def headlines(self) -> str:
        lines, left = [], self.main_rows
        for metric in self.settings.headlines:
            lines.append(f"{self.settings.title}: {self.settings.metrics[metric]}")
            for run in (run for run in left if metric in self.estimates[run]):
                lines.append(
                    f"  {self._fault(run) or format(self.estimates[run][metric].value, '.3f')}  {self.labels[run]}"
                )
            left = [run for run in left if metric not in self.estimates[run]]
        return "\n".join([*lines, self.caption])

    def _fault(self, run: str) -> str:
        """In a word."""
        found = re.search("collapsed|diverged", fault_of(self.records.get(run, [])))
        return found[0] if found else ""

    def _columns(self, runs: list[str], table: TableSettings) -> dict[str, str]:
        """The headings of the table's metrics that any of the runs is scored in."""
        scored = dict.fromkeys(name for run in runs for name in self.estimates[run])
        columns = {metric: self.settings.metrics[metric] for metric in table.metrics if metric in scored}
        prefix = f"{table.by_class}:"
        return columns | {name: f"Class {name.removeprefix(prefix)}" for name in scored if name.startswith(prefix)}

    def _scores_table(self, name: str) -> Table:
        table = self.settings.tables[name]
        listed = [row for row in self.document["rows"] if name in row["tables"]]
        swept = {row["stage"] for row in listed if row["in_sweep"] and table.sweeps}
        runs = [row["run"] for row in listed if row["in_sweep"] == (row["stage"] in swept)]
        if table.test_set:
            return self._further_table(name, runs, table, table.test_set)
        if table.of_augmentations:
            rows = [self._row(name, [], table) for name in self.augmentations if name in self.estimates]
            method = "With 95% intervals from a jackknife over training groups."
        elif table.by_group:
            groups = sorted(self.records[runs[0]][0]["counts"]) if runs else []
            rows = [self._group_row(run, group, table) for group in groups for run in runs]
            method = "Means over seeds. One group gives no interval."
        else:
            rows = [self._run_row(run, runs, table) for run in runs]
            method = "Means over seeds, with 95% bootstrap intervals over test groups; ms is one frame on one core."
            faults = {self.labels[run]: fault for run in runs if (fault := fault_of(self.records[run]))}
            method += "".join(f" {label} {fault}." for label, fault in faults.items())
        values = [row | {"measured_on": self.caption} for row, _ in rows]
        return Table(
            name, table.title, f"{self.caption} {method} {table.note}".strip(), values, [row[1] for row in rows]
        )

    def _further_table(self, name: str, runs: list[str], table: TableSettings, test_set: str) -> Table:
        """Our runs, then any peers whose stored output came with the source."""
        if not (about := self.source.get("test_sets", {}).get(test_set)):
            return Table(name, table.title, "", [], [])
        counts = {run: [record["further_counts"][test_set] for record in self.records[run]] for run in runs}
        caption, values, cells = self._caption(about["measured_on"]), [], []
        for run, seeds in (counts | {peer: [stored] for peer, stored in about.get("peers", {}).items()}).items():
            label, scores = self.labels.get(run, run), [build(self.settings.scores, seed) for seed in seeds]
            row: dict[str, Any] = {"run": run, "method": as_cell(label)}
            shown = {"Method": label}
            for metric in table.metrics:
                each = [float(seed[metric]) for seed in scores]
                row[metric] = _number(statistics.fmean(each))
                shown[self.settings.metrics[metric]] = ", ".join("n/a" if math.isnan(x) else f"{x:.3g}" for x in each)
            values.append(row | {"seeds": len(seeds), "measured_on": caption})
            cells.append(shown)
        method = "Each seed's value, pooled over the set, which is too small for an interval."
        return Table(name, table.title, f"{caption} {method} {table.note}".strip(), values, cells)

    def _row(self, run: str, runs: list[str], table: TableSettings) -> tuple[dict[str, Any], dict[str, str]]:
        published = {} if self.is_simulated else self.settings.published
        row: dict[str, Any] = {"run": run, "method": as_cell(self.labels[run])}
        shown = {"Method": self.labels[run]}
        for metric, heading in self._columns(runs or [run], table).items():
            estimate = self.estimates[run].get(metric) or from_error(math.nan, 0, 0, run)
            low, high = interval(estimate.draws)
            row |= {metric: _number(estimate.value), f"{metric}_low": _number(low), f"{metric}_high": _number(high)}
            form = ".4f" if 0.95 < low <= 1 else ".3f"
            if ":" in metric:  # Intervals for every class would not fit a page.
                low = high = math.nan
            shown[heading] = self._fault(run) or _with_interval(estimate.value, low, high, form)
            if any(metric in published.get(other, {}) for other in runs):
                row[f"{metric}_published"] = value = published.get(run, {}).get(metric)
                shown[f"Published {heading}"] = "" if value is None else str(value)
        if any(map(self._fault, runs)):
            row["fault"] = fault_of(self.records[run])
        return row, shown

    def _run_row(self, run: str, runs: list[str], table: TableSettings) -> tuple[dict[str, Any], dict[str, str]]:
        (row, shown), records = self._row(run, runs, table), self.records[run]

        def median(key: str) -> float:
            return statistics.median(record.get(key, 0) for record in records)

        facts = [
            ("parameters", "Parameters", records[0]["parameters"]),
            ("latency_ms", "ms", round(median("latency_ms"), 1)),
        ]
        if table.costs:
            facts.append(("frames_per_second", "Frames a second", round(1000 / median("latency_ms"), 1)))
            facts.append(("peak_memory_mb", "Peak memory (MB)", round(median("peak_memory_mb"))))
            facts.append(("training_seconds", "Training (s)", round(median("training_seconds"))))
        facts += [("groups", "Groups", len(records[0]["counts"])), ("seeds", "Seeds", len(records))]
        return row | {key: value for key, _, value in facts}, shown | {title: f"{value:,}" for _, title, value in facts}

    def _group_row(self, run: str, group: str, table: TableSettings) -> tuple[dict[str, Any], dict[str, str]]:
        by_seed = [build(self.settings.scores, record["counts"][group]) for record in self.records[run]]
        row: dict[str, Any] = {"group": as_cell(group), "run": run, "method": as_cell(self.labels[run])}
        shown = {"Group": group, "Method": self.labels[run]}
        for metric in table.metrics:
            row[metric] = value = _number(statistics.fmean(scores[metric] for scores in by_seed))
            shown[self.settings.metrics[metric]] = "n/a" if value is None else f"{value:.3f}"
        return row | {"seeds": len(by_seed)}, shown | {"Seeds": str(len(by_seed))}

    def _claims_table(self) -> Table:
        values, cells = [], []
        for claim in self.settings.claims:
            if not all(claim.metric in self.estimates.get(run, {}) for run in (claim.better, claim.than)):
                continue
            better, than = (self.estimates[run][claim.metric] for run in (claim.better, claim.than))
            result = judge(better, than, claim.metric in self.settings.lower_is_better)
            if fault := self._fault(claim.better) or self._fault(claim.than):
                result = replace(result, reason=f"a generator {fault}")
            if not self.document["scores_mean_something"]:
                result = replace(result, verdict="inconclusive", reason="these scores mean nothing")
            whose, (low, high) = "ours" if claim.ours else "the paper's", result.interval
            values.append(
                {"claim": claim.text, "whose": whose, "better": claim.better, "than": claim.than}
                | {"metric": claim.metric, "difference": _number(result.difference)}
                | {"difference_low": _number(low), "difference_high": _number(high)}
                | {"verdict": result.verdict, "reason": result.reason, "measured_on": self.caption}
            )
            cells.append(
                {"Claim": claim.text, "Whose": whose, "Metric": self.settings.metrics[claim.metric]}
                | {"Difference": _with_interval(result.difference, low, high, "+.4f")}
                | {"Verdict": result.verdict + (f" ({self.caveat})" if self.caveat else ""), "Why": result.reason}
            )
        method = "Differences are paired by test group, with 95% bootstrap intervals."
        return Table("claims", "Claims", f"{self.caption} {method}", values, cells)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 5)


def _with_interval(value: float, low: float, high: float, form: str) -> str:
    if math.isnan(value):
        return "n/a"
    return f"{value:{form}}" + ("" if math.isnan(low) else f" ({low:{form}} to {high:{form}})")


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\|<>*\[\]`])", r"\\\1", " ".join(text.split()))
