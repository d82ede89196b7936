"""A paper's tables."""

import math
import re
import statistics
from dataclasses import dataclass, replace
from typing import Any

from skysea.files import as_cell
from skysea.pipeline.intervals import fault_of, from_error, interval, judge
from skysea.pipeline.report_settings import TableSettings
from skysea.pipeline.results import Results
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


def tables_of(results: Results) -> list[Table]:
    maker = _Maker(results)
    return [
        table for table in [*map(maker.scores_table, results.settings.tables), maker.claims_table()] if table.values
    ]


def markdown(results: Results) -> str:
    """Every table, then where the runs were made."""
    records = [record for seeds in results.records.values() for record in seeds]
    commits, hardware = (sorted({r["environment"][name] for r in records}) for name in ("commit", "hardware"))
    minutes = sum({r["training_key"]: r.get("training_seconds", 0) for r in records}.values()) / 60
    origin = f"Trained at commit {', '.join(commits)} on {', '.join(hardware)}, in {minutes:.0f} minutes in all.\n"
    return "\n".join([*(table.markdown() for table in tables_of(results)), origin])


@dataclass(frozen=True)
class _Maker:
    results: Results

    def _columns(self, runs: list[str], table: TableSettings) -> dict[str, str]:
        """The headings of the table's metrics that any of the runs is scored in."""
        scored = dict.fromkeys(name for run in runs for name in self.results.estimates[run])
        columns = {metric: self.results.settings.metrics[metric] for metric in table.metrics if metric in scored}
        prefix = f"{table.by_class}:"
        return columns | {name: f"Class {name.removeprefix(prefix)}" for name in scored if name.startswith(prefix)}

    def scores_table(self, name: str) -> Table:
        table = self.results.settings.tables[name]
        listed = [row for row in self.results.document["rows"] if name in row["tables"]]
        swept = {row["stage"] for row in listed if row["in_sweep"] and table.sweeps}
        runs = [row["run"] for row in listed if row["in_sweep"] == (row["stage"] in swept)]
        if table.test_set:
            return self._further_table(name, runs, table, table.test_set)
        if table.of_augmentations:
            rows = [self._row(name, [], table) for name in self.results.augmentations if name in self.results.estimates]
            method = "With 95% intervals from a jackknife over training groups."
        elif table.by_group:
            groups = sorted(self.results.records[runs[0]][0]["counts"]) if runs else []
            rows = [self._group_row(run, group, table) for group in groups for run in runs]
            method = "Means over seeds. One group gives no interval."
        else:
            rows = [self._run_row(run, runs, table) for run in runs]
            method = "Means over seeds, with 95% bootstrap intervals over test groups; ms is one frame on one core."
            faults = {self.results.labels[run]: fault for run in runs if (fault := fault_of(self.results.records[run]))}
            method += "".join(f" {label} {fault}." for label, fault in faults.items())
        values = [row | {"measured_on": self.results.caption} for row, _ in rows]
        return Table(
            name, table.title, f"{self.results.caption} {method} {table.note}".strip(), values, [row[1] for row in rows]
        )

    def _further_table(self, name: str, runs: list[str], table: TableSettings, test_set: str) -> Table:
        """Our runs, then any peers whose stored output came with the source."""
        if not (about := self.results.source.get("test_sets", {}).get(test_set)):
            return Table(name, table.title, "", [], [])
        counts = {run: [record["further_counts"][test_set] for record in self.results.records[run]] for run in runs}
        caption, values, cells = self.results.caption_for(about["measured_on"]), [], []
        for run, seeds in (counts | {peer: [stored] for peer, stored in about.get("peers", {}).items()}).items():
            label, scores = (
                self.results.labels.get(run, run),
                [build(self.results.settings.scores, seed) for seed in seeds],
            )
            row: dict[str, Any] = {"run": run, "method": as_cell(label)}
            shown = {"Method": label}
            for metric in table.metrics:
                each = [float(seed[metric]) for seed in scores]
                row[metric] = _number(statistics.fmean(each))
                shown[self.results.settings.metrics[metric]] = ", ".join(
                    "n/a" if math.isnan(x) else f"{x:.3g}" for x in each
                )
            values.append(row | {"seeds": len(seeds), "measured_on": caption})
            cells.append(shown)
        method = "Each seed's value, pooled over the set, which is too small for an interval."
        return Table(name, table.title, f"{caption} {method} {table.note}".strip(), values, cells)

    def _row(self, run: str, runs: list[str], table: TableSettings) -> tuple[dict[str, Any], dict[str, str]]:
        published = {} if self.results.is_simulated else self.results.settings.published
        row: dict[str, Any] = {"run": run, "method": as_cell(self.results.labels[run])}
        shown = {"Method": self.results.labels[run]}
        for metric, heading in self._columns(runs or [run], table).items():
            estimate = self.results.estimates[run].get(metric) or from_error(math.nan, 0, 0, run)
            low, high = interval(estimate.draws)
            row |= {metric: _number(estimate.value), f"{metric}_low": _number(low), f"{metric}_high": _number(high)}
            form = ".4f" if 0.95 < low <= 1 else ".3f"
            if ":" in metric:  # Intervals for every class would not fit a page.
                low = high = math.nan
            shown[heading] = self.results.fault(run) or _with_interval(estimate.value, low, high, form)
            if any(metric in published.get(other, {}) for other in runs):
                row[f"{metric}_published"] = value = published.get(run, {}).get(metric)
                shown[f"Published {heading}"] = "" if value is None else str(value)
        if any(map(self.results.fault, runs)):
            row["fault"] = fault_of(self.results.records[run])
        return row, shown

    def _run_row(self, run: str, runs: list[str], table: TableSettings) -> tuple[dict[str, Any], dict[str, str]]:
        (row, shown), records = self._row(run, runs, table), self.results.records[run]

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
        by_seed = [build(self.results.settings.scores, record["counts"][group]) for record in self.results.records[run]]
        row: dict[str, Any] = {"group": as_cell(group), "run": run, "method": as_cell(self.results.labels[run])}
        shown = {"Group": group, "Method": self.results.labels[run]}
        for metric in table.metrics:
            row[metric] = value = _number(statistics.fmean(scores[metric] for scores in by_seed))
            shown[self.results.settings.metrics[metric]] = "n/a" if value is None else f"{value:.3f}"
        return row | {"seeds": len(by_seed)}, shown | {"Seeds": str(len(by_seed))}

    def claims_table(self) -> Table:
        values, cells = [], []
        for claim in self.results.settings.claims:
            if not all(claim.metric in self.results.estimates.get(run, {}) for run in (claim.better, claim.than)):
                continue
            better, than = (self.results.estimates[run][claim.metric] for run in (claim.better, claim.than))
            result = judge(better, than, claim.metric in self.results.settings.lower_is_better)
            if fault := self.results.fault(claim.better) or self.results.fault(claim.than):
                result = replace(result, reason=f"a generator {fault}")
            if not self.results.document["scores_mean_something"]:
                result = replace(result, verdict="inconclusive", reason="these scores mean nothing")
            whose, (low, high) = "ours" if claim.ours else "the paper's", result.interval
            values.append(
                {"claim": claim.text, "whose": whose, "better": claim.better, "than": claim.than}
                | {"metric": claim.metric, "difference": _number(result.difference)}
                | {"difference_low": _number(low), "difference_high": _number(high)}
                | {"verdict": result.verdict, "reason": result.reason, "measured_on": self.results.caption}
            )
            cells.append(
                {"Claim": claim.text, "Whose": whose, "Metric": self.results.settings.metrics[claim.metric]}
                | {"Difference": _with_interval(result.difference, low, high, "+.4f")}
                | {
                    "Verdict": result.verdict + (f" ({self.results.caveat})" if self.results.caveat else ""),
                    "Why": result.reason,
                }
            )
        method = "Differences are paired by test group, with 95% bootstrap intervals."
        return Table("claims", "Claims", f"{self.results.caption} {method}", values, cells)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 5)


def _with_interval(value: float, low: float, high: float, form: str) -> str:
    if math.isnan(value):
        return "n/a"
    return f"{value:{form}}" + ("" if math.isnan(low) else f" ({low:{form}} to {high:{form}})")


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\|<>*\[\]`])", r"\\\1", " ".join(text.split()))
