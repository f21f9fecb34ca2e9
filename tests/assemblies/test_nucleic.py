import csv

import pytest

from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.search import find_interfaces
from ppiscale.structure.read import read_structure


def test_3hax_has_pisas_rna_interfaces(shared, case):
    with (shared / "reference" / "pisa.csv").open() as lines:
        rows = [row for row in csv.DictReader(lines) if row["pdb_id"] == "3hax"]
    expected = {}
    for row in rows:
        # PISA takes the modified nucleotide in the middle of chain F for a ligand.
        chains = tuple(sorted(row[key].replace("[FHU]F:7", "F") for key in ("chain1", "chain2")))
        if {"E", "F"} & set(chains) and "[" not in "".join(chains) and chains != ("F", "F"):
            key = (*chains, row["operator"] == "x,y,z")
            expected[key] = expected.get(key, 0) + float(row["area"])
    found = {
        (*sorted((row["chain1"], row["chain2"])), row["operator"] == "x,y,z"): row["area"]
        for row in case("3hax")["nucleic_interfaces"]
    }
    assert len(expected) == 9
    assert found == pytest.approx(expected, rel=0.05)


def test_two_proteins_on_one_duplex_are_one_assembly_in_every_candidate(case):
    tables = case("1d66")
    assert {row["stoichiometry"] for row in tables["candidate_parts"]} == {"A2+DNA2"}
    (assembly,) = tables["assemblies"]
    assert (assembly["subunits"], assembly["nucleic_chains"]) == (2, ["D", "E"])
    assert (assembly["pieces"], assembly["cuts"], assembly["candidate_ids"]) == (1, [], [1])
    assert {row["chain"] for row in tables["chains"]} == {"A", "B"}


@pytest.mark.parametrize(("pdb_id", "duplexes"), [("1tup", ["EF"]), ("2a07", ["AB", "CD"])])
def test_duplexes_hold_and_their_stacked_ends_do_not(case, pdb_id, duplexes):
    tables = case(pdb_id)
    strands = [row for row in tables["nucleic_interfaces"] if row["kind1"] == "dna"]
    assert sorted(row["chain1"] + row["chain2"] for row in strands if row["holds"]) == duplexes
    assert any(row["n_base_pairs"] and not row["holds"] for row in strands)  # the overhangs
    first = [row["nucleic_chains"] for row in tables["candidate_parts"] if row["candidate_id"] == 1]
    assert sorted(filter(None, map("".join, first))) == duplexes
    assert tables["assemblies"][0]["candidate_ids"]


def test_the_residues_of_a_nucleic_interface_add_up_to_its_area(shared):
    structure = read_structure((shared / "cases" / "1d66.pdb.gz").read_bytes(), "1d66.pdb.gz")
    found = find_interfaces(structure, GeometryParameters())
    for index, area in enumerate(found.nucleic.area, found.nucleics.start):
        first, second, transform = (column[index] for column in found.contacts)
        sides = found.solids.buried_residues(int(first), int(second), transform)
        assert sum(lost.sum() for _, lost, _ in sides) == pytest.approx(2 * area)
        assert all((lost <= free + 1e-6).all() for _, lost, free in sides)
