"""Boosted trees over named features, stored as JSON and evaluated in numpy or in SQL."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import Features, sigmoid

type Node = float | list[Any]
"""A leaf's log-odds, or [feature, threshold, whether a missing value counts as low, low node, high node]."""


@dataclass(frozen=True)
class BoostedTrees:
    intercept: float
    trees: list[Node]
    about: dict[str, Any] = field(default_factory=dict)  # free notes, such as what it was fitted to

    def log_odds(self, features: Features) -> np.ndarray:
        columns = {name: np.asarray(values) for name, values in features.items()}
        total = np.full(len(next(iter(columns.values()))), self.intercept)
        for tree in self.trees:
            total += _evaluate(tree, columns)
        return total

    def probability(self, features: Features) -> np.ndarray:
        return sigmoid(self.log_odds(features))

    def sql(self) -> str:
        """The log-odds as an expression over columns named after the features. Missing values are NULL."""
        return self._expression

    @cached_property
    def _expression(self) -> str:
        return f"({self.intercept:e} + {_sum_sql([_sql(tree) for tree in self.trees] or ['0'])})"

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        head = json.dumps({"intercept": self.intercept, "about": self.about})[:-1]
        trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in self.trees)
        path.write_text(f'{head}, "trees": [\n{trees}\n]}}\n', encoding="utf-8")

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> BoostedTrees:
        return cls(
            _finite(data["intercept"]), [_checked(tree) for tree in data["trees"]], data.get("about", {})
        )


def fit_trees(
    features: Features,
    labels: np.ndarray,
    weights: np.ndarray | None = None,
    signs: Mapping[str, int] | None = None,
    **settings: Any,
) -> BoostedTrees:
    """`signs` holds +1 or -1 for each feature that may only raise or only lower the log-odds.

    `settings` go to scikit-learn's HistGradientBoostingClassifier.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    truth = np.asarray(labels, bool)
    if truth.all() or not truth.any():
        raise PpiscaleError(f"fitting needs examples of both classes, and all {len(truth)} are of one")
    columns = {name: np.asarray(values, float) for name, values in features.items()}
    names = [name for name, values in columns.items() if not np.isnan(values).all()]
    fitter = HistGradientBoostingClassifier(
        monotonic_cst=[(signs or {}).get(name, 0) for name in names],
        **{"early_stopping": False, "random_state": 0} | settings,
    )
    with threadpool_limits(1):  # threads change the order of sums, and spin on a busy machine
        fitter.fit(np.column_stack([columns[name] for name in names]), truth, weights)

    def export(nodes: np.ndarray, index: int) -> Node:
        node = nodes[index]
        if node["is_leaf"]:
            return round(float(node["value"]), 4)
        threshold = float(f"{min(node['num_threshold'], 1e30):.6g}")  # infinite where only missing is high
        sides = (export(nodes, node[side]) for side in ("left", "right"))
        return [names[node["feature_idx"]], threshold, bool(node["missing_go_to_left"]), *sides]

    trees = [export(tree.nodes, 0) for (tree,) in fitter._predictors]
    return BoostedTrees(round(fitter._baseline_prediction.item(), 4), trees)


def _evaluate(node: Node, columns: Features) -> np.ndarray | float:
    if not isinstance(node, list):
        return node
    name, threshold, missing_is_low, low, high = node
    values = np.asarray(columns[name], float)
    is_low = ~(values > threshold) if missing_is_low else values <= threshold
    return np.where(is_low, _evaluate(low, columns), _evaluate(high, columns))


def _sql(node: Node) -> str:
    if not isinstance(node, list):
        return f"{node:e}"  # with an exponent, because DuckDB reads `0.5` as a DECIMAL
    name, threshold, missing_is_low, low, high = node
    column = '"' + name.replace('"', '""') + '"'
    test, met, other = (">", high, low) if missing_is_low else ("<=", low, high)
    return f"CASE WHEN {column} {test} {threshold:e} THEN {_sql(met)} ELSE {_sql(other)} END"


def _sum_sql(terms: list[str]) -> str:
    """Balanced, because DuckDB limits an expression's depth."""
    half = len(terms) // 2
    return f"({_sum_sql(terms[:half])} + {_sum_sql(terms[half:])})" if half else terms[0]


def _checked(node: Any) -> Node:
    if not isinstance(node, list):
        return _finite(node)
    name, threshold, missing_is_low, low, high = node
    return [str(name), _finite(threshold), bool(missing_is_low), _checked(low), _checked(high)]


def _finite(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return float(value)
