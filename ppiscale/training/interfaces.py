"""`ppiscale train interfaces` and `ppiscale evaluate interfaces`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ppiscale.models.crossval import auc_interval, family_folds, held_out_log_odds, mean_interval
from ppiscale.models.logistic import sigmoid
from ppiscale.store.output import to_json, write_csv
from ppiscale.training import paper_protocol
from ppiscale.training.biological import fit_models, held_out
from ppiscale.training.corpus import (
    COMPLEX,
    DIMER,
    LATTICE_CONTACT,
    LATTICE_DIMER,
    Arrays,
    Inputs,
    load_interfaces,
    select,
)
from ppiscale.training.plots import save_plots
from ppiscale.training.verdicts import Judge, fit_suspicion, flag_report
from ppiscale.verdicts.thresholds import load_thresholds

DEFAULT, WITHOUT_B, ALIGNED = "p_biological", "p_biological without B-factors", "p_biological with alignments"
AS_IN_LATTICE = "p_biological, counting size as in a lattice"
WAY = {1: "up", -1: "down"}
BASELINES = {"area alone": "area", "avgΣB alone": "avg_sum_b"}


def train(inputs: Inputs, out: Path) -> None:
    """Write the models of `p_biological`, the paper's thresholds and, given assemblies, `suspicion`."""
    rows = load_interfaces(inputs)
    models = fit_models(rows)
    if inputs.assemblies:
        # On held-out scores, which are as uncertain as those of the entries that it will meet.
        scores = held_out(rows, family_folds(rows["family"]), _variants(rows))[DEFAULT]
        models["suspicion"] = fit_suspicion(_judge(inputs, rows, scores).assemblies(inputs.assemblies))
    for name, model in models.items():
        model.save(out / f"{name}.json")
    fitted = paper_protocol.fit_thresholds(rows, next(iter(paper_protocol.data_sets(rows).values())))
    thresholds = {
        name: {
            "value": round(value, 3),
            "meaning": f"`by_{name}` is true from this value {WAY[paper_protocol.DIRECTIONS[name]]}.",
        }
        for name, value in fitted.items()
        if np.isfinite(value)
    }
    (out / "thresholds_paper.json").write_text(json.dumps(thresholds, indent=1) + "\n", encoding="utf-8")


def evaluate(inputs: Inputs, out: Path | None = None) -> dict[str, Any]:
    """Every figure comes from models fitted without the family being scored."""
    rows = load_interfaces(inputs)
    folds = family_folds(rows["family"])
    scores = held_out(rows, folds, _variants(rows))
    if np.isnan(rows["conservation"]).all():
        del scores[ALIGNED]
    scores |= {name: _baseline(rows, folds, feature) for name, feature in BASELINES.items()}
    report = _interface_report(rows, scores)
    del scores[AS_IN_LATTICE]
    fold_of = dict(zip(rows["family"], folds.tolist(), strict=True))
    threshold = load_thresholds()["flag"].value
    if inputs.assemblies:
        for name, score in scores.items():
            judge = _judge(inputs, rows, score)
            assemblies = judge.assemblies(inputs.assemblies)
            suspicion = judge.held_out_suspicion(assemblies, fold_of)
            report[f"flags from {name}"] = flag_report(assemblies, suspicion, threshold)
            if name == DEFAULT and assemblies["wrong"][alone := ~assemblies["contested"]].any():
                title = f"flags from {name}, {alone.sum()} uncontested assemblies"
                report[title] = flag_report(select(assemblies, alone), suspicion[alone], threshold)
    if inputs.states:
        report["subunit count"] = _judge(inputs, rows, scores[DEFAULT]).states(inputs.states)
    table = paper_protocol.cross_set_table(rows, folds)
    for learnt_on in paper_protocol.data_sets(rows):
        report[f"the paper's protocol: MCC of thresholds learnt on {learnt_on}"] = {
            f"{row['feature']} on {row['tested_on']}": row["mcc"]
            for row in table
            if row["learnt_on"] == learnt_on and row["mcc"] is not None
        }
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
        (out / "interfaces_evaluation.json").write_text(to_json(report, indent=1) + "\n", encoding="utf-8")
        with (out / "cross_set.csv").open("w", encoding="utf-8", newline="") as file:
            write_csv(file, list(table[0]), [list(row.values()) for row in table])
        save_plots(rows, paper_protocol.data_sets(rows), scores[DEFAULT], out)
    return report


def _variants(rows: Arrays) -> dict[str, Arrays]:
    """The inputs that users may have. A run has no alignments unless it is given sequences."""
    missing = np.full(len(rows["area"]), np.nan)
    plain = {"conservation": missing}
    in_lattice = {
        "lattice_area": np.log(rows["area"]),
        "lattice_chain_length": rows["log_chain_length"],
        "lattice_extension": rows["log_extension"],
    }
    return {
        DEFAULT: plain,
        WITHOUT_B: plain | {"b_contrast": missing},
        ALIGNED: {},
        AS_IN_LATTICE: plain | in_lattice,
    }


def _judge(inputs: Inputs, rows: Arrays, log_odds: np.ndarray) -> Judge:
    mirror = rows["in_mirror"] & (rows["set"] != DIMER)
    return Judge(inputs.mirror_store, select(rows, mirror), log_odds[mirror])


def _baseline(rows: Arrays, folds: np.ndarray, feature: str) -> np.ndarray:
    """One feature in the direction that the paper gives it, calibrated like the model."""
    sign = paper_protocol.DIRECTIONS[feature]
    values = np.log(rows[feature]) if feature == "area" else rows[feature]
    learning = next(iter(paper_protocol.data_sets(rows).values()))
    return held_out_log_odds(
        {feature: values}, rows["biological"], folds, learning, signs={feature: sign}, clip=0
    )


def _interface_report(rows: Arrays, scores: dict[str, np.ndarray]) -> dict[str, Any]:
    truth, families, sets = rows["biological"], rows["family"], rows["set"]
    ranked = {
        "all dimers": sets == DIMER,
        "in_mirror dimers": (sets == DIMER) & rows["in_mirror"],
        "in_mirror dimers in their lattices": sets == LATTICE_DIMER,
    }
    called = {
        "other lattice contacts": sets == LATTICE_CONTACT,
        "biological dimers in their lattices": (sets == LATTICE_DIMER) & truth,
        "complexes": sets == COMPLEX,
    }
    report: dict[str, Any] = {}
    for title, mask in ranked.items():
        if truth[mask].any() and not truth[mask].all():
            report[f"AUC, {mask.sum()} {title}"] = {
                name: auc_interval(score[mask], truth[mask], families[mask]) for name, score in scores.items()
            }
    for title, mask in called.items():
        if mask.any():
            report[f"called biological, {mask.sum()} {title}"] = {
                name: mean_interval(score[mask] >= 0, families[mask]) for name, score in scores.items()
            }
    lattice = np.isin(sets, [LATTICE_DIMER, LATTICE_CONTACT])
    for name in (DEFAULT, WITHOUT_B) if lattice.any() else ():
        bands = np.digitize(sigmoid(scores[name]), [0.1, 0.3, 0.5, 0.7, 0.9])
        report[f"calibration in lattices: share biological by {name}"] = {
            f"mean {sigmoid(scores[name][mask]).mean():.2f}, {mask.sum()} interfaces": mean_interval(
                truth[mask], families[mask]
            )
            for mask in (lattice & (bands == band) for band in range(6))
            if mask.any()
        }
    return report
