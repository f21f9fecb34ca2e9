"""Fit `p_biological` in two steps: what a biological interface is like, then how common one is.

The dimer benchmark pairs biological interfaces with crystal contacts of the same size or larger. It can
teach what else tells them apart, but not what size means. So the first step sees no area, and the second
weighs the first one's score against size and symmetry on whole lattices. The result is one linear model.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import VIEWS
from ppiscale.models.crossval import splits
from ppiscale.models.logistic import LogisticModel, fit_logistic
from ppiscale.training.corpus import COMPLEX, DIMER, UNLABELLED, Arrays, select

CHARACTER = (
    *("fully_buried_atoms", "core_residues", "hydrogen_bonds", "like_charges", "side_chain_contacts"),
    *(
        "apolar_share",
        "terminal_share",
        "aliphatic_share",
        "aromatic_share",
        "acidic_share",
        "arginine_share",
    ),
    *("log_chain_length", "log_extension", "surface_apolar_share"),
)
# With the sign that each weight must have, or 0.
CONTEXT = {
    "small_area": 1,
    "lattice_area": 1,
    # The benchmark's crystal contacts come from long, loose chains. These two let real lattices correct that.
    "lattice_chain_length": 0,
    "lattice_extension": 0,
    "outside_lattice": 0,
    "lopsided": -1,
    "joins_proteins": 1,
    "conservation": 1,
}
MODELS = {"biological": (*CHARACTER, "b_contrast"), "biological_without_b": CHARACTER}
CHARACTER_L2, CONTEXT_L2 = 5.0, 1.0
# Crystal contacts picked for their size are far rarer than the benchmark makes them.
PICKED_CONTACT_WEIGHT = 0.25
# The complexes are all biological, so only this weight and the penalty bound what they teach.
COMPLEX_WEIGHT = 0.25

Models = dict[str, LogisticModel]


def fit_models(rows: Arrays) -> Models:
    return {name: _fit(rows, features) for name, features in MODELS.items()}


def log_odds(models: Models, rows: Arrays) -> np.ndarray:
    """Through the product's own SQL. NaN where it gives no score."""
    with TemporaryDirectory() as folder:
        for name, model in models.items():
            model.save(Path(folder, f"{name}.json"))
        names = VIEWS["interface_features"].schema.names
        features = {name: pa.array(rows[name], from_pandas=True) for name in names if name in rows}
        features["interface_id"] = pa.array(np.arange(len(rows["set"])))
        given = {"interface_features": pa.table(features)}
        with connect_in_memory(given, models_dir=folder, views=["interface_scores"]) as connection:
            scores = connection.sql("SELECT log_odds FROM interface_scores ORDER BY interface_id")
            return scores.to_arrow_table()[0].to_numpy()


def held_out(rows: Arrays, folds: np.ndarray, variants: dict[str, Arrays]) -> dict[str, np.ndarray]:
    """Every row's log-odds from models that never saw its fold, with each variant's columns swapped in."""
    scores = {name: np.empty(len(folds)) for name in variants}
    for train, test in splits(folds):
        models = fit_models(select(rows, train))
        for name, columns in variants.items():
            scores[name][test] = log_odds(models, select(rows | columns, test))
    return scores


def _fit(rows: Arrays, features: tuple[str, ...]) -> LogisticModel:
    dimers = select(rows, rows["set"] == DIMER)
    character = fit_logistic({name: dimers[name] for name in features}, dimers["biological"], l2=CHARACTER_L2)

    labelled = select(rows, rows["set"] != UNLABELLED)
    picked = ~labelled["in_mirror"] & ~labelled["biological"] & labelled["in_mirror"].any()
    weights = np.select([picked, labelled["set"] == COMPLEX], [PICKED_CONTACT_WEIGHT, COMPLEX_WEIGHT], 1.0)
    inputs = {name: labelled[name] for name in CONTEXT} | {"character": character.log_odds(labelled)}
    context = fit_logistic(
        inputs, labelled["biological"], weights, CONTEXT_L2, CONTEXT | {"character": 1}, clip=0
    )

    terms = dict(context.terms)
    score = terms.pop("character")
    slope = score.weight / score.scale
    terms |= {name: replace(term, weight=term.weight * slope) for name, term in character.terms.items()}
    return LogisticModel(context.intercept + slope * (character.intercept - score.centre), terms)
