"""Whether the cell, the B column and the header mean what they seem to."""

import re

import gemmi
import numpy as np
import pytest
from building import as_cif, as_pdb, ball, example, matrix, trace, transform
from editing import chain_lines, put, read, text_of
from scipy.spatial.transform import Rotation

from ppiscale.structure.read import read_structure


@pytest.mark.parametrize("write", [as_cif, as_pdb])
@pytest.mark.parametrize("pdb_id", ["1a8o", "1ubi", "3hsy"])
def test_a_moved_model_and_one_with_its_mate_have_no_lattice(pdb_id, write):
    structure = example(pdb_id)
    assert read_structure(write(structure), "x").crystal is not None
    turned = structure.clone()
    turned[0].transform_pos_and_adp(
        transform(matrix(Rotation.from_euler("xy", [50, 70], degrees=True).as_matrix()))
    )
    mate = structure[0].clone()
    mate.transform_pos_and_adp(
        structure.cell.op_as_transform(list(structure.find_spacegroup().operations())[1])
    )
    mate[0].name = "M"
    structure[0].add_chain(mate[0])
    for edited in (turned, structure):
        assert "overlaps its own copies" in read_structure(write(edited), "x").no_lattice_reason


def test_a_mate_one_cell_away_is_noticed_and_half_occupied_copies_are_allowed():
    structure = example("1ubi")
    mate = structure[0].clone()
    mate.transform_pos_and_adp(transform(matrix(shift=(structure.cell.a, 0, 0))))
    mate[0].name = "M"
    structure[0].add_chain(mate[0])
    assert read_structure(as_pdb(structure), "x").crystal is None
    for site in structure[0].all():
        site.atom.occ = 0.5
    assert read_structure(as_pdb(structure), "x").crystal is not None


def matrix_rows(prefix, matrices):
    return "".join(
        prefix.format(row=row, n=n)
        + "".join(f"{value:10.6f}" for value in own[row - 1, :3])
        + "        0.00000\n"
        for n, own in enumerate(matrices, 1)
        for row in (1, 2, 3)
    )


@pytest.mark.parametrize("has_remark", [True, False])
def test_a_capsid_without_mtrix_is_completed_1rb8(has_remark):
    """The group's twofold axis is the crystal's, so 30 of its 60 copies make the asymmetric unit."""
    group = Rotation.create_group("I")
    group = group[np.argsort(group.magnitude(), kind="stable")].as_matrix()
    twofold, half = np.diag([-1.0, 1, -1]), []
    for rotation in group:
        if not any(np.allclose(twofold @ rotation, other, atol=1e-6) for other in half):
            half.append(rotation)
    frame = Rotation.from_euler("z", 25 * has_remark, degrees=True).as_matrix()
    copies = [frame.T @ rotation @ frame for rotation in (*half, *(twofold @ half))]
    header = "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: A\n"
    header += matrix_rows("REMARK 350   BIOMT{row}{n:4}", copies)
    if has_remark:
        header += matrix_rows("REMARK 285 X0  {row}  ", [frame])
        header += "REMARK 285 CRYSTAL AU =\nREMARK 285 (X0) * (BIOMT 1-30) * CHAINS A\n"
    header += "CRYST1  150.000  150.000  150.000  90.00  95.00  90.00 P 1 2 1\n"
    crystal = read_structure(trace({"A": ball(6, (10, 20, 55))}, header), "x.pdb").crystal
    np.testing.assert_allclose(crystal.ncs[:, :3, :3], copies[:30], atol=1e-5)
    standard = np.array(gemmi.UnitCell(*crystal.cell).frac.mat.tolist())
    np.testing.assert_allclose(crystal.to_fractional[:3, :3], standard @ frame, atol=1e-7)


@pytest.mark.parametrize("scale", [1, 0.01])
def test_confidence_for_each_atom_is_no_b_factor(scale):
    lines = chain_lines("1ubi", "A")
    assert read(lines).no_b_reason is None
    assert "pLDDT" in read([put(x, 61, f"{scale * (98 - float(x[60:66])):6.2f}") for x in lines]).no_b_reason


@pytest.mark.parametrize(
    ("header", "predicted"),
    [
        ("REMARK HADDOCK run for complex", True),
        ("EXPDTA    THEORETICAL MODEL, MODELLER 10.4", True),
        ("REMARK   3   PROGRAM     : REFMAC\nREMARK 200 STARTING MODEL: ALPHAFOLD", False),
    ],
)
def test_a_computed_model_says_so(header, predicted):
    structure = read([header, *chain_lines("1ubi", "A")])
    assert (structure.no_lattice_reason == "the structure is a predicted model") == predicted


@pytest.mark.parametrize("write", [as_cif, as_pdb])
@pytest.mark.parametrize("tls", [0, 15])
def test_b_is_total_where_it_agrees_with_the_tensors_4ds3(write, tls):
    structure = example("1ubi")
    for site in structure[0].all():
        u = (site.atom.b_iso + tls) / (8 * np.pi**2)
        site.atom.aniso = gemmi.SMat33f(0.8 * u, u, 1.2 * u, 0, 0, 0)
    structure.meta.refinement = []
    text = write(structure).decode()
    if write is as_cif:
        text += "_refine.entry_id 1UBI\n_refine.details 'U VALUES: RESIDUAL ONLY'\n"
    else:
        text = "REMARK   3   U VALUES      : RESIDUAL ONLY\n" + text
    assert (read(text).no_b_reason is None) == (tls == 0)


def test_a_reference_on_two_lines_5ire():
    lines = (
        "DBREF1 3ENL A    1   436  UNP                  A0A024B7W1_ZIKV\n"
        "DBREF2 3ENL A     A0A024B7W1                        291         794\n"
    )
    assert read(re.sub(r"DBREF .*\n", lines, text_of("3enl"))).chains[0].uniprot_id == "A0A024B7W1"
