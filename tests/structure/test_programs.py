"""Files as other programs write them give the result of the clean file."""

import io
import re
from itertools import groupby

import gemmi
import numpy as np
import pytest
from biotite.structure.io import pdb, pdbx
from building import as_cif, as_pdb, example
from editing import atom_lines, chain_lines, ids, moved, number, proteins, put, read, text_of
from hypothesis import given
from hypothesis import strategies as st

from ppiscale.errors import StructureError
from ppiscale.structure.read import read_structure

A, B = chain_lines("3hsy", "A")[:600], chain_lines("3hsy", "B")[:700]
A, B = ([line for line in lines if number(line) < number(lines[-1])] for lines in (A, B))
HETERO = [line for line in atom_lines("3hsy") if line.startswith("HETATM")][:150]
CLEAN = [*A, "TER", *B, "TER", *HETERO, "END"]


def each(edit):
    return lambda lines: [edit(line) if line[:4] in ("ATOM", "HETA") else line for line in lines]


def renamed(**names):
    return each(lambda line: put(line, 18, f"{names[line[17:20]]:4}") if line[17:20] in names else line)


def without(*records):
    return lambda lines: [line for line in lines if not line.startswith(records)]


def blank(lines):
    return each(lambda line: put(line, 22, " "))(lines)


def numbered_through(lines):
    residues = groupby(lines, lambda line: line[17:27])
    return [
        put(line, 23, f"{n:4}") if len(line) > 30 else line
        for n, (_, own) in enumerate(residues, 1)
        for line in own
    ]


def hydrogens(lines, name):
    return [put(put(line, 13, name), 77, "  ") for line in moved(lines, (1, 0, 0)) if line[12:16] == " CA "]


def autodock(line):
    kind = {"O": "OA", "N": "NA", "S": "SA", "C": "A "}.get(line[77], "C ")
    return f"{line[:66]}    {int(line[6:11]) % 700 / 1000 - 0.35:+6.3f} {kind}"


def residue_at_a_time(lines):
    return [row for _, own in groupby(lines, lambda line: line[17:27]) for row in (*own, "TER")]


EDITS = {
    "no TER": without("TER"),
    "TER after every residue": residue_at_a_time,
    "everything HETATM": each(lambda line: put(line, 1, "HETATM")),
    "everything ATOM, no TER": lambda lines: each(lambda line: put(line, 1, "ATOM  "))(without("TER")(lines)),
    "leucines HETATM": each(lambda line: put(line, 1, "HETATM") if " LEU " in line else line),
    "ligands and waters first": lambda _: [*HETERO, "TER", *A, *B],
    "ligands within a chain": lambda _: [*A, *[x for x in HETERO if x[21] == "A"], *B],
    "waters between residues": lambda _: [
        *[x for x in A if number(x) < 30],
        *HETERO[::-1],
        *[x for x in A if number(x) >= 30],
        *B,
    ],
    "chains interleaved": lambda _: sorted(A + B, key=number),
    "side chains after the backbone": lambda _: [
        *sorted(A, key=lambda x: x[13:15] == "CZ" and x[17:20] == "PHE"),
        *B,
    ],
    "hydrogens last": lambda lines: [*lines[:-1], *hydrogens(A, "1HA "), *hydrogens(B, "HG21")],
    "no elements": each(lambda line: line[:66]),
    "only coordinates": each(lambda line: line[:54]),
    "elements from the first two letters": each(lambda line: put(line, 77, line[13:15].rstrip().rjust(2))),
    "left-justified names": each(lambda line: put(line[:66], 13, f"{line[12:16].strip():4}")),
    "lower-case records": each(lambda line: line[:6].lower() + line[6:]),
    "Amber": lambda lines: blank(numbered_through(renamed(HIS="HIE", CYS="CYX", HOH="WAT")(lines))),
    "GROMACS": lambda lines: blank(without("TER")(renamed(HIS="HISE", LYS="LYSH", HOH="SOL")(lines))),
    "GROMACS, numbered through": lambda lines: blank(numbered_through(without("TER")(lines))),
    "CHARMM": lambda lines: blank(
        each(lambda line: put(line[:76], 73, f"PRO{line[21]}"))(renamed(HIS="HSD", HOH="TIP3")(lines))
    ),
    "CHARMM-GUI": lambda lines: each(lambda line: put(put(line, 73, f"PRO{line[21]}"), 22, "P"))(
        without("TER")(lines)
    ),
    "AutoDock": each(autodock),
    "PQR": each(lambda line: f"{line[:54]} {int(line[6:11]) % 9 / 10 - 0.5:7.4f} 1.8240"),
    "one id for both": each(lambda line: put(line, 22, "A")),
    "one id, second numbered from 1000": each(
        lambda line: put(line, 22, f"A{number(line) + 1000:4}") if line[21] == "B" else line
    ),
    "two-letter ids": each(lambda line: put(line, 21, "X")),
    "serials overflow": each(lambda line: put(line, 7, "*****")),
    "hybrid-36 numbers": each(lambda line: put(line, 23, "A" + np.base_repr(number(line), 36).zfill(3))),
    "END between partners": lambda _: [*A, "END", "HEADER lig.pdb", *B, "END"],
    "partners as models": lambda _: ["MODEL        1", *A, "ENDMDL", "MODEL        2", *B, "ENDMDL"],
    "stray ANISOU": lambda lines: (
        ["ANISOU    1  N   XXX Z   1     2406   1892   1614    198    519   -328"] * 2 + lines
    ),
    "old Mac line ends": lambda lines: "\r".join(lines),
    "empty lines": lambda lines: "\n\n".join(lines),
}


def unordered(structure):
    return [
        (codes, np.sort(np.frombuffer(atoms).reshape(-1, 6), axis=0).tobytes())
        for codes, atoms in proteins(structure)
    ]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_changes_no_protein(edit):
    found = read(EDITS[edit](CLEAN))
    assert unordered(found) == unordered(read(CLEAN))
    assert (found.n_models, found.atoms.occupancy.min() > 0) == (1, True)


@pytest.mark.parametrize(
    "edit", ["everything ATOM, no TER", "no elements", "Amber", "CHARMM", "left-justified names"]
)
def test_an_edit_changes_no_ligand_or_water(edit):
    clean, found = read(CLEAN), read(EDITS[edit](CLEAN))
    assert len(clean.others.molecules) > 1
    assert sorted(m.name for m in found.others.molecules) == sorted(m.name for m in clean.others.molecules)
    assert sorted(found.others.atoms.element) == sorted(clean.others.atoms.element)
    np.testing.assert_array_equal(found.waters, clean.waters)


@given(st.integers(0, 2**32 - 1))
def test_ter_and_hetatm_anywhere_change_nothing(seed):
    random, lines = np.random.default_rng(seed), []
    for _, residue in groupby(A + B, lambda line: line[17:27]):
        record = random.choice(["ATOM  ", "HETATM"], p=[0.8, 0.2])
        lines += [record + line[6:] for line in residue] + ["TER"] * (random.random() < 0.1)
    assert proteins(read(lines)) == proteins(read(CLEAN))


@pytest.mark.parametrize("rename", [list, blank])
def test_ter_at_a_gap_does_not_end_the_chain(rename):
    before, after = [x for x in A if number(x) < 30], [x for x in A if number(x) > 35]
    found = read(rename([*before, "TER", *after, "TER", *B]))
    assert proteins(found) == proteins(read([*before, *after, *B]))
    assert ids(found) == ["A", "B"]


@pytest.mark.parametrize("header", [True, False])
def test_selenomethionines_listed_with_the_ligands_return_to_their_places(header):
    lines = [put(line, 1, "HETATM") if " MSE " in line else line for line in atom_lines("1a8o")]
    sequence = [line for line in as_pdb(example("1a8o")).decode().splitlines() if line.startswith("SEQRES")]
    atoms, hetero = ([line for line in lines if line.startswith(record)] for record in ("ATOM", "HETATM"))
    found = read([*sequence * header, *atoms, "TER", *hetero])
    assert proteins(found) == proteins(read(lines))
    assert found.residues.position.tolist() == list(range(1, 71))


@pytest.mark.parametrize("record", ["ATOM  ", "HETATM"])
def test_a_free_amino_acid_is_a_ligand(record):
    glycine = moved([x for x in A if " GLY " in x][:4], (40, 0, 0))
    glycine.append(put(moved(glycine[3:], (1, 1, 1))[0], 13, " OXT"))
    found = read([*A, *(record + put(line, 23, f"{number(A[-1]) + 1:4}")[6:] for line in glycine), *B])
    assert proteins(found) == proteins(read(CLEAN))
    assert [(m.kind, m.id, m.name) for m in found.others.molecules] == [("ligand", "A", "GLY")]


def test_a_residue_of_unknown_name_and_atoms_stays_by_its_bonds():
    found = read(
        [put(put(x, 18, "ZZZ"), 15, f"{n % 90:02}") if number(x) in (20, 21) else x for n, x in enumerate(A)]
    )
    assert (len(found.atoms.b), found.chains[0].sequence.count("X"), found.others.molecules) == (
        len(A),
        2,
        [],
    )


@pytest.mark.parametrize("names", [("OT1", "OT2"), ("OC1", "OC2"), ("O1", "O2")])
def test_force_fields_names_for_the_last_oxygens(names):
    lines = chain_lines("1ubi", "A")
    renames = dict(zip((" O  ", " OXT"), names, strict=True))
    edited = [
        put(x, 14, f"{renames[x[12:16]]:3}") if number(x) == 76 and x[12:16] in renames else x for x in lines
    ]
    assert edited != lines
    assert proteins(read(edited)) == proteins(read(lines))


@pytest.mark.parametrize(
    ("opening", "closing"),
    [([], ["END"]), (["MODEL        1"], ["ENDMDL"]), (["MODEL"], []), ([], ["ENDMDL"])],
)
def test_frames_are_alternatives(opening, closing):
    frames = [[*opening, *moved(A + B, (0.7 * n, 0, 0)), *closing] for n in range(3)]
    found = read([line for frame in frames for line in frame])
    assert (proteins(found), found.n_models) == (proteins(read(CLEAN)), 3)


def test_equal_partners_after_end_are_two_chains_and_keep_their_ligands():
    ligand = [line for line in HETERO if " HOH " not in line][:3]
    one = [*A, *(put(line, 22, "A") for line in ligand)]
    found = read([*one, "END", *moved(one, (60, 0, 0)), "END"])
    assert (ids(found), [m.id for m in found.others.molecules], found.n_models) == (
        ["A", "A-2"],
        ["A", "A-2"],
        1,
    )


def columns_of(lines):
    structure = gemmi.read_pdb_string("\n".join(lines))
    structure.setup_entities()
    return structure.make_mmcif_block().get_mmcif_category("_atom_site.", raw=True)


def loop(columns, name="x", indent=""):
    tags = "".join(f"{indent}_atom_site.{tag}\n" for tag in columns)
    return f"data_{name}\nloop_\n{tags}" + "".join(
        f"{indent}{' '.join(row)}\n" for row in zip(*columns.values(), strict=True)
    )


@pytest.mark.parametrize(
    "absent",
    ["group_PDB", "id", "type_symbol", "label_alt_id", "label_asym_id", "auth_asym_id", "auth_seq_id",
     "label_seq_id label_entity_id occupancy B_iso_or_equiv pdbx_PDB_ins_code pdbx_PDB_model_num"],
)  # fmt: skip
def test_optional_columns(absent):
    columns = columns_of(CLEAN) | {"label_seq_id": columns_of(CLEAN)["auth_seq_id"]}
    found = read(loop({tag: values for tag, values in columns.items() if tag not in absent.split()}))
    assert proteins(found) == proteins(read(CLEAN))


def test_mmcif_syntax_as_phenix_and_others_write_it():
    columns = columns_of(CLEAN)
    columns["Cartn_x"] = [f"{float(value):.5e}" for value in columns["Cartn_x"]]
    columns["Cartn_y"] = [f"{value}(2)\n# a comment\n" for value in columns["Cartn_y"]]
    columns["label_atom_id"] = [f'"{value}"' for value in columns["label_atom_id"]]
    columns["label_asym_id"] = [f"seg_{value}" for value in columns["auth_asym_id"]]
    text = "# written by a program\n" + loop(
        {tag.lower(): values for tag, values in columns.items()}, indent="  "
    )
    found, clean = read(text + "_cell.entry_id x"), read(CLEAN)
    np.testing.assert_allclose(found.atoms.xyz, clean.atoms.xyz, atol=1e-9)
    assert found.atoms.name.tolist() == clean.atoms.name.tolist()


def test_a_label_for_each_run_of_records_as_biopython_writes():
    columns = columns_of(put(line, 1, "HETATM") if " LEU " in line else line for line in CLEAN)
    runs = groupby(
        zip(columns["auth_asym_id"], columns["label_comp_id"], strict=True), lambda x: (x[0], x[1] == "LEU")
    )
    columns["label_asym_id"] = [f"L{n}" for n, (_, rows) in enumerate(runs) for _ in rows]
    assert proteins(read(loop(columns))) == proteins(read(CLEAN))


def test_blocks_are_objects_or_restraints_or_alternatives():
    restraints = "data_comp_list\nloop_\n_chem_comp.id\nGOL\n"
    first, second = loop(columns_of(A), "obj"), loop(columns_of(B), "obj")
    assert proteins(read(restraints + first + second + restraints)) == proteins(read(CLEAN))
    superposed = read(first + loop(columns_of(moved(A, (0.5, 0, 0)))))
    assert (ids(superposed), superposed.n_models) == (["A"], 2)


@pytest.mark.parametrize("module", [pdb, pdbx])
def test_files_that_biotite_wrote(module):
    atoms = pdbx.get_structure(pdbx.CIFFile.read(io.StringIO(text_of("1a8o"))), model=1)
    file, text = pdb.PDBFile() if module is pdb else pdbx.CIFFile(), io.StringIO()
    module.set_structure(file, atoms)
    file.write(text)
    assert proteins(read(text.getvalue())) == proteins(read(text_of("1a8o")))


def test_mmcif_converted_from_a_file_with_a_misplaced_ter():
    structure = gemmi.read_pdb_string(
        "\n".join([*[x for x in A if number(x) < 30], "TER", *[x for x in A if number(x) >= 30]])
    )
    structure.setup_entities()
    assert proteins(read_structure(as_cif(structure), "x.cif")) == proteins(read(A))


@pytest.mark.parametrize("pdb_id", ["1a8o", "3enl"])
def test_a_latin_1_byte_spoils_only_itself(pdb_id):
    title = read(text_of(pdb_id)).metadata.title
    first = title.split()[0]
    data = re.sub(rf"((?:TITLE +|_struct.title\s+[';]?)){first}", rf"\1{first}Å", text_of(pdb_id)).encode(
        "latin-1"
    )
    assert read_structure(data, "x").metadata.title == title.replace(
        first, f"{first}\N{REPLACEMENT CHARACTER}", 1
    )


def test_a_cap_listed_with_the_ligands_returns_to_its_chain():
    cap = [
        put(put(x, 1, "HETATM"), 18, "ZZ9")
        for x in A
        if number(x) == number(A[0]) and x[13:15] in ("C ", "O ")
    ]
    rest = [x for x in A if number(x) > number(A[0])]
    assert proteins(read([*rest, "TER", *B, "TER", *cap])) == proteins(read([*cap, *rest, *B]))
    assert read([*rest, *cap]).residues.name[0] == b"ZZ9"


def test_conformations_of_one_copy_do_not_join_another_of_the_same_id():
    copy = [put(x, 17, "A") if number(x) == 20 else x for x in moved(A, (60, 0, 0))]
    assert [chain.atoms.stop - chain.atoms.start for chain in read([*A, *copy]).chains] == [len(A)] * 2


def test_a_mate_that_the_header_does_not_know_is_the_same_protein():
    text = text_of("3enl")
    mate = [put(line, 22, "M") for line in moved(chain_lines("3enl", "A")[40:], (0, 0, 200))]
    chains = read([text[: text.index("\nCONECT")], *mate, "END"]).chains
    assert [(chain.id, chain.entity, chain.uniprot_id) for chain in chains] == [
        ("A", 1, "P00924"),
        ("M", 1, "P00924"),
    ]


@pytest.mark.parametrize("entries", [("1ubi", "3enl"), ("2xhe", "4cup")])
def test_two_entries_in_one_file_keep_their_own_sequences(entries):
    first, second = (text_of(pdb_id) for pdb_id in entries)
    chains = {chain.id: chain for chain in read(first + second).chains}
    assert chains["A"].sequence == read(first).chains[0].sequence
    assert chains["A-2"].sequence in read(second).chains[0].sequence
    assert chains["A-2"].description is None


def test_columns_that_have_slipped_are_refused():
    with pytest.raises(StructureError, match="atom 3 is missing, out of its columns"):
        read([*A[:2], A[2][:30] + " " + A[2][30:], *A[3:]])
