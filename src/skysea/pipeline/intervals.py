"""Bootstrap intervals over independent groups, and verdicts from paired differences."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

DRAWS = 2000
MIN_GROUPS = 8

Scores = Callable[[Mapping[str, np.ndarray]], dict[str, np.ndarray]]


@dataclass(frozen=True)
class Estimate:
    """One metric of one run."""

    by_seed: np.ndarray
    draws: np.ndarray
    """The mean over seeds in each resampling. Runs on the same groups get the same resamplings."""
    groups: int
    random: bool
    """Whether the run depends on a seed at all."""

    @property
    def value(self) -> float:
        return float(self.by_seed.mean())

    @property
    def seed_range(self) -> float:
        return float(np.ptp(self.by_seed))


@dataclass(frozen=True)
class Verdict:
    difference: float
    interval: tuple[float, float]
    verdict: str
    reason: str


def estimates(records: list[dict[str, Any]], scores: Scores) -> dict[str, Estimate]:
    """Every metric of one run, from its seeds' records."""
    groups = sorted(records[0]["counts"])
    resamplings = np.random.default_rng(0).multinomial(len(groups), [1 / len(groups)] * len(groups), DRAWS)
    weights = np.vstack([np.ones(len(groups), int), resamplings])
    by_seed = []
    for counts in (record["counts"] for record in records):
        by_seed.append(scores({name: weights @ [counts[g][name] for g in groups] for name in counts[groups[0]]}))
    random = records[0]["settings"]["train"] is not None
    stacked = {metric: np.stack([seed[metric] for seed in by_seed]) for metric in by_seed[0]}
    for metric in records[0].get("scores", {}):
        pairs = np.array([record["scores"][metric] for record in records], float)
        stacked[metric] = np.column_stack([pairs[:, 0], pairs[:, :1] + pairs[:, 1:] * _scatter(records[0]["run"])])
    if fault_of(records):  # The seeds that went well would flatter the method.
        stacked = {metric: np.full_like(values, np.nan) for metric, values in stacked.items()}
    return {metric: Estimate(v[:, 0], v[:, 1:].mean(axis=0), len(groups), random) for metric, v in stacked.items()}


def fault_of(records: list[dict[str, Any]]) -> str:
    """Why a run is no result, such as "collapsed: ...", if it is not."""
    return next((record["fault"] for record in records if "fault" in record), "")


def from_error(value: float, error: float, groups: int, name: str) -> Estimate:
    """A score of one seed that comes with its standard error."""
    return Estimate(np.array([value]), value + error * _scatter(name), groups, random=True)


def _scatter(name: str) -> np.ndarray:
    """Each name has draws of its own."""
    return np.random.default_rng(list(name.encode())).standard_normal(DRAWS)


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The middle 95% of the draws that have a value."""
    known = draws[np.isfinite(draws)]
    low, high = np.quantile(known, [0.025, 0.975]) if known.size else (np.nan, np.nan)
    return float(low), float(high)


def judge(better: Estimate, than: Estimate, lower_is_better: bool = False) -> Verdict:
    """Whether `better` really does better than `than`."""
    difference = better.value - than.value
    low, high = interval(better.draws - than.draws)
    seed_range = max(better.seed_range, than.seed_range)
    verdict = "inconclusive"
    if np.isnan(difference):
        reason = "the metric has no value"
    elif better.groups < MIN_GROUPS:
        reason = f"fewer than {MIN_GROUPS} groups"
    elif low <= 0 <= high:
        reason = "the interval includes zero"
    elif any(run.random and len(run.by_seed) < 2 for run in (better, than)):
        reason = "one seed cannot show how much seeds differ"
    elif abs(difference) <= seed_range:
        reason = f"seeds differ by {seed_range:.4f}"
    else:
        verdict = "supported" if (difference < 0) == lower_is_better else "contradicted"
        reason = f"seeds differ by only {seed_range:.4f}"
    return Verdict(difference, (low, high), verdict, reason)
