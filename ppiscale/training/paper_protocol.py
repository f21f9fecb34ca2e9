"""The B-factor paper's protocol: one threshold a feature, learnt on one set and tested on the others."""

from typing import Any

import numpy as np

from ppiscale.models.crossval import splits
from ppiscale.training.corpus import Arrays, Corpus

# +1 where a high value means biological.
DIRECTIONS = {"sum_b": -1, "avg_sum_b": -1, "avg_no_b": 1, "avg_sum_b_no_b": -1, "area": 1, "avg_area": 1}
TOP_SHARE, POSITIVES_QUANTILE = 0.10, 0.25


def load_rows(corpus: Corpus) -> Arrays:
    """The labelled dimers, the lattices of those in the mirror, and the complexes, with held-out scores."""
    return corpus.arrays(
        f"""SELECT entry_id, interface_id, biological, source, fold, log_odds, {", ".join(DIRECTIONS)},
            entry_id IN (SELECT entry_id FROM dimers WHERE type_id IS NOT NULL) AS in_lattice
        FROM type_labels JOIN interfaces USING (entry_id, type_id) JOIN folds USING (entry_id)
        JOIN interface_scores USING (entry_id, interface_id, type_id)
        WHERE (interface_id = type_id OR NOT biological) AND NOT incidental ORDER BY ALL"""
    )


def data_sets(rows: Arrays) -> dict[str, np.ndarray]:
    """Masks of the sets that stand in for the paper's, the one that gives the default thresholds first."""
    masks = {
        "lattices": rows["in_lattice"],
        "all dimers": np.isin(rows["source"], ["dimer", "picked contact"]),
        "complexes": np.isin(rows["source"], ["complex", "pair of a complex"]) & rows["biological"],
    }
    return {name: mask for name, mask in masks.items() if mask.any()}


def fit_threshold(values: np.ndarray, biological: np.ndarray, direction: int) -> float:
    """The mean of the best tenth of the split points by MCC; without negatives, the 25% quantile."""
    known = ~np.isnan(values)
    scores, truth = direction * values[known], biological[known]
    points, rank = np.unique(scores, return_inverse=True)
    if truth.all() or len(points) < 2:
        return direction * float(np.quantile(scores, POSITIVES_QUANTILE)) if len(points) else float("nan")
    false_negatives, true_negatives = (np.bincount(rank, side).cumsum()[:-1] for side in (truth, ~truth))
    mcc = _mcc(
        truth.sum() - false_negatives, (~truth).sum() - true_negatives, true_negatives, false_negatives
    )
    best = np.argsort(-mcc, kind="stable")[: max(1, round(TOP_SHARE * len(mcc)))]
    return direction * float(np.mean((points[best] + points[best + 1]) / 2))


def fit_thresholds(rows: Arrays, chosen: np.ndarray) -> dict[str, float]:
    return {
        name: fit_threshold(rows[name][chosen], rows["biological"][chosen], direction)
        for name, direction in DIRECTIONS.items()
    }


def measures(called: np.ndarray, truth: np.ndarray) -> dict[str, float | None]:
    """The paper's equation 3. A ratio with nothing to count is None."""
    tp, fp, tn, fn = (
        int(np.sum(a & b))
        for a, b in ((called, truth), (called, ~truth), (~called, ~truth), (~called, truth))
    )
    ratios = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "accuracy": (tp + tn, len(truth)),
    }
    both_classes = tp + fn > 0 and tn + fp > 0
    return {name: hits / total if total else None for name, (hits, total) in ratios.items()} | {
        "mcc": float(_mcc(tp, fp, tn, fn)) if both_classes else None
    }


def cross_set_table(rows: Arrays, folds: np.ndarray) -> list[dict[str, Any]]:
    """The sets share proteins, so every row is called by a threshold learnt without its family."""
    sets, table = data_sets(rows), []
    for learnt_on, learning in sets.items():
        called = {name: np.zeros(len(folds), bool) for name in DIRECTIONS}
        for train, test in splits(folds):
            for name, threshold in fit_thresholds(rows, learning & train).items():
                called[name][test] = DIRECTIONS[name] * (rows[name][test] - threshold) >= 0
        for name in DIRECTIONS:
            for tested_on, testing in sets.items():
                scored = testing & ~np.isnan(rows[name])
                result = measures(called[name][scored], rows["biological"][scored])
                table.append({"learnt_on": learnt_on, "feature": name, "tested_on": tested_on} | result)
    return table


def _mcc(tp: Any, fp: Any, tn: Any, fn: Any) -> np.ndarray:
    spread = np.sqrt(1.0 * (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return (tp * tn - fp * fn) / np.maximum(spread, 1)
