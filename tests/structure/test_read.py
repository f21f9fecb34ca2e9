import gzip
import io
from datetime import date

import gemmi
import numpy as np
import pytest
from biotite.structure.io import pdbx
from building import as_cif, as_pdb, atom_line, ball, example, example_path, tables_of, trace
from hypothesis import given
from hypothesis import strategies as st

from ppiscale.errors import StructureError
from ppiscale.structure import parse
from ppiscale.structure.read import read_structure
from ppiscale.structure.sequences import merge_copies

CELL = "CRYST1   30.000   30.000   30.000  90.00  90.00  90.00 P 21 21 21\n"


def read(pdb_id):
    return read_structure(example_path(pdb_id).read_bytes(), pdb_id)


def test_mmcif_header():
    structure = read("4cup")
    assert structure.metadata.title.startswith("Crystal structure of human BAZ2B")
    assert (structure.metadata.method, structure.metadata.resolution) == ("X-RAY DIFFRACTION", 1.88)
    assert structure.metadata.deposited == date(2014, 3, 21)
    assert structure.chains[0].uniprot_id == "Q9UIF8"
    (assembly,) = structure.assemblies
    assert (assembly.by_author, assembly.by_software, assembly.software) == (True, True, "PISA")


def test_legacy_header():
    structure = read("3enl")
    assert (structure.chains[0].description, structure.chains[0].uniprot_id) == ("ENOLASE", "P00924")
    assert structure.metadata.deposited == date(1990, 11, 13)
    assert structure.metadata.deposited < structure.metadata.released < structure.metadata.revised
    assert len(structure.chains[0].sequence) == 436


@pytest.mark.parametrize("pdb_id", ["1a8o", "1gbt", "2xhe", "4zhl"])
def test_atoms_agree_with_biotite(pdb_id):
    block = pdbx.CIFFile.read(io.StringIO(gzip.decompress(example_path(pdb_id).read_bytes()).decode()))
    theirs = pdbx.get_structure(block, model=1, extra_fields=["label_seq_id"])
    theirs = theirs[(theirs.label_seq_id != ".") & (theirs.element != "H")]
    ours = read(pdb_id)
    np.testing.assert_allclose(ours.atoms.xyz, theirs.coord, atol=1e-4)
    np.testing.assert_array_equal(ours.residues.position[ours.atoms.residue], theirs.label_seq_id.astype(int))
    np.testing.assert_array_equal(ours.residues.icode[ours.atoms.residue].astype(str), theirs.ins_code)


def binary_cif(structure):
    text, binary = pdbx.CIFFile.read(io.StringIO(as_cif(structure).decode())), io.BytesIO()
    categories = {
        name: pdbx.BinaryCIFCategory({key: column.as_array(str) for key, column in category.items()})
        for name, category in text.block.items()
    }
    pdbx.BinaryCIFFile({"entry": pdbx.BinaryCIFBlock(categories)}).write(binary)
    return binary.getvalue()


@pytest.mark.parametrize(
    "write",
    [
        as_pdb,
        binary_cif,
        lambda structure: structure.make_mmcif_document().as_json(mmjson=True).encode(),
        lambda structure: gzip.compress(as_cif(structure)),
        lambda structure: b"\xef\xbb\xbf" + as_cif(structure).replace(b"\n", b"\r\n"),
        lambda structure: as_pdb(structure).replace(b"\n", b"\r\n"),
    ],
)
def test_every_format_gives_the_same_interfaces(write):
    structure = example("4zhl")
    expected, found = (tables_of(data) for data in (as_cif(structure), write(structure)))
    for table, columns in [
        ("interfaces", ("chain1", "operator", "area", "sum_b")),
        ("assemblies", ("chains",)),
    ]:
        assert [[row[c] for c in columns] for row in found[table]] == [
            [row[c] for c in columns] for row in expected[table]
        ]


def test_selenomethionine_stays_in_its_chain_1a8o():
    structure = read("1a8o")
    assert structure.chains[0].sequence.startswith("MDIRQGPKEP")
    assert structure.residues.name[0] == b"MSE"


def test_one_conformer_and_one_residue_type_per_position():
    lines = [
        atom_line(1, "CA", "SER", "A", 1, (0, 0, 0), altloc="A", occupancy=0.5),
        atom_line(2, "CA", "PRO", "A", 1, (0.2, 0, 0), altloc="B", occupancy=0.5),
        atom_line(3, "CA", "ALA", "A", 2, (3.8, 0, 0), altloc="A", occupancy=0.5),
        atom_line(4, "CA", "ALA", "A", 2, (3.9, 0, 0), altloc="B", occupancy=0.5),
        atom_line(5, "CA", "GLY", "A", 2, (7.6, 0, 0), icode="A"),
    ]
    structure = read_structure("".join(lines).encode(), "x.pdb")
    assert structure.chains[0].sequence == "SAG"
    assert structure.atoms.xyz[:, 0].tolist() == [0, 3.8, 7.6]


def test_chains_told_apart_only_by_ter_1shf():
    data = trace({"A": ball()}) + trace({"A": ball(centre=(19, 0, 0))})
    assert [chain.id for chain in read_structure(data, "x.pdb").chains] == ["A", "A-2"]


def test_segments_are_chains():
    copies = [trace({" ": ball(centre=(19 * n, 0, 0))}).decode().splitlines()[:-1] for n in (0, 1)]
    segments = "".join(
        f"{line[:72]}PRO{name}{line[76:]}\n" for name, copy in zip("AB", copies, strict=True) for line in copy
    )
    assert [chain.id for chain in read_structure(segments.encode(), "x.pdb").chains] == ["PROA", "PROB"]


def test_simulation_names_for_residues_and_water():
    residues = ["HIE", "CYX", "ALA", "ALA", *["SOL"] * 50]
    lines = [
        atom_line(n, "OW" if name == "SOL" else "CA", name, " ", n, (3.8 * n, 0, 0))
        for n, name in enumerate(residues)
    ]
    assert read_structure("".join(lines).encode(), "x.pdb").chains[0].sequence == "HCAA"


def test_biounit_models_are_copies_and_have_no_lattice():
    models = [b"MODEL %8d\n" % n + trace({"A": ball(centre=(19 * n, 0, 0))}) + b"ENDMDL\n" for n in (1, 2)]
    data = CELL.encode() + b"".join(models)
    expanded = read_structure(data, "1abc.pdb1")
    assert ([chain.id for chain in expanded.chains], expanded.crystal) == (["A", "A-2"], None)
    ensemble = read_structure(data, "1abc.pdb")
    assert (len(ensemble.chains), ensemble.n_models, expanded.n_models) == (1, 2, 1)


@pytest.mark.parametrize("record", ["ATOM  ", "HETATM"])
def test_ligands_before_ter_are_no_residues_but_a_cap_is(record):
    chain = trace({"A": [(3.8 * n, 0, 0) for n in range(8)]}).decode().removesuffix("TER\n")
    others = [
        record + atom_line(9, "N", "NH2", "A", 9, (27.9, 0, 0))[6:],
        record + atom_line(10, "S", "SO4", "A", 10, (10, 5, 0))[6:],
        "HETATM" + atom_line(11, "CA", "GLU", "A", 11, (20, 5, 0))[6:],
    ]
    structure = read_structure("".join([chain, *others, "TER\n"]).encode(), "x.pdb")
    assert structure.residues.name.tolist() == [b"ALA"] * 8 + [b"NH2"]
    assert len(structure.atoms.b) == 9


def test_line_numbers_in_the_last_columns_1gdr():
    lines = [
        "HEADER    HYDROLASE".ljust(50) + "31-AUG-93   1ABC",
        *trace({"A": ball()}).decode().splitlines(),
    ]
    data = "".join(f"{line[:72]:72}1ABC{number:4d}\n" for number, line in enumerate(lines, 1))
    assert len(read_structure(data.encode(), "x.ent").atoms.b) == len(ball())


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("", "no unit cell"),
        ("CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1\n", "no unit cell"),
        ("EXPDTA    ELECTRON MICROSCOPY\n" + CELL, "electron microscopy"),
        ("CRYST1    3.000    3.000    3.000  90.00  90.00  90.00 P 2\n", "too small"),
        ("CRYST1  300.000  300.000  300.000  90.00  90.00  90.00 P 1\n", "box"),
        ("CRYST1   30.000   40.000   50.000  90.00  90.00  90.00 P 4\n", "does not fit"),
        (CELL.replace("P 21 21 21", "Q 7"), "'Q 7' is unknown"),
    ],
)
def test_no_lattice_has_a_reason(header, reason):
    structure = read_structure(trace({"A": ball()}, header), "x.pdb")
    assert structure.crystal is None
    assert reason in structure.no_lattice_reason


def test_a_setting_that_gemmi_lacks():
    header = "CRYST1   90.000   90.000   30.000  90.00  90.00  90.00 C 4 21 2\n"
    assert len(read_structure(trace({"A": ball(4, (12, 5, 7))}, header), "x.pdb").crystal.operators) == 16


@pytest.mark.parametrize(
    ("header", "b", "reason"),
    [
        (CELL, 30.0, "equal"),
        ("", None, "pLDDT"),
        ("EXPDTA    SOLUTION NMR\n", None, "does not measure"),
        ("REMARK   3   ATOM RECORD CONTAINS RESIDUAL B FACTORS ONLY\n" + CELL, None, "TLS"),
        ("REMARK   3   B VALUE TYPE : LIKELY RESIDUAL\n" + CELL, None, "TLS"),
    ],
)
def test_b_features_are_null_with_a_reason(header, b, reason):
    row = tables_of(trace({"A": ball(), "B": ball(centre=(18, 0, 0))}, header, b))["interfaces"][0]
    assert [row[name] for name in ("sum_b", "avg_sum_b", "no_b", "avg_no_b", "avg_sum_b_no_b")] == [None] * 5
    assert reason in row["no_b_reason"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b"\n"), "empty"),
        (example_path("1a8o").read_bytes()[:9000], "truncated"),
        (gzip.decompress(example_path("1a8o").read_bytes())[:60000], "cannot be read"),
        (gzip.decompress(example_path("3enl").read_bytes())[: 81 * 2000], "truncated"),
        (b"<html>Not found</html>\n", "not a structure"),
        (b"data_x\nloop_\n_refln.index_h\n1\n2\n", "structure factors"),
        (
            trace({"A": ball()})
            .replace(b"  1.00", b"     n", 1)
            .replace(b"ALA A   2    ", b"ALA A   2    nan     ", 1),
            "coordinate",
        ),
    ],
    ids=range(8),
)
def test_bad_files_name_themselves_and_the_cause(data, cause):
    with pytest.raises(StructureError, match=f"^bad.file: .*{cause}"):
        read_structure(data, "bad.file")


def test_a_gzip_bomb_is_refused(monkeypatch):
    monkeypatch.setattr(parse, "MAX_TEXT_BYTES", 1 << 20)
    with pytest.raises(StructureError, match="limit of 1 MB"):
        read_structure(gzip.compress(b" " * (20 << 20)), "bomb.cif.gz")


SOURCES = [gzip.decompress(example_path(pdb_id).read_bytes()).splitlines() for pdb_id in ("3jqh", "1ubi")]


@given(st.sampled_from([0, 1]), st.integers(0, 2**32 - 1))
def test_a_damaged_file_gives_rows_or_a_structure_error(source, seed):
    random, lines = np.random.default_rng(seed), list(SOURCES[source])
    for _ in range(random.integers(1, 6)):
        place = random.integers(len(lines))
        line = bytearray(lines[place] or b" ")
        line[random.integers(len(line))] = random.choice(list(b"?.-9 A(\xff"))
        lines[place] = bytes(line) if random.random() < 0.8 else b""
    try:
        assert tables_of(b"\n".join(lines), "damaged")["entries"][0]["status"] in ("ok", "skipped")
    except StructureError as error:
        assert str(error).startswith("damaged: ")


def test_copies_share_positions_without_seqres_and_with_other_numbering():
    structure = example("3hsy")
    structure.clear_sequences()
    for residue in structure[0]["B"]:
        residue.seqid = gemmi.SeqId(residue.seqid.num + 1000, " ")
    tables = tables_of(as_pdb(structure))
    assert [chain["entity"] for chain in tables["chains"]] == [1, 1]
    assert tables["interfaces"][0]["twofold"]


def test_merged_copies_keep_every_residue_and_leave_other_proteins_apart():
    whole = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
    chains = [whole[3:], whole[:30] + whole[35:-4], whole[::-1]]
    placed = merge_copies(chains)
    assert [sequence for sequence, _ in placed] == [whole, whole, whole[::-1]]
    for chain, (sequence, positions) in zip(chains, placed, strict=True):
        assert "".join(sequence[position - 1] for position in positions) == chain
