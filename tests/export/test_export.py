import csv
import gzip
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import gemmi
import numpy as np
import pyarrow as pa
import pytest
from biotite.structure import sasa
from biotite.structure.io import pdbx
from dashboard.stores import ppiscale
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import cKDTree

from ppiscale import PpiscaleError, open_store
from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.export.coordinates import build_mmcif, chain_names, file_stem, read_source
from ppiscale.export.scripts import chimerax_script, pymol_script
from ppiscale.export.targets import Recipe, Target, find_entry
from ppiscale.structure.read import read_structure


def export_query(store, folder, sql):
    result = ppiscale("export", "--store", store, "--out", folder, "--query", "-", input=sql)
    with (folder / "index.csv").open(encoding="utf-8-sig", newline="") as file:
        return result, list(csv.DictReader(file))


def read_atoms(path):
    return pdbx.get_structure(pdbx.CIFFile.read(path), model=1)


def recipe_for(source, chains, kind="candidate", key="1"):
    transforms = np.tile(np.eye(4)[:3], (len(chains), 1, 1))
    return Recipe(Target("test", kind, key), str(source), None, chains, transforms)


def test_exported_interfaces_bury_the_stored_area_by_biotites_measure(store, tmp_path):
    sql = "SELECT entry_id, interface_id, area FROM interfaces WHERE area > 500 AND entry_id < 'pdb_00009'"
    result, rows = export_query(store, tmp_path, sql)
    assert result.exit_code == 0
    assert len(rows) > 10
    for row in rows:
        atoms = read_atoms(tmp_path / row["file"])
        atoms = atoms[(~atoms.hetero | (atoms.res_name == "MSE")) & (atoms.element != "H")]
        first, second = (atoms[atoms.chain_id == name] for name in np.unique(atoms.chain_id))
        areas = [
            np.nansum(sasa(part, point_number=100, vdw_radii="Single")) for part in (first, second, atoms)
        ]
        assert (areas[0] + areas[1] - areas[2]) / 2 == pytest.approx(float(row["area"]), rel=0.12), row


def test_deposited_assemblies_equal_gemmis_with_ligands_and_nucleic_acids(store, tmp_path):
    _, rows = export_query(
        store, tmp_path, "SELECT entry_id, assembly_id, source FROM assemblies JOIN entries USING (entry_id)"
    )
    assert len(rows) == 13
    for row in rows:
        source = gemmi.read_structure(row["source"])
        source.setup_entities()
        source.remove_alternative_conformations()
        model = gemmi.make_assembly(source.assemblies[0], source[0], gemmi.HowToNameCopiedChain.AddNumber)
        expected = [site.atom.pos.tolist() for site in model.all() if not site.residue.is_water()]
        written = read_atoms(tmp_path / row["file"]).coord
        assert len(written) == len(expected), row
        assert cKDTree(written).query(expected)[0].max() < 0.01, row


def test_predicted_assemblies_have_their_subunits(store, tmp_path):
    _, rows = export_query(
        store,
        tmp_path,
        "SELECT entry_id, rank, len(chains || nucleic_chains) AS subunits "
        "FROM predicted_assemblies JOIN candidates USING (entry_id, candidate_id) WHERE rank < 3",
    )
    assert {row["subunits"] for row in rows} >= {"1", "2", "3"}
    for row in rows:
        assert len(gemmi.read_structure(str(tmp_path / row["file"]))[0]) == int(row["subunits"])


def test_an_entry_alone_gives_its_best_prediction(store, tmp_path):
    result = ppiscale("export", "9ENL", "--store", store, "--out", tmp_path / "new")
    assert result.output == f"{tmp_path}/new/pdb_00009enl_predicted_1.cif\n"
    assert sorted(path.suffix for path in (tmp_path / "new").iterdir()) == [".cif", ".cxc", ".pml"]


def test_pymol_runs_the_script_and_selects_the_stored_residues(store, tmp_path):
    if not (pymol := shutil.which("pymol")):
        pytest.skip("needs PyMOL on PATH")
    # Urokinase has insertion codes.
    ppiscale("export", "4zhl", "--interface", 1, "--store", store, "--out", tmp_path)
    report = 'iterate side2 and name CA, print("selected", resi)'
    command = [pymol, "-cq", "pdb_00004zhl_interface_1.pml", "-d", report]
    # Debian's launcher takes the first python3 on PATH, which may be a virtual environment's.
    environment = {"PATH": f"{pymol.rpartition('/')[0]}:/usr/bin:/bin", "HOME": str(tmp_path)}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    with open_store(store) as connection:
        stored = connection.execute(
            "SELECT seq_num || icode FROM interface_residues "
            "WHERE entry_id = pdb_id('4zhl') AND interface_id = 1 AND side = 2"
        ).fetchall()
    assert "Error" not in output
    assert any(number[-1].isalpha() for (number,) in stored)
    assert sorted(re.findall(r"^selected (\S+)", output, re.MULTILINE)) == sorted(n for (n,) in stored)


def test_a_bad_row_does_not_stop_the_others(store, tmp_path):
    rows = "('3HSY', 1), ('3hsy', 1), ('3hsy', 99), ('9bad', 1), ('o''ops', 1), (NULL, NULL)"
    result, index = export_query(store, tmp_path, f"FROM (VALUES {rows}) t(Entry_Id, interface_id)")
    assert result.exit_code == 1
    assert [row["file"] for row in index] == ["pdb_00003hsy_interface_1.cif"] * 2 + [""] * 4
    assert "no interface '99': it has 1, 2" in index[2]["export_problem"]
    assert "cannot be read as a structure" in index[3]["export_problem"]


def test_a_query_without_rows_writes_an_empty_index(store, tmp_path):
    result, index = export_query(store, tmp_path, "FROM flags WHERE false")
    assert (result.exit_code, index) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give ENTRY"),
        (["3hsy", "--interface", 1, "--assembly", 1], "give ENTRY"),
        (["1xyz"], "no entry 'pdb_00001xyz'"),
        (["3hsy", "--out", "/dev/null/x"], "cannot write"),
        (["--query", "FROM entries"], "must return entry_id and one of"),
        (["--query", "FROM nowhere"], "nowhere does not exist"),
    ],
)
def test_mistakes_are_named(store, arguments, cause):
    result = ppiscale("export", "--store", store, *arguments)
    assert result.exit_code != 0
    assert cause in result.output


def test_a_file_that_changed_since_the_run_is_refused(examples, store):
    recipe = recipe_for(examples / "mirror/mmCIF/a8/1a8o.cif.gz", ["Z"])
    with pytest.raises(PpiscaleError, match="revised since it was measured"):
        read_source(recipe)
    with open_store(store) as connection:
        ((revised,),) = connection.execute(
            "SELECT revised FROM entries WHERE entry_id = pdb_id('1a8o')"
        ).fetchall()
    with pytest.raises(PpiscaleError, match="no longer has chain Z"):
        build_mmcif(read_source(replace(recipe, revised=revised)), recipe)


def test_copies_in_the_models_of_a_biounit_file_are_found(examples, tmp_path):
    text = gzip.decompress((examples / "mirror/pdb/ub/pdb1ubi.ent.gz").read_bytes()).decode()
    atoms = "".join(re.findall(r"^ATOM.*\n", text, re.MULTILINE))
    (tmp_path / "1ubi.pdb1").write_text(f"MODEL        1\n{atoms}ENDMDL\nMODEL        2\n{atoms}ENDMDL\n")
    recipe = recipe_for(tmp_path / "1ubi.pdb1", ["A", "A-2"])
    built = gemmi.read_structure_string(
        build_mmcif(read_source(recipe), recipe), format=gemmi.CoorFormat.Mmcif
    )
    assert [(chain.name, len(chain)) for chain in built[0]] == [("A", 76), ("A2", 76)]


@given(st.lists(st.sampled_from(["A", "A2", "A3", "A22", "a", "A-2", "", "'; quit"]), max_size=30))
def test_chain_names_are_distinct_and_plain(chains):
    names = chain_names(chains)
    assert len(set(names)) == len(chains)
    assert all(name.isalnum() for name in names)
    assert "A" not in chains or names[chains.index("A")] == "A"


def test_text_from_a_file_cannot_become_a_command_or_a_path():
    attack = "../x\n; system touch /x"
    recipe = replace(recipe_for("", [attack, "B"], "assembly", attack), residues=([(-3, ";")], [(7, "A")]))
    assert re.fullmatch(r"\w+", file_stem(recipe))
    for script in pymol_script(recipe), chimerax_script(recipe):
        assert ";" not in script
        assert "system " not in script
    assert r"resi \-3" in pymol_script(recipe)


def test_a_file_needs_no_store_and_gives_what_a_store_gives(built, store, tmp_path):
    path = built / "mirror/pdb/hs/pdb3hsy.ent.gz"
    for choice in ([], ["--interface", 2], ["--assembly", 1]):
        alone = ppiscale("export", path, *choice, "--out", tmp_path / "alone").output.strip()
        stored = ppiscale("export", "3HSY", *choice, "--store", store, "--out", tmp_path).output.strip()
        assert alone != stored
        assert Path(alone).read_text() == Path(stored).read_text()


def test_a_private_entry_is_found_by_its_files_name_stem_or_path():
    sources = ["/a/My_Protease.pdb.gz", "/a/my_protease_2.cif", "/a/model.cif", "/b/model.cif", "/a/1uby.cif"]
    ids = ["protease", "second", "model-a", "model-b", "pdb_00001uby"]
    connection = connect_in_memory({"entries": pa.table({"entry_id": ids, "source": sources})}, views=[])
    for name in ("My_Protease.pdb.gz", "my_protease.pdb", "my_protease", "a/my_protease", sources[0]):
        assert find_entry(connection, name) == "protease"
    assert [find_entry(connection, name) for name in ("b/model", "model-a", "1UBY", "protease.pdb", "%")] == [
        *("model-b", "model-a", "pdb_00001uby", None, None)
    ]
    with pytest.raises(PpiscaleError, match=r"2 entries are named 'model'.*model-a \(/a/model.cif\)"):
        find_entry(connection, "model")


def test_an_id_without_a_store_says_what_is_missing():
    assert "an entry's id needs --store" in ppiscale("export", "1UBY").output
    assert "--query needs --store" in ppiscale("export", "--query", "FROM flags").output


def test_a_prediction_keeps_its_dna_and_metals_also_from_the_first_releases_rows(shared, tmp_path):
    path = shared / "cases/1d66.pdb.gz"
    file = ppiscale("export", path, "--out", tmp_path).output.strip()
    whole = read_structure(path.read_bytes(), path.name)
    old = replace(recipe_for(path, ["A", "B"]), revised=whole.metadata.revised, lists_nucleic_acids=False)
    (tmp_path / "old.cif").write_text(build_mmcif(read_source(old), old))
    expected = gemmi.read_structure(str(path))
    expected.remove_waters()
    for atoms in map(read_atoms, (file, tmp_path / "old.cif")):
        assert len(atoms) == expected[0].count_atom_sites()
        assert {"DA", "CD"} <= set(atoms.res_name)


def test_a_ligand_with_a_chain_of_its_own_goes_with_the_protein_that_it_binds(examples, tmp_path):
    text = gzip.decompress((examples / "mirror/pdb/en/pdb3enl.ent.gz").read_bytes()).decode()
    (tmp_path / "a.pdb").write_text(re.sub(r"(?m)^(HETATM.{11}SO4 )A", r"\1X", text))
    built = gemmi.read_structure(ppiscale("export", tmp_path / "a.pdb", "--out", tmp_path).output.strip())
    assert [site.chain.name for site in built[0].all() if site.atom.name == "S"] == ["A", "A2"]
