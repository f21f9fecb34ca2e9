"""`ppiscale train bindml` and `ppiscale evaluate bindml`."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ppiscale.bindml.features import COUNT_FEATURES, SCORE_FEATURES, TYPE_FEATURES
from ppiscale.bindml.fitted import BindmlModels
from ppiscale.bindml.parameters import BindmlParameters, Matrices
from ppiscale.bindml.surface import z_scores
from ppiscale.models.crossval import Estimate, auc, auc_interval, mean_interval
from ppiscale.training.bindml_data import Dataset, Example, load_dataset
from ppiscale.training.bindml_fit import (
    TYPES,
    CrossFitter,
    Predictions,
    fit_matrices,
    fit_permanence,
    fit_site,
    fit_type,
    permanence_features,
    type_features,
)

DEFAULTS = BindmlParameters()
FEATURE_SETS = {"tL scores": SCORE_FEATURES, "residue counts": COUNT_FEATURES, "all ten": TYPE_FEATURES}
PAPER_SITE_AUC = {"4MDH-A": 0.828, "1F34-B": 0.788, "1PXV-A": 0.836, "1CEE-B": 0.607, "1BEB-A": 0.734}

Scores = dict[str, dict[int, float]]
"""For each figure, a number for each example."""


def train(labels: Path, data: Path, out: Path) -> None:
    """Write both sets of matrices, their logistic models and the model of `p_permanent` into `out`."""
    dataset = load_dataset(labels, data, DEFAULTS)
    examples = dataset.examples
    for name in get_args(Matrices):
        predictions = CrossFitter(dataset, replace(DEFAULTS, matrices=name)).predictions()
        indices, features = type_features(examples, predictions, known=False)
        # On predicted sites the paper's best model takes the residue counts alone, and so does ours.
        predicted = fit_type(examples, indices, {feature: features[feature] for feature in COUNT_FEATURES})
        known = fit_type(examples, *type_features(examples, predictions, known=True))
        BindmlModels(fit_matrices(examples, name), fit_site(examples, predictions), predicted, known).save(
            name, out
        )
        if name == DEFAULTS.matrices:
            fit_permanence(dataset, np.ones(len(examples), bool), predictions).save(out / "permanent.json")


def evaluate(labels: Path, data: Path, out: Path | None = None) -> dict[str, Any]:
    """AUCs from cross-validation by family, with everything refitted inside each fold."""
    dataset = load_dataset(labels, data, DEFAULTS)
    examples = dataset.examples
    benchmark = [example for example in examples if example.in_benchmark]
    report: dict[str, Any] = {
        "chains": {"all": len(benchmark)}
        | {label: sum(e.label == label for e in benchmark) for label in TYPES}
    }
    for name in get_args(Matrices):
        sites, types = _cross_validate(dataset, replace(DEFAULTS, matrices=name))
        report[f"site AUC per chain, {name} matrices"] = {
            figure: _mean_auc(examples, values) for figure, values in sites.items()
        }
        report[f"permanent against transient, {name} matrices"] = {
            figure: _type_auc(examples, values) for figure, values in types.items()
        }
        report[f"the paper's examples, {name} matrices"] = _paper_examples(examples, sites)
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
        (out / "bindml_evaluation.json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    return report


def _cross_validate(dataset: Dataset, parameters: BindmlParameters) -> tuple[Scores, Scores]:
    examples, fitter = dataset.examples, CrossFitter(dataset, parameters)
    held_out = fitter.predictions()
    sites: Scores = defaultdict(dict)
    types: Scores = defaultdict(dict)
    for fold in np.unique(fitter.folds).tolist():
        training = fitter.predictions(hidden_fold=fold)
        test = {index: found for index, found in held_out.items() if fitter.folds[index] == fold}
        _score_sites(examples, training, test, sites)
        _score_paper_types(examples, training, test, types)
        if parameters.matrices == DEFAULTS.matrices:
            _score_permanence(dataset, fitter.folds != fold, training, test, types)
    return sites, types


def _score_sites(examples: list[Example], training: Predictions, test: Predictions, sites: Scores) -> None:
    model = fit_site(examples, training)
    for index, found in test.items():
        if examples[index].usable:
            scores = {
                "p_site": model.log_odds(found.features),
                "dl_z": -found.patches.dl_z,
                "dl_transient_z": -z_scores(found.patches.dl_transient),
                "entropy alone": -found.features["entropy"],
                "exposure alone": found.surface.exposure,
            }
            for figure, values in scores.items():
                sites[figure][index] = auc(values, examples[index].binds)


def _score_paper_types(
    examples: list[Example], training: Predictions, test: Predictions, types: Scores
) -> None:
    for known, site in ((True, "known"), (False, "predicted")):
        train_indices, train_features = type_features(examples, training, known)
        indices, features = type_features(examples, test, known)
        for title, names in FEATURE_SETS.items():
            model = fit_type(examples, train_indices, {name: train_features[name] for name in names})
            types[f"{site} site, {title}"].update(
                zip(indices.tolist(), model.log_odds(features), strict=True)
            )


def _score_permanence(
    dataset: Dataset, is_training: np.ndarray, training: Predictions, test: Predictions, types: Scores
) -> None:
    examples = dataset.examples
    model = fit_permanence(dataset, is_training, training)
    indices = [index for index in test if examples[index].label in TYPES and examples[index].interface_id]
    features = permanence_features(dataset, indices, test)
    scores = {
        "p_permanent": model.log_odds(features),
        "p_permanent without alignments": model.log_odds(
            features | {"mean_tl_z": np.full(len(indices), np.nan)}
        ),
        "residue count alone": features["log_residues"],
    }
    for figure, values in scores.items():
        types[figure].update(zip(indices, values, strict=True))


def _mean_auc(examples: list[Example], values: dict[int, float]) -> Estimate | None:
    kept = [index for index in values if examples[index].in_benchmark]
    if not kept:
        return None
    return mean_interval(
        np.array([values[index] for index in kept]), [examples[index].family for index in kept]
    )


def _type_auc(examples: list[Example], values: dict[int, float]) -> Estimate | None:
    kept = [index for index in values if examples[index].in_benchmark]
    permanent = np.array([examples[index].label == "permanent" for index in kept])
    if permanent.all() or not permanent.any():
        return None
    families = [examples[index].family for index in kept]
    return auc_interval(np.array([values[index] for index in kept]), permanent, families)


def _paper_examples(examples: list[Example], sites: Scores) -> dict[str, str]:
    report = {}
    for index, example in enumerate(examples):
        if example.name in PAPER_SITE_AUC:
            if index in sites["dl_z"]:
                ours = f"dl_z {sites['dl_z'][index]:.3f}, p_site {sites['p_site'][index]:.3f}"
            else:
                ours = "alignment too shallow" if example.usable else "no interface in the file"
            report[example.name] = (
                f"{ours}; {example.n_file_sequences} sequences (paper: {PAPER_SITE_AUC[example.name]})"
            )
    return report
