import numpy as np
import pytest
from scipy.stats import bootstrap

from skysea.pipeline.intervals import estimates, interval, judge

HITS = np.random.default_rng(0).integers(200, 800, 30)


def estimate(*seeds, random=True):
    records = [
        {
            "settings": {"train": {} if random else None},
            "counts": {f"g{group:02}": {"hits": count} | {"all": 1000} for group, count in enumerate(hits)},
        }
        for hits in seeds
    ]
    return estimates(records, lambda counts: {"rate": counts["hits"] / counts["all"]})["rate"]


def test_the_interval_is_scipys():
    expected = bootstrap((HITS / 1000,), np.mean, method="percentile", random_state=0).confidence_interval
    assert estimate(HITS).value == pytest.approx(HITS.mean() / 1000)
    assert interval(estimate(HITS).draws) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("better", "verdict", "reason"),
    [
        ((HITS + 20, HITS + 22), "supported", "only"),  # Pairing sees it, though the rows' intervals overlap.
        ((HITS - 20, HITS - 22), "contradicted", "only"),
        ((HITS[::-1] + 5, HITS[::-1] + 6), "inconclusive", "includes zero"),
        ((HITS + 5, HITS + 35), "inconclusive", "seeds differ by 0.03"),
        ((HITS + 20,), "inconclusive", "one seed"),
    ],
)
def test_verdicts(better, verdict, reason):
    result = judge(estimate(*better), estimate(HITS, random=False))
    assert result.verdict == verdict
    assert reason in result.reason


def test_too_few_groups_decide_nothing():
    result = judge(estimate(HITS[:5] + 100, random=False), estimate(HITS[:5], random=False))
    assert (result.verdict, result.reason) == ("inconclusive", "fewer than 8 groups")
