import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from ppiscale.bindml.fitted import load_matrices, load_models
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import FITTED, load_model
from ppiscale.training import bindml
from ppiscale.training.bindml_data import load_dataset
from ppiscale.training.bindml_fit import CrossFitter, fit_matrices

SHALLOW = BindmlParameters(max_sequences=15)


def write_labels(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def rows(shared):
    """One chain from each of 12 permanent and 12 transient complexes, each its own family."""
    with (shared / "labels/bindml.csv").open() as file:
        every = [row for row in csv.DictReader(file) if int(row["n_seqs"]) >= 30 and row["antibody"] == "0"]
    chosen = {row["pdb_id"]: row for row in every if float(row["n_interface_residues"] or 0) >= 15}.values()
    both = [
        row for label in ("permanent", "transient") for row in [r for r in chosen if r["label"] == label][:12]
    ]
    return [row | {"family": row["pdb_id"]} for row in both]


@pytest.fixture(scope="module")
def labels(rows, tmp_path_factory):
    return write_labels(tmp_path_factory.mktemp("labels") / "labels.csv", rows)


@pytest.fixture(scope="module")
def dataset(labels, unpacked):
    return load_dataset(labels, unpacked("bindml"), SHALLOW)


def test_interfaces_match_the_labels_own_counts(dataset, rows):
    assert [example.n_contacts for example in dataset.examples] == [
        float(row["n_interface_residues"]) for row in rows
    ]


def test_a_folds_own_counts_never_reach_its_scores(dataset):
    fitter = CrossFitter(dataset, SHALLOW)
    before = fitter.predictions()
    fitter.examples = [
        replace(example, counts=example.counts[::-1]) if fold == 0 else example
        for example, fold in zip(dataset.examples, fitter.folds, strict=True)
    ]
    after = fitter.predictions()
    unchanged = [np.array_equal(before[index].patches.dl, after[index].patches.dl) for index in before]
    assert unchanged == (fitter.folds == 0).tolist()
    hidden = fitter.predictions(hidden_fold=0)
    for index, found in CrossFitter(dataset, SHALLOW).predictions(hidden_fold=0).items():
        np.testing.assert_array_equal(found.patches.dl, hidden[index].patches.dl)


def test_table_ii_keeps_its_log_odds_and_takes_counted_frequencies(dataset):
    printed, refitted = fit_matrices(dataset.examples, "table2"), fit_matrices(dataset.examples, "refitted")
    np.testing.assert_array_equal(printed[2].log_odds, load_matrices("table2")[2].log_odds)
    np.testing.assert_array_equal(printed[2].frequencies, refitted[2].frequencies)


def test_training_writes_every_shipped_model_and_evaluation_beats_chance(
    dataset, labels, tmp_path, monkeypatch
):
    monkeypatch.setattr(bindml, "load_dataset", lambda *_: dataset)
    bindml.train(labels, tmp_path, tmp_path)
    shipped = [*FITTED.glob("bindml*.json"), *FITTED.glob("permanent*.json")]
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in shipped}
    assert load_models("refitted", tmp_path).site.terms.keys() == load_models("refitted").site.terms.keys()
    assert load_model("permanent", tmp_path).terms.keys() == load_model("permanent").terms.keys()
    report = bindml.evaluate(labels, tmp_path, tmp_path)
    assert report["chains"] == {"all": 24, "permanent": 12, "transient": 12}
    assert report["site AUC per chain, refitted matrices"]["p_site"].low > 0.5
    assert json.loads((tmp_path / "bindml_evaluation.json").read_text()).keys() == report.keys()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"chain": "?"}, "line 2: .*no protein chain"),
        ({"label": "tight"}, "line 2: label must be one of"),
        ({"kd_molar": "420"}, "line 2: kd_molar must be between"),
        ({"msa_file": "msas/4MDH_A.a3m.gz"}, "line 2: .*4MDH_A.a3m.gz: an alignment of another protein"),
        ({}, "at least two families"),
    ],
)
def test_bad_labels_are_explained(rows, unpacked, tmp_path, change, message):
    with pytest.raises(PpiscaleError, match=message):
        bindml.train(write_labels(tmp_path / "bad.csv", [rows[0] | change]), unpacked("bindml"), tmp_path)
