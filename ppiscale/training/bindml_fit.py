"""Fitting BindML+: first the four matrices, then the logistic models on their scores."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ppiscale.bindml.features import TYPE_FEATURES, extreme_patches
from ppiscale.bindml.fitted import BindmlModels, load_matrices
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.predict import Prediction, Predictor
from ppiscale.bindml.substitution import SubstitutionModel
from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.errors import PpiscaleError
from ppiscale.models.crossval import family_folds
from ppiscale.models.logistic import Features, LogisticModel, Term, fit_logistic, sigmoid
from ppiscale.stages.bindml.rows import evolution_rows
from ppiscale.stages.bindml.tables import INTERFACE_EVOLUTION, PERMANENCE_FEATURES
from ppiscale.stages.geometry.tables import INTERFACES
from ppiscale.training.bindml_data import Dataset, Example

TYPES = ("permanent", "transient")
N_FOLDS = 5
PSEUDOCOUNT = 0.01  # residue pairs; a family contributes about a hundred
SITE_PENALTY_PER_ROW, TYPE_PENALTY, PERMANENCE_PENALTY = 0.04, 1.0, 40.0
EVEN_PKD = 7.5  # the affinity at which a complex counts as half permanent
PERMANENCE_SIGNS = {
    column.name: -1 if column.name in ("root_solvation_energy", "remaining_share", "charged_share") else 1
    for column in PERMANENCE_FEATURES.columns[2:]
}
UNFITTED = LogisticModel(0.0, {})

Predictions = Mapping[int, Prediction]
"""By index into `Dataset.examples`. A chain that cannot be scored is absent."""


def fit_matrices(examples: Sequence[Example], name: str) -> tuple[SubstitutionModel, ...]:
    """Each family counts once. Table II has no frequencies, so those are counted for it too."""
    counted = [example for example in examples if example.counts.any()]
    sizes = Counter(example.family for example in counted)
    matrices = []
    for label in TYPES:
        counts = [example.counts / sizes[example.family] for example in counted if example.label == label]
        if not counts:
            raise PpiscaleError(
                f"too few families have {label} chains with an alignment: each fold needs some"
            )
        matrices += [SubstitutionModel.from_counts(part + PSEUDOCOUNT) for part in sum(counts)]  # type: ignore[union-attr]
    if name == "table2":
        pairs = zip(load_matrices("table2"), matrices, strict=True)
        return tuple(replace(printed, frequencies=fitted.frequencies) for printed, fitted in pairs)
    return tuple(matrices)


class CrossFitter:
    """Scores each fold's chains with matrices that never saw that fold.

    Scores from matrices fitted to the same chains look better than they are, and a logistic model fitted
    to those would trust them too much.
    """

    def __init__(self, dataset: Dataset, parameters: BindmlParameters) -> None:
        self.examples, self.parameters = dataset.examples, parameters
        self.folds = family_folds([example.family for example in self.examples], N_FOLDS)

    def predictions(self, hidden_fold: int | None = None) -> Predictions:
        """For every fold but `hidden_fold`, which no matrix sees either."""
        found: dict[int, Prediction] = {}
        for fold in set(self.folds.tolist()) - {hidden_fold}:
            found |= self.predict(np.flatnonzero(self.folds == fold), {fold, hidden_fold})
        return dict(sorted(found.items()))

    def predict(self, indices: Sequence[int] | np.ndarray, unseen: set[int | None]) -> dict[int, Prediction]:
        seen = [
            example for example, fold in zip(self.examples, self.folds, strict=True) if fold not in unseen
        ]
        no_site = LogisticModel(0.0, {"dl_z": Term(0.0, 0.0, 0.0, 1.0, 0.0)})
        models = BindmlModels(fit_matrices(seen, self.parameters.matrices), no_site, UNFITTED, UNFITTED)
        found = {}
        for index in map(int, indices):
            example = self.examples[index]
            if example.alignment is not None:
                result = Predictor(example.alignment, models, self.parameters).predict(example.surface)
                if isinstance(result, Prediction):
                    found[index] = result
        return found


def fit_site(examples: Sequence[Example], predictions: Predictions) -> LogisticModel:
    """Each chain counts alike, whatever its size, and a family as the square root of its chains."""
    chosen = [(examples[index], found) for index, found in predictions.items() if examples[index].usable]
    if not chosen:
        raise PpiscaleError("no chain has both an interface and a deep enough alignment")
    sizes = Counter(example.family for example, _ in chosen)
    lengths = np.array([len(example.binds) for example, _ in chosen])
    weights = np.repeat(1 / lengths / np.sqrt([sizes[example.family] for example, _ in chosen]), lengths)
    features = {
        name: np.concatenate([found.features[name] for _, found in chosen]) for name in chosen[0][1].features
    }
    binds = np.concatenate([example.binds for example, _ in chosen])
    return fit_logistic(features, binds, weights / weights.mean(), l2=SITE_PENALTY_PER_ROW * len(binds))


def type_features(
    examples: Sequence[Example], predictions: Predictions, known: bool
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The examples with a type, and the paper's ten features of their known or predicted sites."""
    rows = {}
    for index, found in predictions.items():
        example = examples[index]
        if example.usable and example.label in TYPES:
            patches = (
                extreme_patches(found.surface, found.patches.tl_z, example.binds) if known else found.extremes
            )
            if patches is not None:
                rows[index] = patches.features
    return np.array(list(rows), int), {
        name: np.array([row[name] for row in rows.values()]) for name in TYPE_FEATURES
    }


def fit_type(examples: Sequence[Example], indices: np.ndarray, features: Features) -> LogisticModel:
    permanent = np.array([examples[index].label == "permanent" for index in indices], float)
    return _fit_at_even_odds(features, permanent, np.ones(len(indices)), TYPE_PENALTY, None)


def permanence_features(
    dataset: Dataset, indices: Sequence[int], predictions: Predictions
) -> dict[str, np.ndarray]:
    """The features of each example's interface, from the SQL that a store uses."""
    chosen = [dataset.examples[index] for index in indices]
    scored: dict[str, dict[str, Prediction]] = defaultdict(dict)
    for index, found in predictions.items():
        scored[dataset.examples[index].complex_id][dataset.examples[index].chain] = found
    interfaces = {example.complex_id: dataset.interfaces[example.complex_id] for example in chosen}
    evolution = {
        key: evolution_rows(scored[key], rows, dataset.interface_residues[key], UNFITTED)
        for key, rows in interfaces.items()
    }
    tables = {
        INTERFACES.name: INTERFACES.to_arrow(interfaces),
        INTERFACE_EVOLUTION.name: INTERFACE_EVOLUTION.to_arrow(evolution),
    }
    with connect_in_memory(tables, views=[PERMANENCE_FEATURES.name]) as connection:
        rows = {row[:2]: row[2:] for row in connection.execute("FROM permanence_features").fetchall()}
    values = np.array([rows[example.complex_id, example.interface_id] for example in chosen], float)
    return dict(zip(PERMANENCE_SIGNS, values.reshape(len(chosen), len(PERMANENCE_SIGNS)).T, strict=True))


def fit_permanence(dataset: Dataset, allowed: np.ndarray, predictions: Predictions) -> LogisticModel:
    """Fit to the `allowed` examples. A Kd grades its label, so that complexes in between count too."""
    indices = [
        index
        for index, example in enumerate(dataset.examples)
        if allowed[index] and example.usable and example.interface_id
        if example.label in TYPES or not np.isnan(example.kd)
    ]
    chosen = [dataset.examples[index] for index in indices]
    graded = sigmoid(-np.log10([np.nan_to_num(example.kd, nan=1.0) for example in chosen]) - EVEN_PKD)
    labelled = [example.label == "permanent" for example in chosen]
    targets = np.where(np.isnan([example.kd for example in chosen]), labelled, graded)
    chains = Counter(example.complex_id for example in chosen)
    weights = np.array([1 / chains[example.complex_id] for example in chosen])
    features = permanence_features(dataset, indices, predictions)
    shrunk = _fit_at_even_odds(features, targets, weights, PERMANENCE_PENALTY, PERMANENCE_SIGNS)
    # So few complexes need a strong penalty to find the direction. It also pulls every probability
    # towards a half, which one more slope undoes.
    line = _fit_at_even_odds(
        {"score": shrunk.log_odds(features)}, targets, weights, TYPE_PENALTY, {"score": 1}
    )
    slope = (term := line.terms["score"]).weight / term.scale
    return LogisticModel(
        line.intercept + slope * (shrunk.intercept - term.centre),
        {name: replace(one, weight=slope * one.weight) for name, one in shrunk.terms.items()},
    )


def _fit_at_even_odds(
    features: Features, targets: np.ndarray, weights: np.ndarray, l2: float, signs: Mapping[str, int] | None
) -> LogisticModel:
    """Both classes get half the weight, because a benchmark's mix says nothing of the archive's."""
    classes = np.array([weights * targets, weights * (1 - targets)])
    if not classes.any(axis=1).all():
        raise PpiscaleError("fitting needs both permanent and transient chains with deep enough alignments")
    balanced = classes / classes.sum(axis=1, keepdims=True) * weights.sum() / 2
    twice = {name: np.tile(values, 2) for name, values in features.items()}
    return fit_logistic(
        twice, np.repeat([True, False], len(targets)), balanced.ravel(), l2, signs, clip=0.025
    )
