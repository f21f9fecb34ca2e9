"""Logistic regression over named features, stored as JSON and evaluated in numpy or in SQL."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ppiscale.errors import PpiscaleError

FITTED = Path(__file__).parent / "fitted"

Features = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Term:
    """`weight * (clip(x, low, high) - centre) / scale`. A missing value counts as the centre."""

    low: float
    high: float
    centre: float
    scale: float
    weight: float

    def __post_init__(self) -> None:
        if not (np.isfinite(list(asdict(self).values())).all() and self.low <= self.high and self.scale > 0):
            raise ValueError("a term needs finite numbers, low <= high and a positive scale")

    def standardise(self, values: np.ndarray) -> np.ndarray:
        clipped = np.clip(np.asarray(values, float), self.low, self.high)
        return np.nan_to_num((clipped - self.centre) / self.scale)

    def sql(self, column: str) -> str:
        value = '"' + column.replace('"', '""') + '"::DOUBLE'
        clipped = f"least(greatest({value}, {_double(self.low)}), {_double(self.high)})"
        # `greatest` skips NULL, so that case is settled first.
        return (
            f"CASE WHEN NOT isnan({value}) THEN ({clipped} - {_double(self.centre)})"
            f" * {_double(self.weight / self.scale)} ELSE 0 END"
        )


@dataclass(frozen=True)
class LogisticModel:
    intercept: float
    terms: dict[str, Term]
    about: dict[str, Any] = field(default_factory=dict)  # free notes, such as what it was fitted to

    def contributions(self, features: Features) -> dict[str, np.ndarray]:
        """Each feature's share of the log-odds."""
        return {name: term.weight * term.standardise(features[name]) for name, term in self.terms.items()}

    def log_odds(self, features: Features) -> np.ndarray:
        return self.intercept + np.sum(list(self.contributions(features).values()), axis=0)

    def probability(self, features: Features) -> np.ndarray:
        return sigmoid(self.log_odds(features))

    def sql(self) -> str:
        """The log-odds as an expression over columns named after the features."""
        terms = [term.sql(name) for name, term in self.terms.items()]
        return "(" + "\n + ".join([_double(self.intercept), *terms]) + ")"

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0.0, -log_odds))


def model_path(name: str, models_dir: Path | str | None = None) -> Path:
    """`<name>.json` in the user's folder if it is there, and otherwise the shipped one."""
    if models_dir is not None:
        if not Path(models_dir).is_dir():
            raise PpiscaleError(f"{models_dir}: no such folder of models")
        if (own := Path(models_dir) / f"{name}.json").exists():
            return own
    return FITTED / f"{name}.json"


def load_model(name: str, models_dir: Path | str | None = None) -> LogisticModel:
    path = model_path(name, models_dir)
    try:
        data = json.loads(path.read_bytes())
        terms = {feature: Term(**term) for feature, term in data["terms"].items()}
        if not np.isfinite(data["intercept"]):
            raise ValueError("the intercept is not finite")
        return LogisticModel(float(data["intercept"]), terms, data.get("about", {}))
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise PpiscaleError(f"{path}: not a logistic model ({type(error).__name__}: {error})") from error


def fit_logistic(
    features: Features,
    labels: np.ndarray,
    weights: np.ndarray | None = None,
    l2: float = 1.0,
    signs: Mapping[str, int] | None = None,
    clip: float = 0.005,
) -> LogisticModel:
    """Minimise the weighted log loss plus `l2 / 2` times the squared weights of standardised features.

    Row weights are used as given, so their sum sets how much the penalty matters. `signs` holds +1 or -1
    for each feature whose weight may only have that sign. Features are clipped to their `clip` and
    `1 - clip` quantiles, so that the model never extrapolates.
    """
    from scipy.optimize import minimize

    truth = np.asarray(labels, bool)
    if truth.all() or not truth.any():
        raise PpiscaleError(f"fitting needs examples of both classes, and all {len(truth)} are of one")
    signs = signs or {}
    if unknown := signs.keys() - features.keys():
        raise ValueError(f"signs for unknown features: {sorted(unknown)}")
    row_weights = np.ones(len(truth)) if weights is None else np.asarray(weights, float)
    scalings = {name: _scaling(np.asarray(values, float), clip) for name, values in features.items()}
    design = np.column_stack(
        [np.ones(len(truth)), *(term.standardise(features[name]) for name, term in scalings.items())]
    )
    penalty = np.r_[0.0, np.full(len(scalings), l2)]
    total = row_weights.sum()

    def loss_and_gradient(beta: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ beta
        loss = row_weights @ (np.logaddexp(0.0, log_odds) - truth * log_odds) + penalty @ beta**2 / 2
        gradient = (row_weights * (sigmoid(log_odds) - truth)) @ design + penalty * beta
        return loss / total, gradient / total

    limits = {1: (0.0, None), -1: (None, 0.0), 0: (None, None)}
    bounds = [limits[0], *(limits[signs.get(name, 0)] for name in scalings)]
    options = {"ftol": 1e-13, "gtol": 1e-8, "maxiter": 2000}
    start = np.zeros(design.shape[1])
    beta = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    terms = {
        name: Term(term.low, term.high, term.centre, term.scale, float(weight))
        for (name, term), weight in zip(scalings.items(), beta[1:], strict=True)
    }
    return LogisticModel(float(beta[0]), terms)


def _scaling(values: np.ndarray, clip: float) -> Term:
    known = values[np.isfinite(values)]
    if not len(known):
        return Term(0.0, 0.0, 0.0, 1.0, 0.0)
    low, high = np.quantile(known, [clip, 1 - clip])
    if low == high:  # a rare indicator, which clipping would erase
        low, high = known.min(), known.max()
    clipped = np.clip(known, low, high)
    scale = float(clipped.std()) if low < high else 1.0
    return Term(float(low), float(high), float(clipped.mean()), scale, 0.0)


def _double(number: float) -> str:
    """With an exponent, because DuckDB reads `0.5` as a DECIMAL."""
    return f"({number:.17e})"
