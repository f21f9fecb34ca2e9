"""A file that was cut off fails, and one that was edited on purpose does not."""

import re

import pytest
from building import as_cif, as_pdb, example
from editing import ids, proteins, read, text_of

from ppiscale.errors import StructureError


def summary(structure):
    copies = [(a.id, a.chains.tolist(), a.other_molecules.tolist(), a.problem) for a in structure.assemblies]
    return proteins(structure), len(structure.others.atoms.b), copies


@pytest.mark.parametrize("pdb_id", ["1a7g", "1a8o", "3jqh", "4zhl", "4cup", "1ubi", "3enl"])
def test_a_cut_at_any_line_end_fails_or_loses_nothing(pdb_id):
    text = text_of(pdb_id)
    whole, ends = summary(read(text)), [found.end() for found in re.finditer("\n", text)]
    first_atom = text.index("\nATOM")
    after_categories = [
        found.end() for found in re.finditer(r"\n(#|TER).*\n", text) if found.end() > first_atom
    ]
    causes = set()
    for end in ends[:: len(ends) // 40] + after_categories:
        try:
            assert summary(read(text[:end])) == whole, f"cut after {text[end - 80 : end]!r}"
        except StructureError as error:
            causes.add("truncated" in str(error))
    assert True in causes


@pytest.mark.parametrize("pdb_id", ["4zhl", "3hsy"])
def test_stripped_waters_and_ligands_leave_the_assemblies_whole(pdb_id):
    text = text_of(pdb_id)
    edited = read(re.sub(r"HETATM.*\n", "", text))
    assert proteins(edited) == proteins(read(text))
    assert [assembly.problem for assembly in edited.assemblies] == [None]


@pytest.mark.parametrize(("pdb_id", "last"), [("4zhl", "#"), ("3enl", "CONECT")])
def test_a_complete_file_needs_no_closing_line(pdb_id, last):
    text = text_of(pdb_id)
    assert summary(read(text[: text.rindex(f"\n{last}")])) == summary(read(text))


@pytest.mark.parametrize(
    ("pdb_id", "rows", "left"),
    [("3hsy", r"(ATOM  |ANISOU|TER   ).{15}B.*\n", "A"), ("4zhl", r"ATOM .* P +\S+ +1 *\n", "U")],
)
def test_an_assembly_that_names_a_removed_chain_is_not_built(pdb_id, rows, left):
    structure = read(re.sub(rows, "", text_of(pdb_id)))
    assert ids(structure) == [left]
    assert structure.assemblies[0].problem == "it names chain B, which the file lacks"


@pytest.mark.parametrize(("write", "pdb_id", "chain"), [(as_cif, "4zhl", "P"), (as_pdb, "3hsy", "B")])
def test_the_same_after_a_program_rewrote_the_header(write, pdb_id, chain):
    structure = example(pdb_id)
    structure.remove_waters()
    assert read(write(structure).decode()).assemblies[0].problem is None
    structure[0].remove_chain(chain)
    assert "which the file lacks" in read(write(structure).decode()).assemblies[0].problem
