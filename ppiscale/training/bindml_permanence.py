"""Fitting and cross-validating `p_permanent`, on one interface for each complex of known affinity."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.predict import Prediction
from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.models.crossval import Estimate, auc_interval, splits
from ppiscale.models.logistic import LogisticModel, sigmoid
from ppiscale.stages.bindml.rows import evolution_rows
from ppiscale.stages.bindml.tables import INTERFACE_EVOLUTION, PERMANENCE_FEATURES
from ppiscale.stages.geometry.tables import INTERFACES
from ppiscale.training.bindml_data import Dataset, Example
from ppiscale.training.bindml_fit import TYPE_PENALTY, TYPES, UNFITTED, CrossFitter, fit_at_even_odds
from ppiscale.training.bindml_labels import CURATED

PENALTY = 20.0
EVEN_PKD = 7.5  # the affinity at which a complex counts as half permanent
WEAKENING = (
    "root_solvation_energy",
    "remaining_share",
    "charged_share",
    "flatness",
    "arm_share",
    "extension",
)
SIGNS = {column.name: -1 if column.name in WEAKENING else 1 for column in PERMANENCE_FEATURES.columns[2:]}


class Complexes:
    """Each is represented by the largest interface between its two sides."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        typed = [e for e in dataset.examples if e.interface_id and (e.label in TYPES or e.claim.kd > 0)]
        self.fitter = CrossFitter(typed, BindmlParameters())
        by_size = sorted(range(len(typed)), key=lambda index: -(typed[index].interface_id or 0))
        chosen = sorted({typed[index].complex_id: index for index in by_size}.values())
        self.examples: list[Example] = [typed[index] for index in chosen]
        self.folds = self.fitter.folds[chosen]
        self.permanent = np.array([example.label == "permanent" for example in self.examples])
        self.with_antibody = {example.complex_id for example in typed if example.claim.antibody}

    def features(self, hidden_fold: int | None = None) -> dict[str, np.ndarray]:
        """From a store's own SQL, with tL from matrices that saw neither the complex nor that fold."""
        scored: dict[str, dict[str, Prediction]] = defaultdict(dict)
        for index, found in self.fitter.predictions(hidden_fold).items():
            scored[self.fitter.examples[index].complex_id][self.fitter.examples[index].chain.id] = found
        interfaces = {one.complex_id: self.dataset.interfaces[one.complex_id] for one in self.examples}
        evolution = {
            key: evolution_rows(scored[key], rows, self.dataset.interface_residues[key], UNFITTED)
            for key, rows in interfaces.items()
        }
        tables = {
            INTERFACES.name: INTERFACES.to_arrow(interfaces),
            INTERFACE_EVOLUTION.name: INTERFACE_EVOLUTION.to_arrow(evolution),
        }
        with connect_in_memory(tables, views=[PERMANENCE_FEATURES.name]) as connection:
            rows = {row[:2]: row[2:] for row in connection.execute("FROM permanence_features").fetchall()}
        values = np.array([rows[one.complex_id, one.interface_id] for one in self.examples], float)
        return dict(zip(SIGNS, values.T, strict=True))

    def fit(self, hidden_fold: int | None = None) -> LogisticModel:
        """A Kd grades its label, so that complexes in between count too."""
        seen = self.folds != hidden_fold
        features = {name: values[seen] for name, values in self.features(hidden_fold).items()}
        kd = np.array([example.claim.kd for example in self.examples])
        graded = sigmoid(-np.log10(np.nan_to_num(kd, nan=1.0)) - EVEN_PKD)
        targets = np.where(np.isnan(kd), self.permanent, graded)[seen]
        shrunk = fit_at_even_odds(features, targets, PENALTY, SIGNS)
        # So few complexes need a strong penalty to find the direction. It also pulls every probability
        # towards a half, which one more slope undoes.
        line = fit_at_even_odds({"score": shrunk.log_odds(features)}, targets, TYPE_PENALTY, {"score": 1})
        slope = (term := line.terms["score"]).weight / term.scale
        return LogisticModel(
            line.intercept + slope * (shrunk.intercept - term.centre),
            {name: replace(one, weight=slope * one.weight) for name, one in shrunk.terms.items()},
        )

    def evaluate(self) -> dict[str, Estimate]:
        features = self.features()
        without = features | {"mean_tl_z": np.full(len(self.folds), np.nan)}
        full, bare = np.empty((2, len(self.folds)))
        for _, test in splits(self.folds):
            model = self.fit(int(self.folds[test][0]))
            full[test], bare[test] = model.log_odds(features)[test], model.log_odds(without)[test]
        labelled = np.array([example.label in TYPES for example in self.examples])
        plain = np.array([example.complex_id not in self.with_antibody for example in self.examples])
        curated = np.array([example.claim.source == CURATED for example in self.examples])
        families = np.array([example.family for example in self.examples])
        figures = {
            "p_permanent": (full, labelled),
            "p_permanent without alignments": (bare, labelled),
            "residue count alone": (features["log_residues"], labelled),
            "p_permanent, no antibodies or T-cell receptors": (full, labelled & plain),
            "p_permanent, curated complexes": (full, labelled & curated),
        }
        return {
            f"{name} ({truth.sum()} + {(~truth).sum()})": auc_interval(scores[rows], truth, families[rows])
            for name, (scores, rows) in figures.items()
            if (truth := self.permanent[rows]).any() and not truth.all()
        }
