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
from ppiscale.bindml.site import site_features
from ppiscale.bindml.surface import z_scores
from ppiscale.bindml.threads import one_blas_thread
from ppiscale.models.crossval import Estimate, auc, auc_interval, mean_interval
from ppiscale.training.bindml_data import Example, load_dataset
from ppiscale.training.bindml_fit import (
    TYPES,
    CrossFitter,
    Predictions,
    fit_matrices,
    fit_type,
    type_features,
)
from ppiscale.training.bindml_network import fit_site
from ppiscale.training.bindml_permanence import Complexes
from ppiscale.training.bindml_sites import evaluate_sites

DEFAULTS = BindmlParameters()
FEATURE_SETS = {"tL scores": SCORE_FEATURES, "residue counts": COUNT_FEATURES, "all ten": TYPE_FEATURES}
PAPER_SITE_AUC = {"4MDH-A": 0.828, "1F34-B": 0.788, "1PXV-A": 0.836, "1CEE-B": 0.607, "1BEB-A": 0.734}

Scores = dict[str, dict[int, float]]
"""For each figure, a number for each example."""


def train(
    labels: Path, data: Path, out: Path, sequences: Path | None = None, work: Path | None = None
) -> None:
    """Write both sets of matrices with the paper's models, and those of `p_site` and `p_permanent`."""
    with one_blas_thread():
        dataset = load_dataset(labels, data, DEFAULTS, sequences, work)
        Complexes(dataset).fit().save(out / "permanent.json")
        examples, site = dataset.curated(), fit_site(dataset.examples)
        for name in get_args(Matrices):
            predictions = CrossFitter(examples, replace(DEFAULTS, matrices=name)).predictions()
            indices, features = type_features(examples, predictions, known=False)
            # On predicted sites the paper's best model takes the residue counts alone, and so does ours.
            predicted = fit_type(examples, indices, {one: features[one] for one in COUNT_FEATURES})
            known = fit_type(examples, *type_features(examples, predictions, known=True))
            BindmlModels(fit_matrices(examples, name), predicted, known, site).save(name, out)


def evaluate(
    labels: Path, data: Path, out: Path | None = None, sequences: Path | None = None, work: Path | None = None
) -> dict[str, Any]:
    """AUCs from cross-validation by family, with everything refitted inside each fold."""
    with one_blas_thread():
        dataset = load_dataset(labels, data, DEFAULTS, sequences, work)
        report: dict[str, Any] = evaluate_sites(dataset)
        report["known interfaces (permanent + transient complexes)"] = Complexes(dataset).evaluate()
        report |= _evaluate_paper(dataset.curated())
    if dataset.left_out:
        report["labels left out"] = {str(number): why for number, why in enumerate(dataset.left_out, 1)}
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
        (out / "bindml_evaluation.json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    return report


def _evaluate_paper(examples: list[Example]) -> dict[str, Any]:
    benchmark = [example for example in examples if example.in_benchmark]
    report: dict[str, Any] = {
        "chains for the paper's method": {"all": len(benchmark)}
        | {label: sum(e.label == label for e in benchmark) for label in TYPES}
    }
    for name in get_args(Matrices):
        sites, types = _cross_validate(examples, replace(DEFAULTS, matrices=name))
        report[f"the paper's site scores, {name} matrices"] = {
            figure: _mean_auc(examples, values) for figure, values in sites.items()
        }
        report[f"the paper's permanent against transient, {name} matrices"] = {
            figure: _type_auc(examples, values) for figure, values in types.items()
        }
        report[f"the paper's examples, {name} matrices"] = _paper_examples(examples, sites)
    return report


def _cross_validate(examples: list[Example], parameters: BindmlParameters) -> tuple[Scores, Scores]:
    fitter = CrossFitter(examples, parameters)
    held_out = fitter.predictions()
    sites: Scores = defaultdict(dict)
    types: Scores = defaultdict(dict)
    _score_sites(examples, held_out, sites)
    for fold in np.unique(fitter.folds).tolist():
        test = {index: found for index, found in held_out.items() if fitter.folds[index] == fold}
        _score_paper_types(examples, fitter.predictions(hidden_fold=fold), test, types)
    return sites, types


def _score_sites(examples: list[Example], test: Predictions, sites: Scores) -> None:
    for index, found in test.items():
        if examples[index].usable:
            binds = examples[index].binds
            scores = {
                "dl_z": -found.patches.dl_z,
                "dl_transient_z": -z_scores(found.patches.dl_transient),
                "entropy alone": -site_features(found.surface, found.codes)["entropy"],
                "exposure alone": found.surface.exposure,
            }
            for figure, values in scores.items():
                sites[figure][index] = auc(values, binds)
            if found.in_site.any():
                sites["share of its site that binds"][index] = binds[found.in_site].mean()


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
                ours = f"dl_z {sites['dl_z'][index]:.3f}"
            else:
                ours = "alignment too shallow" if example.usable else "no interface in the file"
            report[example.name] = (
                f"{ours}; {example.n_file_sequences} sequences (paper: {PAPER_SITE_AUC[example.name]})"
            )
    return report
