import csv
from collections import defaultdict
from itertools import product

import gemmi
import numpy as np
import pytest
from building import as_cif, as_pdb, ball, example, example_path, matrix, tables_of, trace, transform
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from ppiscale.errors import StructureError
from ppiscale.structure.read import read_structure

MEASURES = ("area", "n_beta_contacts", "sum_b", "no_b", "n_hydrogen_bonds", "solvation_energy")


def summary(data):
    return np.array([[row[name] for name in MEASURES] for row in tables_of(data)["interfaces"]])


def mirror_file(unpacked, pdb_id):
    return next(unpacked("mirror").glob(f"*/{pdb_id[1:3]}/*{pdb_id}.*"))


def reference_rows(path):
    by_entry = defaultdict(list)
    with path.open() as file:
        for row in csv.DictReader(file):
            by_entry[row["pdb_id"]].append(row)
    return by_entry


def take_match(found, row):
    area, chains = float(row["area"]), {row["chain1"], row["chain2"]}
    close = [
        f
        for f in found
        if {f["chain1"], f["chain2"]} == chains and abs(f["area"] - area) <= max(10, 0.03 * area)
    ]
    if close:
        found.remove(best := min(close, key=lambda f: abs(f["area"] - area)))
        return best
    return None


def test_agrees_with_biojava(shared, unpacked):
    wanted = matched = extra = 0
    for pdb_id, rows in reference_rows(shared / "reference" / "biojava.csv").items():
        found = tables_of(mirror_file(unpacked, pdb_id).read_bytes())["interfaces"]
        for row in rows:
            is_large = float(row["area"]) > 100
            matched += (take_match(found, row) is not None) and is_large
            wanted += is_large
        extra += sum(row["area"] > 100 for row in found)
    assert wanted > 1000
    assert matched / wanted >= 0.99
    assert extra / wanted <= 0.01


def test_finds_every_protein_interface_of_pisa(shared):
    checked = 0
    for pdb_id, rows in reference_rows(shared / "reference" / "pisa.csv").items():
        found = tables_of(next(shared.glob(f"reference/{pdb_id}.*")).read_bytes())["interfaces"]
        for row in rows:
            if row["type1"] == row["type2"] == "protein" and float(row["area"]) > 35:
                operator = gemmi.Op(row["operator"])
                ways = {
                    (row["chain1"], row["chain2"], operator.triplet()),
                    (row["chain2"], row["chain1"], operator.inverse().triplet()),
                }
                (area,) = (f["area"] for f in found if (f["chain1"], f["chain2"], f["operator"]) in ways)
                assert area == pytest.approx(float(row["area"]), rel=0.05, abs=10)
                checked += 1
    assert checked == 13


@pytest.mark.parametrize("pdb_id", ["1a7g", "4zhl", "3hsy"])
def test_contacts_agree_with_a_brute_force_supercell(pdb_id):
    """Every copy that brings atoms within 4 Å is listed, once, and no other."""
    data, cell = example_path(pdb_id).read_bytes(), example(pdb_id).cell
    structure = read_structure(data, "")
    chains = [structure.atoms.xyz[chain.atoms] for chain in structure.chains]
    trees, to_fractional = [cKDTree(xyz) for xyz in chains], np.array(cell.frac.mat.tolist())
    pairs = 0
    for operator, shift, moved in product(
        example(pdb_id).find_spacegroup().operations(), product(range(-3, 4), repeat=3), range(len(chains))
    ):
        seitz = np.array(operator.float_seitz())
        copy = (chains[moved] @ to_fractional.T @ seitz[:3, :3].T + seitz[:3, 3] + shift) @ np.linalg.inv(
            to_fractional
        ).T
        for still, tree in enumerate(trees):
            in_range = np.linalg.norm(copy.mean(axis=0) - tree.data.mean(axis=0)) < 90
            if in_range and (still != moved or any(shift) or operator != gemmi.Op()):
                pairs += tree.count_neighbors(cKDTree(copy), 4.0)
    # An interface is met from both sides, unless a crystal's two-fold makes those the same.
    rows = tables_of(data, min_area=1)["interfaces"]
    assert pairs == sum(
        r["n_close_contacts"] * (2 - (r["twofold"] and r["chain1"] == r["chain2"])) for r in rows
    )


@settings(max_examples=8)
@given(st.lists(st.integers(-12, 12), min_size=3, max_size=3), st.booleans())
def test_a_lattice_shift_or_another_chain_order_changes_nothing(cells, reverse):
    structure = example("4zhl")
    structure.assemblies.clear()
    expected = summary(as_cif(structure))
    shift = structure.cell.orthogonalize(gemmi.Fractional(*cells))
    structure[0]["P"].whole().transform_pos_and_adp(transform(matrix(shift=shift.tolist())))
    if reverse:
        structure[0].add_chain(structure[0][0])
        del structure[0][0]
        structure.rename_chain("P", "Z")
    np.testing.assert_allclose(summary(as_cif(structure)), expected, rtol=1e-3, atol=0.6)


@settings(max_examples=8)
@given(st.integers(0, 2**32 - 1))
def test_a_rigid_motion_changes_nothing(seed):
    structure = example("3hsy")
    structure.cell = gemmi.UnitCell()
    expected = summary(as_cif(structure))
    motion = matrix(
        Rotation.random(random_state=seed).as_matrix(), np.random.default_rng(seed).normal(0, 100, 3)
    )
    structure[0].transform_pos_and_adp(transform(motion))
    np.testing.assert_allclose(summary(as_cif(structure)), expected, rtol=1e-3, atol=1e-3)


def test_scale_records_place_a_model_that_lies_in_another_frame_4hhb():
    structure = example("1a8o")
    structure.assemblies.clear()
    expected = summary(as_pdb(structure))
    motion = matrix(Rotation.from_euler("xyz", [20, 50, 80], degrees=True).as_matrix(), (5, -9, 30))
    scale = matrix(np.array(structure.cell.frac.mat.tolist())) @ np.linalg.inv(motion)
    structure[0].transform_pos_and_adp(transform(motion))
    records = "".join(
        f"SCALE{n}    {a:10.6f}{b:10.6f}{c:10.6f}     {d:10.5f}\n"
        for n, (a, b, c, d) in enumerate(scale[:3], 1)
    )
    data = as_pdb(structure).replace(b"\nHETATM", b"\n" + records.encode() + b"HETATM", 1)
    np.testing.assert_allclose(summary(data)[:, 0], expected[:, 0], atol=3)


def test_a_long_chain_touches_cells_far_away_4jgc():
    rod = np.array([(3.7 * n, 0.1 * (n % 3), 0) for n in range(40)])
    data = trace(
        {"A": rod},
        "EXPDTA    X-RAY DIFFRACTION\nCRYST1   13.000   30.000   30.000  90.00  90.00  90.00 P 1\n",
    )
    operators = {row["operator"] for row in tables_of(data)["interfaces"]}
    assert operators == {f"x-{cells},y,z" for cells in range(1, 12)}


@pytest.mark.parametrize(("given_mark", "touching"), [(" ", True), ("1", False)])
def test_only_missing_ncs_copies_are_generated(given_mark, touching):
    records = "".join(
        f"MTRIX{n}   2{a:10.6f}{b:10.6f}{c:10.6f}     {0:10.5f}    {given_mark}\n"
        for n, (a, b, c) in enumerate(np.diag([-1, -1, 1]), 1)
    )
    header = "CRYST1   80.000   80.000   80.000  90.00  95.00  90.00 P 1\n" + records
    rows = tables_of(trace({"A": ball(centre=(9, 0, 0))}, header))["interfaces"]
    assert [row["twofold"] for row in rows] == [True] * touching


def test_a_stray_atom_is_refused_rather_than_searched_for_ever():
    header = "EXPDTA    X-RAY DIFFRACTION\nCRYST1   22.000   22.000   22.000  90.00  90.00  90.00 P 1\n"
    with pytest.raises(StructureError, match="far astray"):
        tables_of(trace({"A": np.vstack([ball(), [9000, 0, 0]])}, header))
