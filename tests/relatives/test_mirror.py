"""The whole of `ppiscale run` and `ppiscale show --store`, on real entries."""

import json

import gemmi
import pytest
from click.testing import CliRunner
from relatives.consistency import figures
from sweep.harness import select

import ppiscale
from ppiscale.commands.show import command as show

MANGANESE_DISMUTASE, COPPER_DISMUTASE, RECEIVER_DOMAIN = "1ix9", "1eqw", "1d5w"


@pytest.fixture
def dismutase(unpacked):
    return next(unpacked("mirror").glob(f"*/*/*{MANGANESE_DISMUTASE}*"))


def disguised(source, path):
    """The same crystal with other chain names, its molecules in another cell, and a monomer annotated."""
    structure = gemmi.read_structure(str(source))
    structure.assemblies.clear()
    shift = gemmi.Transform(gemmi.Mat33(), structure.cell.orthogonalize(gemmi.Fractional(2, -1, 1)))
    structure[0].transform_pos_and_adp(shift)
    for chain in structure[0]:
        chain.name = chr(ord("Z") - ord(chain.name[0]) % 26)
    monomer = (
        "REMARK 350 BIOMOLECULE: 1\n"
        f"REMARK 350 APPLY THE FOLLOWING TO CHAINS: {structure[0][0].name}\n"
        "REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000\n"
        "REMARK 350   BIOMT2   1  0.000000  1.000000  0.000000        0.00000\n"
        "REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000\n"
    )
    structure.raw_remarks = []
    path.write_text(monomer + structure.make_pdb_string())
    return path


def test_recurring_dimers_are_consistent_with_the_labels(store, shared):
    found = figures(store, shared / "labels")
    assert found["recurring_biological"] >= 0.98 * found["recurring"] > 100
    assert found["with_relative_recurring"] >= 0.85 * found["with_relative"] > 100
    assert found["right_added"] + found["false_removed"] >= found["false_added"] + found["right_removed"]


@pytest.mark.parametrize(
    ("pdb_id", "n_forms"), [(MANGANESE_DISMUTASE, 20), (COPPER_DISMUTASE, 12), (RECEIVER_DOMAIN, 4)]
)
def test_known_families_share_a_dimer(store, pdb_id, n_forms):
    sql = f"""SELECT max(n_annotating_forms) FROM family_interfaces
        WHERE family_id IN (SELECT family_id FROM family_entries WHERE entry_id = pdb_id('{pdb_id}'))"""
    assert select(store, sql)[0][0] >= n_forms


def test_c1s_with_and_without_its_third_domain_and_its_homolog_share_a_dimer(store):
    sql = """SELECT count(*), count(DISTINCT cluster_id) FROM interface_support
        WHERE interface_id = 1 AND entry_id IN (pdb_id('1nzi'), pdb_id('4lmf'), pdb_id('5ckn'))"""
    assert select(store, sql) == [(3, 1)]


def test_every_interface_has_one_row(store):
    sql = "SELECT entry_id, interface_id FROM {} ORDER BY ALL"
    assert select(store, sql.format("interface_support")) == select(store, sql.format("interfaces"))


def test_comparing_a_stored_entry_gives_the_stored_rows(store, dismutase):
    result = ppiscale.audit(dismutase, store=store)
    own = f"WHERE entry_id = pdb_id('{MANGANESE_DISMUTASE}') ORDER BY 1"
    assert [
        (row.interface_id, row.cluster_id, row.n_crystal_forms, row.n_related_forms) for row in result.support
    ] == (
        select(
            store,
            f"SELECT interface_id, cluster_id, n_crystal_forms, n_related_forms FROM interface_support {own}",
        )
    )
    assert [(row.assembly_id, row.reason) for row in result.assemblies] == (
        select(store, f"SELECT assembly_id, reason FROM assembly_verdicts {own}")
    )
    assert [row.p_biological for row in result.interfaces] == [
        row.p_biological for row in ppiscale.audit(dismutase).interfaces
    ]


def test_a_disguised_crystal_adds_no_form_and_its_monomer_disagrees(store, dismutase, tmp_path):
    files = sorted(store.rglob("*"))
    path = disguised(dismutase, tmp_path / "private.pdb")
    shown = json.loads(
        CliRunner().invoke(show, [str(path), "--store", str(store), "--format", "json"]).stdout
    )
    sql = f"""SELECT n_crystal_forms, n_related_forms FROM interface_support
        WHERE entry_id = pdb_id('{MANGANESE_DISMUTASE}')"""
    dimer = shown["support"][0]
    assert (dimer["n_crystal_forms"], dimer["n_related_forms"]) == select(
        store, f"{sql} AND interface_id = 1"
    )[0]
    assert [row["relative_id"] for row in shown["relatives"] if row["same_crystal_form"]] == ["pdb_00001ix9"]
    assert [(row["flagged"], row["relatives_verdict"]) for row in shown["assemblies"]] == [(True, "disagree")]
    assert sorted(store.rglob("*")) == files


def test_a_new_sequence_finds_its_family(store, dismutase, tmp_path):
    path = disguised(dismutase, tmp_path / "mutant.pdb")
    path.write_text(path.read_text().replace("LYS", "ARG").replace("ASP", "ASN"))
    result = ppiscale.audit(path, store=store)
    assert result.support[0].n_crystal_forms >= 15 and not any(row.same_protein for row in result.relatives)


def test_show_uses_a_store_only_when_asked(store, dismutase, tmp_path):
    runner = CliRunner(env={"PPISCALE_STORE": str(store)})
    assert "elatives" not in runner.invoke(show, [str(dismutase)]).stdout
    assert "homolog" in runner.invoke(show, [str(dismutase), "--store", str(store)]).stdout
    with pytest.raises(ppiscale.PpiscaleError, match="holds no published results"):
        ppiscale.audit(dismutase, store=tmp_path)


@pytest.mark.parametrize("name", ["mmCIF/lc/1lcd.cif.gz", "mmCIF/jq/3jqh.cif.gz"])
def test_a_structure_without_relatives_is_no_error(store, examples, name):
    result = ppiscale.audit(examples / "mirror" / name, store=store)
    assert result.relatives == [] and all(row.n_crystal_forms in (None, 1) for row in result.support)
