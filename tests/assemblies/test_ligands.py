import gemmi
import numpy as np
import pytest
from building import as_pdb, tables_of

from ppiscale.assemblies.analysis import analyse_assemblies
from ppiscale.assemblies.complexes import other_copies
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.search import find_interfaces
from ppiscale.structure.read import read_structure


def bridges(tables, ligand):
    return [row for row in tables["ligand_bridges"] if row["ligand"] == ligand]


@pytest.mark.parametrize(("pdb_id", "pairs"), [("1znj", 6), ("1xda", 4)])
def test_insulins_zinc_joins_three_chains(case, pdb_id, pairs):
    """In 1XDA each zinc lies on the crystal's three-fold axis, so its three pairs are one."""
    rows = bridges(case(pdb_id), "ZN")
    assert len(rows) == pairs
    assert {(r["kind"], r["n_bonded1"], r["n_bonded2"], r["n_site_residues"]) for r in rows} == {
        ("metal", 1, 1, 3)
    }


def test_rapamycin_bridges_the_deposited_interface_and_no_other(case):
    tables = case("1nsg")
    (row,) = bridges(tables, "RAD")
    assert [row["interface_id"]] == tables["assemblies"][0]["interface_ids"]
    assert row["kind"] == "ligand"
    assert min(row["area1"], row["area2"]) > 300


def test_precipitant_is_told_apart(case):
    assert {row["kind"] for row in case("3hax")["ligand_bridges"]} == {"buffer"}


def test_a_ligand_given_at_a_symmetry_mate_still_belongs_to_its_chain(shared, case):
    original = gemmi.read_structure(str(shared / "cases" / "1nsg.pdb.gz"))
    place = next(r for chain in original[0] for r in chain if r.name == "RAD")[0].pos.tolist()
    step = original.cell.orthogonalize(gemmi.Fractional(2, 0, -1))
    for atom in next(r for chain in original[0] for r in chain if r.name == "RAD"):
        atom.pos += step
    data = as_pdb(original)
    moved, unmoved = tables_of(data, "moved.pdb"), case("1nsg")
    for table, column in (
        ("assemblies", "buried_area"),
        ("candidates", "buried_area"),
        ("ligand_bridges", "area1"),
    ):
        expected = [row[column] for row in unmoved[table]]
        assert [row[column] for row in moved[table]] == pytest.approx(expected, rel=0.02)

    structure = read_structure(data, "moved.pdb")
    found = find_interfaces(structure, GeometryParameters())
    (molecule,), (transform,) = other_copies(found, analyse_assemblies(structure, found).deposited[0].complex)
    first_atom = structure.others.atoms.xyz[structure.others.molecules[molecule].atoms.start]
    np.testing.assert_allclose((transform @ [*first_atom, 1])[:3], place, atol=0.01)


def test_a_metal_that_only_two_residues_hold_is_on_the_surface(shared):
    structure = gemmi.read_structure(str(shared / "cases" / "1znj.pdb.gz"))
    structure[0]["B"]["10"][0].trim_to_alanine()
    kinds = [row["kind"] for row in bridges(tables_of(as_pdb(structure), "mutant.pdb"), "ZN")]
    assert sorted(kinds) == ["metal"] * 3 + ["surface_metal"]
