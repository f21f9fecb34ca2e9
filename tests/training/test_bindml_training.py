import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ppiscale.bindml.fitted import load_matrices, load_models
from ppiscale.bindml.network import forward, layer_shapes
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import FITTED, load_model
from ppiscale.training import bindml, bindml_network
from ppiscale.training.bindml_data import load_dataset
from ppiscale.training.bindml_fit import CrossFitter, fit_matrices
from ppiscale.training.bindml_search import join_families
from ppiscale.training.bindml_sites import find_unbound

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
    fitter = CrossFitter(dataset.curated(), SHALLOW)
    before = fitter.predictions()
    fitter.examples = [
        replace(example, counts=example.counts[::-1]) if fold == 0 else example
        for example, fold in zip(fitter.examples, fitter.folds, strict=True)
    ]
    after = fitter.predictions()
    unchanged = [np.array_equal(before[index].patches.dl, after[index].patches.dl) for index in before]
    assert unchanged == (fitter.folds == 0).tolist()
    hidden = fitter.predictions(hidden_fold=0)
    for index, found in CrossFitter(dataset.curated(), SHALLOW).predictions(hidden_fold=0).items():
        np.testing.assert_array_equal(found.patches.dl, hidden[index].patches.dl)


def test_table_ii_keeps_its_log_odds_and_takes_counted_frequencies(dataset):
    printed, refitted = fit_matrices(dataset.examples, "table2"), fit_matrices(dataset.examples, "refitted")
    np.testing.assert_array_equal(printed[2].log_odds, load_matrices("table2")[2].log_odds)
    np.testing.assert_array_equal(printed[2].frequencies, refitted[2].frequencies)


def test_training_writes_every_shipped_model_and_evaluation_beats_chance(
    dataset, labels, tmp_path, monkeypatch
):
    monkeypatch.setattr(bindml, "load_dataset", lambda *_: dataset)
    monkeypatch.setattr(bindml_network, "N_MEMBERS", 1)
    monkeypatch.setattr(bindml_network, "FEWEST_STEPS", 50)
    bindml.train(labels, tmp_path, tmp_path)
    shipped = [*FITTED.glob("bindml*.json"), *FITTED.glob("permanent*.json")]
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in shipped}
    assert (
        load_models("refitted", tmp_path).site.scaling.keys() == load_models("refitted").site.scaling.keys()
    )
    assert load_model("permanent", tmp_path).terms.keys() == load_model("permanent").terms.keys()
    report = bindml.evaluate(labels, tmp_path, tmp_path)
    assert report["chains for the paper's method"] == {"all": 24, "permanent": 12, "transient": 12}
    assert report["binding sites of all chains"]["AUC of p_site"].low > 0.5
    assert json.loads((tmp_path / "bindml_evaluation.json").read_text()).keys() == report.keys()


def test_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    layers = [rng.normal(0, 0.4, shape) for shape in layer_shapes(3, 4, 4)]
    sample = bindml_network.Sample(rng.normal(size=(9, 3)), rng.random((3, 9, 9)) / 4, rng.random(9) < 0.4)

    def loss():
        log_odds = list(forward(layers, *sample[:2]))[-1][1][:, 0]
        return np.mean(np.logaddexp(0, log_odds) - sample.binds * log_odds)

    for layer, gradient in zip(layers, bindml_network.gradients(layers, sample), strict=True):
        before, step = loss(), 1e-7 * rng.normal(size=layer.shape)
        layer += step
        assert loss() - before == pytest.approx((gradient * step).sum(), rel=1e-3)


def test_families_join_through_any_shared_group():
    families = join_families([["a"], ["b"], ["c", "a"], ["c"], ["d"]])
    assert families[0] == families[2] == families[3] and len(set(families)) == 3


def test_a_folder_of_labels_gives_oligomers_and_unbound_forms(rows, unpacked, examples, tmp_path):
    (tmp_path / "bindml").symlink_to(unpacked("bindml"))
    shutil.copytree(examples / "mirror", tmp_path / "mirror")
    write_labels(tmp_path / "bindml.csv", rows[:1])
    (tmp_path / "families.csv").write_text("pdb_id,family\n3HSY,1\n1ubi,2\n4zhl,3\n")
    (tmp_path / "confirmed.csv").write_text("pdb_id,assembly_ids,subunits\n3HSY,1,2\n1ubi,1,2\n4zhl,1,1\n")
    (tmp_path / "complexes.csv").write_text("pdb_id,chains1,chains2,kd_molar\n4zhl,U,P,1e-5\n")
    with pytest.raises(PpiscaleError, match="give --sequences"):
        load_dataset(tmp_path, tmp_path, SHALLOW)
    found = load_dataset(tmp_path, tmp_path, SHALLOW, examples / "homologs.fasta", tmp_path / "work")
    _, enzyme, _, dimer = found.examples
    assert (enzyme.name, enzyme.label, enzyme.hetero, enzyme.interface_id) == ("4ZHL-U", "transient", True, 1)
    assert (dimer.hetero, dimer.usable, len(dimer.alignment)) == (False, True, 15)
    assert ["line 3: pdb1ubi.ent.gz has no oligomer" in why for why in found.left_out] == [True]
    (twin,) = find_unbound([dimer, enzyme], found.monomers).values()
    np.testing.assert_array_equal(twin.binds, enzyme.binds)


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
