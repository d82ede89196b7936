"""Matching predicted boxes to true ones, and scores from the counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skysea.vision.boxes import CLASS, SCORE, SQUARE, iou_matrix

_FEW_OBJECTS = 50
_SCORE_EDGES = 1 / (1 + np.exp(-np.sinh(np.linspace(-2.4, 2.9, 199))))


def match(predicted: np.ndarray, truth: np.ndarray, min_iou: float, unit: np.ndarray = SQUARE) -> np.ndarray:
    """Each prediction's true box, or -1. As in COCO, the best scores choose first, within their class."""
    ious = iou_matrix(predicted, truth, unit) * (predicted[:, CLASS, None] == truth[:, CLASS])
    matches = np.full(len(predicted), -1)
    for index in np.argsort(-predicted[:, SCORE], kind="stable"):
        if len(truth) and ious[index].max() >= min_iou:
            matches[index] = ious[index].argmax()
            ious[:, matches[index]] = 0
    return matches


def best_threshold(scores: np.ndarray, hits: np.ndarray, true_count: int) -> tuple[float, float]:
    """The score from which predictions give the best F1, and that F1."""
    if not hits.any():
        return 0.5, 0.0
    order = np.argsort(-scores)
    f1 = 2 * np.cumsum(hits[order]) / (np.arange(1, len(order) + 1) + true_count)
    last_kept, first_dropped = np.append(scores[order], 0)[f1.argmax() :][:2]
    # The weakest of a few objects says little of those to come, so they get the benefit of the gap below it.
    return float(last_kept if true_count >= _FEW_OBJECTS else (last_kept + first_dropped) / 2), float(f1.max())


def ranked_counts(scores: np.ndarray, hits: np.ndarray) -> dict[str, np.ndarray]:
    """Hits and false alarms in narrow bands of score, best first. Unlike a ranking, these add up over groups."""
    bands = len(_SCORE_EDGES) - np.searchsorted(_SCORE_EDGES, scores)
    kinds = {"ranked_hits": hits, "ranked_false": ~hits}
    return {name: np.bincount(bands[member], minlength=len(_SCORE_EDGES) + 1) for name, member in kinds.items()}


def average_precision(ranked_hits: Any, ranked_false: Any, true_count: Any) -> np.ndarray:
    """COCO's: the mean over 101 recalls of the best precision at that recall or beyond."""
    hits, false = np.cumsum(ranked_hits, axis=-1), np.cumsum(ranked_false, axis=-1)
    best = np.maximum.accumulate((hits / np.maximum(hits + false, 1))[..., ::-1], axis=-1)[..., ::-1]
    with np.errstate(invalid="ignore"):
        reached = np.floor(100 * hits / np.expand_dims(true_count, -1)) + 1
    return (best * np.diff(reached, prepend=0)).sum(axis=-1) / 101


def box_scores(counts: Mapping[str, int | np.ndarray], /) -> dict[str, np.ndarray]:
    """Recall from each `tp_X` and `fn_X` in the counts, with precision and F1 where there is an `fp_X` too."""
    scores = {}
    with np.errstate(invalid="ignore"):
        for suffix in (name.removeprefix("tp") for name in counts if name.startswith("tp")):
            tp, fn, fp = counts[f"tp{suffix}"], counts[f"fn{suffix}"], counts.get(f"fp{suffix}")
            scores[f"recall{suffix}"] = np.divide(tp, tp + fn)
            if fp is not None:
                scores[f"precision{suffix}"] = np.divide(tp, tp + fp)
                scores[f"f1{suffix}"] = np.divide(2 * tp, 2 * tp + fp + fn)
    if "ranked_hits" in counts:
        scores["ap"] = average_precision(counts["ranked_hits"], counts["ranked_false"], counts["tp"] + counts["fn"])
    return scores
