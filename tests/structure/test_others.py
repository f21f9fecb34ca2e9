"""Nucleic acids, ligands, metals and waters, as arrays and as gemmi's objects."""

import re
from collections import Counter

import gemmi
import numpy as np
import pytest
from building import as_cif, as_pdb, example, example_path
from editing import atom_lines, ids, put, read, text_of

from ppiscale.structure.chemistry import Trait
from ppiscale.structure.read import read_structure, read_whole

EXAMPLES = ["1a7g", "1gbt", "1lcd", "2ofg", "3jqh", "4cup", "3enl", "3hsy"]


def places(xyz):
    return sorted(map(tuple, np.round(xyz, 3).tolist()))


@pytest.mark.parametrize("pdb_id", EXAMPLES)
def test_every_heavy_atom_is_where_gemmi_puts_it(pdb_id):
    theirs, ours = example(pdb_id), read(text_of(pdb_id))
    theirs.remove_hydrogens()
    theirs.remove_alternative_conformations()
    expected = {"protein": [], "other": [], "water": []}
    for site in theirs[0].all():
        entity = theirs.get_entity_of(theirs[0].get_subchain(site.residue.subchain))
        is_protein = entity.polymer_type == gemmi.PolymerType.PeptideL
        expected["water" if site.residue.is_water() else "protein" if is_protein else "other"].append(
            site.atom.pos.tolist()
        )
    found = {"protein": ours.atoms.xyz, "other": ours.others.atoms.xyz, "water": ours.waters}
    assert {kind: places(xyz) for kind, xyz in found.items()} == {
        kind: places(xyz) for kind, xyz in expected.items()
    }


@pytest.mark.parametrize("write", [as_cif, as_pdb])
def test_dna_and_a_metal_and_their_copies_1lcd(write):
    structure = read_structure(write(example("1lcd")), "x")
    molecules = structure.others.molecules
    assert [(m.kind, m.id, m.name, m.sequence) for m in molecules] == [
        ("dna", "B", "", "AATTGTGAGCG"),
        ("dna", "C", "", "CGCTCACAATT"),
        ("metal", "C", "NA", ""),
    ]
    assert len({m.entity for m in molecules} | {c.entity for c in structure.chains}) == 4
    (assembly,) = structure.assemblies
    assert (sorted(assembly.other_molecules), assembly.n_other_polymers) == ([0, 1, 2], 2)
    atoms = structure.others.atoms
    assert set(atoms.name[atoms.traits & Trait.NEGATIVE != 0]) == {b"OP1", b"OP2"}
    assert set(atoms.name[atoms.traits & Trait.DONOR != 0]) == {b"N1", b"N2", b"N3", b"N4", b"N6"}


@pytest.mark.parametrize(
    "names", [{"DA": "ADE", "DC": "CYT", "DG": "GUA", "DT": "THY"}, {"DA": "DA5", "DT": "DT3"}]
)
def test_nucleic_acids_under_force_fields_names_and_no_chain_ids(names):
    lines = [put(x[:66], 18, f"{names.get(x[17:20].strip(), x[17:20]):>3}  ") for x in atom_lines("1lcd")]
    structure = read([line for line in lines if line.startswith("ATOM")])
    assert [(m.kind, m.sequence) for m in structure.others.molecules] == [
        ("dna", "AATTGTGAGCG"),
        ("dna", "CGCTCACAATT"),
    ]
    assert ids(structure) == ["C"]


@pytest.mark.parametrize(
    ("residue", "names", "elements"),
    [
        ("CA", "CA", "Ca"),
        ("SOD", "SOD", "Na"),
        ("CL", "CL", "Cl"),
        ("HG", "HG", "Hg"),
        ("HEM", "FE NA CAA ND HHA", "Fe N C N"),
        ("ATP", "PA PB O1B", "P P O"),
        ("SOL", "C1 O1 C2 O2 C3 O3", "C O C O C O"),
        ("UNL", "C C C Cl O", "C C C Cl O"),
    ],
)
def test_elements_from_names_alone(residue, names, elements):
    lines = [
        f"HETATM    1 {name:4} {residue:>3} A 900    {3.0 * n:8.3f}   0.000   0.000"
        for n, name in enumerate(names.split())
    ]
    others = read([*atom_lines("1ubi")[:50], *lines]).others
    assert [gemmi.Element(int(number)).name for number in others.atoms.element] == elements.split()
    assert others.molecules[0].kind == ("metal" if elements in ("Ca", "Na", "Hg") else "ligand")


def test_a_legacy_ligand_goes_with_its_chain():
    text = re.sub("(FOLLOWING TO CHAINS:).*", r"\1 B", text_of("3hsy"))
    structure = read(text)
    listed = structure.assemblies[0].other_molecules.tolist()
    assert listed == [index for index, m in enumerate(structure.others.molecules) if m.id == "B"] != []


def inventory(structure):
    return Counter(
        (
            model.num,
            s.chain.name,
            str(s.residue.seqid),
            s.residue.name,
            s.atom.name,
            s.atom.altloc,
            s.atom.element.name,
            *np.round(
                [*s.atom.pos, s.atom.occ, s.atom.b_iso, s.atom.aniso.u11, s.atom.aniso.u23], 4
            ).tolist(),
        )
        for model in structure
        for s in model.all()
    )


@pytest.mark.parametrize("pdb_id", ["1lcd", "3jqh", "4cup", "3hsy"])
def test_the_whole_structure_has_every_atom_and_each_molecule_as_a_subchain(pdb_id):
    structure, whole = read_whole(example_path(pdb_id).read_bytes(), pdb_id)
    assert inventory(whole) == inventory(example(pdb_id))
    for member in [*structure.chains, *structure.others.molecules]:
        span = whole[0].get_subchain(member.label_id)
        assert span.length() == member.residues.stop - member.residues.start
        assert member.label_id in whole.get_entity_of(span).subchains
    again = read_structure(as_cif(whole), "x.cif")
    assert [chain.sequence for chain in again.chains] == [chain.sequence for chain in structure.chains]
    assert places(again.others.atoms.xyz) == places(structure.others.atoms.xyz)
