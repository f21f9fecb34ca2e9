"""Real entries as other programs saved them, against their clean twins."""

import csv

import numpy as np
import pytest
from building import tables_of

from ppiscale.structure.read import read_structure

MEASURES = ("area", "n_beta_contacts", "sum_b")


@pytest.fixture
def saved(shared):
    return lambda name: (shared / "saved" / name).read_bytes()


def result(data):
    tables = tables_of(data)
    measures = [
        [np.nan if row[name] is None else row[name] for name in MEASURES] for row in tables["interfaces"]
    ]
    chains = sorted(chain["n_residues"] for chain in tables["chains"])
    return (chains, sorted((row["stoichiometry"], row["symmetry"]) for row in tables["candidates"])), measures


def test_each_file_gives_the_result_of_its_twin(saved):
    rows = [row for row in csv.DictReader(saved("cases.csv").decode().splitlines()) if row["twin"]]
    rows = [row for row in rows if "a3m" not in row["file"] and "no lattice" not in row["expected"]]
    assert len(rows) >= 16
    for row in rows:
        (found, measures), (expected, theirs) = result(saved(row["file"])), result(saved(row["twin"]))
        assert found == expected, row["file"]
        np.testing.assert_allclose(measures, theirs, rtol=1e-3, err_msg=row["file"])
        n_models = read_structure(saved(row["file"]), "x").n_models
        assert n_models == (2 if "n_models 2" in row["expected"] else 1), row["file"]


def test_a_moved_model_has_no_lattice(saved):
    assert (
        "overlaps its own copies"
        in read_structure(saved("1vyo_moved_keeps_cell.pdb.gz"), "x").no_lattice_reason
    )


def test_a_docked_pose_has_no_sign_of_an_experiment(saved):
    structure = read_structure(saved("1jiw_docked_wrongly.pdb.gz"), "x")
    assert (structure.metadata.method, structure.crystal) == (None, None)
    assert structure.no_b_reason == "the B column is empty or zero"


def test_assemblies_of_a_removed_chain_are_not_built(saved):
    assemblies = tables_of(saved("1phn_chain_b_removed.pdb.gz"))["assemblies"]
    assert {row["problem"] for row in assemblies} == {"it names chain B, which the file lacks"}


def test_the_capsid_is_among_the_candidates(saved):
    candidates = tables_of(saved("1rb8_2009_no_mtrix.pdb.gz"))["candidates"]
    assert (180, "I") in [(row["subunits"], row["symmetry"]) for row in candidates]


def test_real_headers(shared):
    assert all(c.uniprot_id for c in read_structure((shared / "cases/5ire.pdb.gz").read_bytes(), "x").chains)
    for path in sorted((shared / "cases").iterdir()):
        structure = read_structure(path.read_bytes(), path.name)
        assert (structure.crystal is None) == ("X-RAY" not in structure.metadata.method), path.name
        assert not any(assembly.problem for assembly in structure.assemblies), path.name
