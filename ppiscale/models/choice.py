"""Fits a choice among alternatives: each one's probability is proportional to exp(its log-odds)."""

from collections.abc import Mapping

import numpy as np

from ppiscale.models.logistic import Features, LogisticModel, Term

FAR = 1e6  # such a model's features are not clipped


def fit_choice(
    features: Features,
    groups: np.ndarray,
    right: np.ndarray,
    weights: np.ndarray,
    start: Mapping[str, float],
    l2: float = 1.0,
) -> LogisticModel:
    """Maximise the chance that each group's choice is one of its `right` rows, of which it needs one.

    The rows of a group share one weight. The penalty pulls each feature's weight toward its `start`.
    """
    from scipy.optimize import minimize

    design = np.nan_to_num(np.column_stack([np.asarray(features[name], float) for name in start]))
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    prior = np.array(list(start.values()), float)

    def loss_and_gradient(beta: np.ndarray) -> tuple[float, np.ndarray]:
        score = design @ beta
        best = np.full(len(first), -np.inf)
        np.maximum.at(best, group, score)
        odds = np.exp(score - best[group]) + 1e-300
        total, of_right = np.bincount(group, odds), np.bincount(group, odds * right)
        loss = weights[first] @ np.log(total / of_right) + l2 * np.sum((beta - prior) ** 2) / 2
        return loss, (weights * odds * (1 / total[group] - right / of_right[group])) @ design + l2 * (
            beta - prior
        )

    beta = minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B").x if len(group) else prior
    terms = {
        name: Term(-FAR, FAR, 0.0, 1.0, round(float(weight), 4))
        for name, weight in zip(start, beta, strict=True)
    }
    return LogisticModel(0.0, terms)
