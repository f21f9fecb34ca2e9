"""`ppiscale train interfaces` and `ppiscale evaluate interfaces`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ppiscale.store.output import to_json, write_csv
from ppiscale.training import paper_protocol
from ppiscale.training.biological import fit_predictions
from ppiscale.training.chain import ModelChain
from ppiscale.training.corpus import Corpus, load_corpus
from ppiscale.training.figures import Report, calibration, figures, published_answers
from ppiscale.training.inputs import Inputs
from ppiscale.training.plots import save_plots
from ppiscale.training.suspicion import fit_relatives, fit_suspicion

WAY = {1: "up", -1: "down"}
WITHOUT_B = (
    "(SELECT * REPLACE (NULL::FLOAT AS buried_b, NULL::FLOAT AS surface_b, "
    "NULL::DOUBLE AS sum_b) FROM interfaces)"
)


def train(inputs: Inputs, out: Path) -> None:
    """Write every model that the labels can fit, the relatives' odds and the paper's thresholds."""
    corpus = load_corpus(inputs)
    with TemporaryDirectory() as scratch:
        for name, model in _cross_fit(corpus, Path(scratch)).final_models().items():
            model.save(out / f"{name}.json")
    rows = paper_protocol.load_rows(corpus)
    fitted = paper_protocol.fit_thresholds(rows, next(iter(paper_protocol.data_sets(rows).values())))
    of_paper = {
        name: {
            "value": round(value, 3),
            "meaning": f"`by_{name}` is true from this value {WAY[paper_protocol.DIRECTIONS[name]]}.",
        }
        for name, value in fitted.items()
        if np.isfinite(value)
    }
    for name, thresholds in ("paper", of_paper), ("odds", fit_relatives(corpus)):
        (out / f"thresholds_{name}.json").write_text(
            json.dumps(thresholds, indent=1) + "\n", encoding="utf-8"
        )


def evaluate(inputs: Inputs, out: Path | None = None) -> dict[str, Any]:
    """Every figure comes from models fitted without the family being scored, and without its relatives."""
    corpus = load_corpus(inputs)
    with TemporaryDirectory() as scratch:
        _cross_fit(corpus, Path(scratch, "area"), area_alone=True)
        baseline = figures(corpus)
        _cross_fit(corpus, Path(scratch, "full"))
        variants = {"ppiscale": figures(corpus)}
        report, rows = calibration(corpus), paper_protocol.load_rows(corpus)
        ModelChain(corpus, Path(scratch, "full"), {"interfaces": WITHOUT_B}).judge_all()
        variants |= {"without B-factors": figures(corpus), "area alone": baseline}
    compared: Report = {
        title: {name: found[title] for name, found in variants.items() if title in found}
        for title in variants["ppiscale"]
    }
    for title, answers in published_answers(corpus).items():
        compared[title] |= answers
    table = paper_protocol.cross_set_table(rows, rows["fold"])
    for learnt_on in paper_protocol.data_sets(rows):
        report[f"the paper's protocol: MCC of thresholds learnt on {learnt_on}"] = {
            f"{row['feature']} on {row['tested_on']}": row["mcc"]
            for row in table
            if row["learnt_on"] == learnt_on and row["mcc"] is not None
        }
    report = compared | report
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
        (out / "interfaces_evaluation.json").write_text(to_json(report, indent=1) + "\n", encoding="utf-8")
        with (out / "cross_set.csv").open("w", encoding="utf-8", newline="") as file:
            write_csv(file, list(table[0]), [list(row.values()) for row in table])
        save_plots(rows, paper_protocol.data_sets(rows), rows["log_odds"], out)
    return report


def _cross_fit(corpus: Corpus, scratch: Path, area_alone: bool = False) -> ModelChain:
    chain = ModelChain(corpus, scratch)
    fit_predictions(chain, area_alone)
    fit_suspicion(chain)
    return chain
