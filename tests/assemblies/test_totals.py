import csv
import gzip
from xml.etree import ElementTree

import gemmi
import numpy as np
import pytest
from building import as_cif, tables_of

TOTALS = ("buried_area", "surface_area", "solvation_energy")


@pytest.mark.parametrize(("pdb_id", "file"), [("3hax", "3hax_assemblies"), ("6nxr", "6nxr_assembly1")])
def test_totals_with_rna_and_ligands_agree_with_pisa(shared, case, pdb_id, file):
    with gzip.open(shared / "reference" / "pisa" / f"{file}.xml.gz") as text:
        theirs = next(ElementTree.parse(text).iter("assembly"))
    ours = case(pdb_id)["assemblies"][0]
    assert ours["buried_area"] == pytest.approx(float(theirs.findtext("bsa")), rel=0.05)
    assert ours["surface_area"] == pytest.approx(float(theirs.findtext("asa")), rel=0.05)
    assert ours["solvation_energy"] == pytest.approx(float(theirs.findtext("int_energy")), rel=0.3)


def test_the_mirrors_totals_agree_with_pisa(shared, unpacked):
    """A guard against regressions, not a measure of accuracy: the parameters were fitted on these too."""
    paths = {path.name.removeprefix("pdb")[:4]: path for path in unpacked("mirror").rglob("*.gz")}
    with (shared / "archive" / "pisa_totals.csv").open() as lines:
        rows = {row["family"]: row for row in csv.DictReader(lines) if row["pdb_id"] in paths}
    pairs = []
    for row in list(rows.values())[:80]:
        path = paths[row["pdb_id"]]
        assemblies = tables_of(path.read_bytes(), path.name)["assemblies"]
        (ours,) = (assembly for assembly in assemblies if assembly["assembly_id"] == row["assembly_id"])
        theirs = float(row["buried_area"]), float(row["solvation_kcal"])
        pairs.append((ours["buried_area"], ours["solvation_energy"], *theirs))
    area, energy, pisa_area, pisa_energy = np.array(pairs).T
    assert len(pairs) > 20
    assert np.mean(np.abs(area / pisa_area - 1) <= 0.1) >= 0.8
    assert np.corrcoef(energy, pisa_energy)[0, 1] >= 0.9


@pytest.mark.parametrize("pdb_id", ["6nxr", "1c2y"])
def test_an_assembly_written_out_in_full_has_the_same_totals(shared, case, pdb_id):
    """Built by gemmi, it needs no symmetry, so this checks how contacts across operators are counted."""
    structure = gemmi.read_structure(str(next((shared / "cases").glob(f"{pdb_id}.*"))))
    structure.setup_entities()
    name = structure.assemblies[-1].name
    structure.transform_to_assembly(name, gemmi.HowToNameCopiedChain.AddNumber)
    structure.cell, structure.spacegroup_hm = gemmi.UnitCell(), "P 1"
    whole = max(tables_of(as_cif(structure))["candidates"], key=lambda row: row["subunits"])
    deposited = case(pdb_id)["assemblies"][-1]
    assert whole["subunits"] == deposited["subunits"]
    assert [whole[key] for key in TOTALS] == pytest.approx([deposited[key] for key in TOTALS], rel=0.02)
