import csv
import gzip
import random
import re

import gemmi
import numpy as np
import pytest
from building import example_path
from dashboard.stores import enolase, ppiscale
from export.rebuilding import built_by_biotite, built_by_gemmi, faults, text_of, uncovered

from ppiscale import PpiscaleError, annotate, audit
from ppiscale.export.annotate import annotated

ASSEMBLY_CATEGORY = re.compile(r"_pdbx_struct_(assembly|oper_list)")


@pytest.fixture(scope="module")
def wrong(examples, tmp_path_factory):
    """Enolase with the wrong neighbour as its partner."""
    path = tmp_path_factory.mktemp("annotate") / "enolase.pdb"
    path.write_text(enolase(examples, correct=False))
    return path


def other_lines(text):
    return [line for line in text.splitlines(True) if not line.startswith((b"REMARK 300", b"REMARK 350"))]


def other_categories(text):
    block = gemmi.cif.read_string(text).sole_block()
    names = [name for name in block.get_mmcif_category_names() if not ASSEMBLY_CATEGORY.match(name)]
    return {name: block.get_mmcif_category(name, raw=True) for name in names}


def written(tmp_path, name, text, **choice):
    (tmp_path / name).write_bytes(text)
    annotate(tmp_path / name, out := tmp_path / f"new-{name}", **choice)
    return out


@pytest.mark.parametrize("name", ["out.pdb", "out.cif.gz"])
def test_a_flagged_file_gets_the_dimer_that_the_archive_has(wrong, tmp_path, name):
    result = audit(wrong)
    assert result.verdict.flagged
    assert faults(result, tmp_path / name) == []
    (ours,), (archives,) = built_by_gemmi(tmp_path / name), built_by_gemmi(example_path("3enl"))
    assert np.sort(ours, axis=0) == pytest.approx(np.sort(archives, axis=0), abs=0.01)


def test_a_sample_of_the_mirrors_wrong_entries_is_put_right(shared, unpacked, tmp_path):
    with (shared / "labels/assemblies.csv").open() as file:
        ids = sorted({row["pdb_id"] for row in csv.DictReader(file) if row["wrong"] == "True"})
    paths = [next(unpacked("mirror").rglob(f"*{key}.*")) for key in random.Random(0).sample(ids, 6)]
    flagged = [result for result in map(audit, paths) if result.verdict.flagged]
    assert len(flagged) >= 3
    for result in flagged:
        assert faults(result, tmp_path / ("out.cif" if ".cif" in result.source else "out.pdb")) == []


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_every_other_legacy_record_keeps_its_bytes(wrong, tmp_path, ending):
    text = (
        wrong.read_bytes().replace(b"JRNL        AUTH   ", b"JRNL        AUTH  \xe9").replace(b"\n", ending)
    )
    new = written(tmp_path, "a.pdb", text).read_bytes()
    assert other_lines(new) == other_lines(text)
    assert new.count(b"\n") == new.count(ending)


def test_every_other_mmcif_item_keeps_its_bytes(tmp_path):
    text = text_of(example_path("4cup"))
    note = b"# a note of the author's\n"
    text = text.replace(b"loop_\n_pdbx_struct_oper_list.id", note + b"loop_\n_pdbx_struct_oper_list.id")
    new = written(tmp_path, "a.cif", text).read_bytes()
    assert new.startswith(text[: text.index(b"_pdbx_struct_assembly.id")])
    assert new.endswith(text[text.index(b"_pdbx_version.entry_id") :])
    assert note in new
    assert other_categories(new) == other_categories(text)


def test_lone_carriage_returns_become_line_feeds(tmp_path):
    text = text_of(example_path("4cup"))
    new = written(tmp_path, "a.cif", text.replace(b"\n", b"\r")).read_bytes()
    assert new == written(tmp_path, "b.cif", text).read_bytes()


def test_items_that_share_a_line_keep_their_values(tmp_path):
    text = re.sub(rb"\n# *\n(_pdbx_struct_assembly.id)", rb" \1", text_of(example_path("4cup")))
    assert other_categories(written(tmp_path, "a.cif", text).read_bytes()) == other_categories(text)


@pytest.mark.parametrize("name", ["a.pdb", "a.cif"])
def test_a_file_from_refinement_gets_its_first_records(tmp_path, name):
    structure = gemmi.read_structure(str(example_path("3enl")))
    structure.setup_entities()
    structure.assemblies.clear()
    structure.raw_remarks = []
    text = structure.make_pdb_string() if name == "a.pdb" else structure.make_mmcif_document().as_string()
    out = written(tmp_path, name, text.encode())
    assert [len(atoms) for atoms in built_by_biotite(out)] == [2 * structure[0].count_atom_sites()]
    assert b"AUTHOR DETERMINED" not in out.read_bytes()
    assert b"author_and" not in out.read_bytes()


def test_each_copy_becomes_an_assembly_with_its_ligands_and_waters(tmp_path):
    result = audit(example_path("3hsy"))
    for name in ("a.pdb", "a.cif"):
        (out := tmp_path / name).write_bytes(annotated(result, name, candidate_id=1).data)
        sizes = [len(atoms) for atoms in built_by_biotite(out)]
        assert len(sizes) == 2
        assert sum(sizes) == gemmi.read_structure(result.source)[0].count_atom_sites()
        assert not uncovered(out)


def test_dna_stays_in_the_assembly(shared, tmp_path):
    result = audit(shared / "cases/1d66.pdb.gz")
    assert faults(result, out := tmp_path / "a.cif") == []
    assert b"tetrameric" in out.read_bytes()


def test_evidence_stays_with_its_assembly_and_goes_with_it(tmp_path):
    evidence = "_pdbx_struct_assembly_auth_evidence."
    items = {"id": "1", "assembly_id": "1", "experimental_support": "'gel filtration'"}
    text = text_of(example_path("4cup")) + "".join(f"{evidence}{k} {v}\n" for k, v in items.items()).encode()
    kept = written(tmp_path, "a.cif", text, assemblies=["1"])
    assert audit(kept).tables["assemblies"]["evidence"].to_pylist() == [["gel filtration"]]
    assert b"author_and_software" in kept.read_bytes()
    assert b"gel filtration" not in annotated(audit(tmp_path / "a.cif"), "b.cif", candidate_id=1).data


def test_a_frame_is_no_assembly_and_keeps_its_operators(tmp_path):
    document = gemmi.cif.read_string(text_of(example_path("4cup")))
    document[0].set_pair("_pdbx_struct_assembly.details", "'icosahedral asymmetric unit'")
    block = gemmi.cif.read(str(written(tmp_path, "a.cif", document.as_string().encode())))[0]
    rules = {
        row[0]: row.str(1)
        for row in block.find("_pdbx_struct_assembly_gen.", ["assembly_id", "oper_expression"])
    }
    assert rules["1"] == "1,2"
    assert rules["2"].startswith("3")
    assert list(block.find_values("_pdbx_struct_oper_list.vector[1]"))[1] == "80.3700000000"


def test_annotating_twice_changes_nothing_more(wrong, tmp_path):
    first = written(tmp_path, "a.pdb", wrong.read_bytes())
    assert written(tmp_path, "b.pdb", first.read_bytes()).read_bytes() == first.read_bytes()


def test_the_command_writes_a_chosen_prediction(wrong, tmp_path):
    second = audit(wrong).predicted_assemblies[1]
    result = ppiscale("annotate", wrong, "--predicted", 2, "--out", out := tmp_path / "new/a.PDB.gz")
    assert result.stdout == f"{out}\n"
    assert second.composition in result.stderr
    assert gzip.decompress(out.read_bytes()).count(b"BIOMT1") == second.subunits


def test_the_input_is_never_overwritten_by_any_name(wrong, tmp_path):
    before = wrong.read_bytes()
    (tmp_path / "soft.pdb").symlink_to(wrong)
    (tmp_path / "hard.pdb").hardlink_to(wrong)
    (tmp_path / "folder").symlink_to(wrong.parent)
    for out in (wrong, tmp_path / "soft.pdb", tmp_path / "hard.pdb", tmp_path / "folder" / wrong.name):
        for command in ("annotate", "report"):
            assert "never overwritten" in ppiscale(command, wrong, "--out", out).output
    assert wrong.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "choice", "cause"),
    [
        ("a.txt", {}, "must end in .cif or .pdb"),
        ("a.cif", {"predicted": 99}, "no predicted assembly 99"),
        ("a.cif", {"assemblies": ["7"]}, "no assembly '7'; it has 1"),
        ("a.cif", {"predicted": 1, "assemblies": ["1"]}, "not both"),
    ],
)
def test_mistakes_are_named_and_write_nothing(wrong, tmp_path, name, choice, cause):
    with pytest.raises(PpiscaleError, match=cause):
        annotate(wrong, tmp_path / name, **choice)
    assert not list(tmp_path.iterdir())


def test_what_the_legacy_format_cannot_name_is_sent_to_mmcif(wrong, tmp_path):
    blank = re.sub(rb"(?m)^((?:ATOM  |HETATM|TER   ).{15})A", rb"\1 ", wrong.read_bytes())
    with pytest.raises(PpiscaleError, match=r"no id of its own.*write a \.cif file"):
        written(tmp_path, "blank.pdb", blank)
    annotate(tmp_path / "blank.pdb", tmp_path / "named.cif")
    assert [row.subunits for row in audit(tmp_path / "named.cif").assemblies] == [2]

    structure = gemmi.read_structure(str(example_path("4cup")))
    structure.rename_chain("A", "ABC")
    structure.make_mmcif_document().write_file(str(tmp_path / "long.cif"))
    with pytest.raises(PpiscaleError, match="cannot hold the chain id ABC"):
        annotate(tmp_path / "long.cif", tmp_path / "long.pdb")
