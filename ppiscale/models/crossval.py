"""Cross-validation and intervals that keep related proteins together."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import Features, fit_logistic

Groups = Sequence[Any] | np.ndarray


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f}-{self.high:.3f})"


def family_folds(families: Groups, n_folds: int = 5, seed: int = 0) -> np.ndarray:
    """Each row's fold. A family stays whole, and the folds are as even as that allows."""
    _, family, sizes = np.unique(np.asarray(families), return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise PpiscaleError("cross-validation needs at least two families")
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of_family = np.empty(len(sizes), int)
    fold_sizes = np.zeros(n_folds, int)
    for index in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of_family[index] = fold = fold_sizes.argmin()
        fold_sizes[fold] += sizes[index]
    return fold_of_family[family]


def splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each fold, masks of the training rows and of the test rows."""
    for fold in np.unique(folds):
        yield folds != fold, folds == fold


def held_out_log_odds(
    features: Features, labels: np.ndarray, folds: np.ndarray, weights: np.ndarray | None = None, **fit: Any
) -> np.ndarray:
    """Each row's log-odds from a model fitted without its fold. `fit` goes to `fit_logistic`."""
    log_odds = np.empty(len(labels))
    for train, test in splits(folds):
        train_weights = None if weights is None else weights[train]
        model = fit_logistic(take_rows(features, train), labels[train], train_weights, **fit)
        log_odds[test] = model.log_odds(take_rows(features, test))
    return log_odds


def take_rows(features: Features, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: np.asarray(values)[rows] for name, values in features.items()}


def auc(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The chance that a positive outscores a negative; ties count half. NaN if a class is absent.

    A NaN score ranks lowest, so that declining to answer never raises the figure.
    """
    truth = np.asarray(labels, bool)
    row_weights = np.ones(len(truth)) if weights is None else np.asarray(weights, float)
    _, rank = np.unique(np.where(np.isnan(scores), -np.inf, scores), return_inverse=True)
    positive, negative = np.bincount(rank, row_weights * truth), np.bincount(rank, row_weights * ~truth)
    pairs = positive.sum() * negative.sum()
    return float(positive @ (negative.cumsum() - negative / 2) / pairs) if pairs else float("nan")


def bootstrap(
    statistic: Callable[[np.ndarray], float], families: Groups, n_draws: int = 1000, seed: int = 0
) -> Estimate:
    """`statistic(row indices)` on all rows, with the interval from resampling whole families."""
    names, family = np.unique(np.asarray(families), return_inverse=True)
    rows = np.arange(len(family))
    copies = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), n_draws)
    low, high = np.nanquantile([statistic(np.repeat(rows, draw[family])) for draw in copies], [0.025, 0.975])
    return Estimate(float(statistic(rows)), float(low), float(high))


def auc_interval(
    scores: np.ndarray, labels: np.ndarray, families: Groups, weights: np.ndarray | None = None
) -> Estimate:
    row_weights = np.ones(len(scores)) if weights is None else weights
    return bootstrap(lambda rows: auc(scores[rows], labels[rows], row_weights[rows]), families)


def mean_interval(values: np.ndarray, families: Groups) -> Estimate:
    return bootstrap(lambda rows: float(np.mean(values[rows])), families)
