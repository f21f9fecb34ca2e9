"""Fitting the paper's method: first the four matrices, then the logistic models on their scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ppiscale.bindml.features import TYPE_FEATURES, extreme_patches
from ppiscale.bindml.fitted import BindmlModels, load_matrices
from ppiscale.bindml.network import SiteNetwork
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.predict import Prediction, Predictor
from ppiscale.bindml.substitution import SubstitutionModel
from ppiscale.errors import PpiscaleError
from ppiscale.models.crossval import family_folds
from ppiscale.models.logistic import Features, LogisticModel, fit_logistic
from ppiscale.training.bindml_data import Example

TYPES = ("permanent", "transient")
N_FOLDS = 5
PSEUDOCOUNT = 0.01  # residue pairs; a family contributes about a hundred
TYPE_PENALTY = 1.0
UNFITTED = LogisticModel(0.0, {})
NO_SITE = SiteNetwork({}, [])  # which gives even odds

Predictions = Mapping[int, Prediction]
"""By index into the examples. A chain that cannot be scored is absent."""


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

    def __init__(self, examples: list[Example], parameters: BindmlParameters) -> None:
        self.examples, self.parameters = examples, parameters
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
        models = BindmlModels(fit_matrices(seen, self.parameters.matrices), UNFITTED, UNFITTED, NO_SITE)
        found = {}
        for index in map(int, indices):
            example = self.examples[index]
            if example.alignment is not None:
                result = Predictor(example.alignment, models, self.parameters).predict(example.surface)
                if isinstance(result, Prediction):
                    found[index] = result
        return found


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
    return fit_at_even_odds(features, permanent, TYPE_PENALTY, None)


def fit_at_even_odds(
    features: Features, targets: np.ndarray, l2: float, signs: Mapping[str, int] | None
) -> LogisticModel:
    """Both classes get half the weight, because a benchmark's mix says nothing of the archive's."""
    classes = np.array([targets, 1 - targets])
    if not classes.any(axis=1).all():
        raise PpiscaleError("fitting needs both permanent and transient chains with deep enough alignments")
    balanced = classes / classes.sum(axis=1, keepdims=True) * len(targets) / 2
    twice = {name: np.tile(values, 2) for name, values in features.items()}
    return fit_logistic(
        twice, np.repeat([True, False], len(targets)), balanced.ravel(), l2, signs, clip=0.025
    )
