from collections import Counter

import gemmi
import numpy as np
import pytest
from building import ball, matrix, tables_of, trace
from scipy.spatial.transform import Rotation

from ppiscale.assemblies import candidates

CRYSTALS = ["1tup", "2a07", "1xda", "1znj", "1c2y", "6nxr", "1lu1", "1tnf", "1ldp", "4x0f"]


def stated(*transforms):
    """REMARK 350 for one assembly of chain A."""
    lines = ["REMARK 350 BIOMOLECULE: 1\n", "REMARK 350 APPLY THE FOLLOWING TO CHAINS: A\n"]
    for number, transform in enumerate(transforms, 1):
        for row, (a, b, c, shift) in enumerate(transform[:3], 1):
            lines.append(f"REMARK 350   BIOMT{row}{number:4d}{a:10.6f}{b:10.6f}{c:10.6f}{shift:15.5f}\n")
    return "".join(lines)


def turns(*degrees):
    return [matrix(Rotation.from_euler("z", angle, degrees=True).as_matrix()) for angle in degrees]


def in_p4(*transforms):
    cell = "EXPDTA    X-RAY DIFFRACTION\nCRYST1   90.000   90.000   90.000  90.00  90.00  90.00 P 4\n"
    return tables_of(trace({"A": ball(12, (15, 0, 0))}, stated(*transforms) + cell))["assemblies"][0]


@pytest.mark.parametrize("pdb_id", [*CRYSTALS, "5ire"])
def test_a_candidates_parts_share_out_the_chains_and_its_first_is_the_largest(case, pdb_id):
    tables = case(pdb_id)
    for candidate in tables["candidates"]:
        parts = [row for row in tables["candidate_parts"] if row["candidate_id"] == candidate["candidate_id"]]
        owners = Counter(chain for part in parts for chain in set(part["chains"]))
        assert owners == Counter(row["chain"] for row in tables["chains"])
        assert parts[0]["operators"] == candidate["operators"]
        assert candidate["subunits"] == max(part["subunits"] for part in parts)
        assert set(candidate["type_ids"]) <= {type_id for part in parts for type_id in part["type_ids"]}


@pytest.mark.parametrize("pdb_id", CRYSTALS)
def test_an_assembly_is_a_part_of_exactly_the_candidates_that_it_names(case, pdb_id):
    tables = case(pdb_id)
    for assembly in tables["assemblies"]:
        parts = [row for row in tables["candidate_parts"] if assembly["assembly_id"] in row["assembly_ids"]]
        assert [part["candidate_id"] for part in parts] == assembly["candidate_ids"]
        assert parts or assembly["unfinished_type_ids"] or assembly["pieces"] > 1
        for part in parts:
            assert part["buried_area"] == pytest.approx(assembly["buried_area"], rel=1e-4)


@pytest.mark.parametrize("pdb_id", ["1xda", "1c2y", "7cat", "1lu1"])
def test_operators_say_what_the_transforms_do(shared, case, pdb_id):
    cell = gemmi.read_structure(str(next((shared / "cases").glob(f"{pdb_id}.*")))).cell
    point = gemmi.Position(11, 22, 33)
    for part in case(pdb_id)["candidate_parts"]:
        for triplet, rows in zip(part["operators"], np.reshape(part["transforms"], (-1, 3, 4)), strict=True):
            moved = gemmi.Fractional(*gemmi.Op(triplet).apply_to_xyz(cell.fractionalize(point).tolist()))
            np.testing.assert_allclose(
                rows @ [*point.tolist(), 1], cell.orthogonalize(moved).tolist(), atol=0.1
            )


def test_7cat_names_the_operator_that_it_missed(case):
    tables = case("7cat")
    (assembly,) = tables["assemblies"]
    assert assembly["operators"] == ["x,y,z", "x,y,z", None, None]
    tetramer = next(row for row in tables["candidates"] if row["subunits"] == 4)
    assert set(tetramer["operators"]) == {"x,y,z", assembly["off_lattice_operator"]}


def test_a_piece_of_a_capsid_is_unfinished_and_the_whole_is_not(case):
    piece, whole = case("1c2y")["assemblies"]
    assert piece["unfinished_type_ids"] and not piece["candidate_ids"]
    assert whole["closed"] and whole["candidate_ids"] and not whole["unfinished_type_ids"]


def test_half_a_ring_is_neither_closed_nor_finished():
    whole, half = in_p4(*turns(0, 90, 180, 270)), in_p4(*turns(0, 90))
    assert (whole["closed"], whole["unfinished_type_ids"], whole["candidate_ids"]) == (True, [], [2])
    assert (half["closed"], half["unfinished_type_ids"], half["candidate_ids"]) == (False, [1], [])
    assert half["operators"] == ["x,y,z", "-y,x,z"]
    assert half["off_lattice_operator"] is None


def test_an_operator_a_little_off_is_named():
    assert in_p4(np.eye(4), matrix(shift=(0, 0, 4)) @ turns(90)[0])["off_lattice_operator"] == "-y,x,z"


@pytest.mark.parametrize("missing", [0, 1])
def test_a_shell_without_a_lattice_is_closed_only_when_whole(missing):
    operators = [matrix(turn) for turn in Rotation.create_group("I").as_matrix()][missing:]
    header = "EXPDTA    ELECTRON MICROSCOPY\n" + stated(*operators)
    tables = tables_of(trace({"A": ball(9, (31, 17, 43)), "B": ball(9, (200, 0, 0), seed=1)[:40]}, header))
    assert tables["assemblies"][0]["closed"] == (not missing)
    for candidate in tables["candidates"]:
        parts = [row for row in tables["candidate_parts"] if row["candidate_id"] == candidate["candidate_id"]]
        assert {chain for part in parts for chain in part["chains"]} == {"A", "B"}


def test_more_types_than_candidates_still_reach_the_whole():
    """A row of different peptides, each touching the next."""
    n = candidates.MAX_CANDIDATES + 10
    structure = gemmi.read_pdb_string(trace({"A": ball(5)}).decode())
    names = np.random.default_rng(0).choice(["ALA", "GLY", "SER", "VAL", "LEU", "THR"], (n, len(ball(5))))
    template = structure[0][0].clone()
    del structure[0][0]
    for index in range(n):
        chain = template.clone()
        chain.name = f"C{index}"
        for residue, name in zip(chain, names[index], strict=True):
            residue.name, residue.subchain = name, ""
            residue[0].pos += gemmi.Position(7.6 * index, 0, 0)
        structure[0].add_chain(chain)
    structure.entities.clear()
    structure.setup_entities()
    tables = tables_of(structure.make_mmcif_document().as_string().encode())
    assert len(tables["candidates"]) <= candidates.MAX_CANDIDATES
    assert max(row["subunits"] for row in tables["candidates"]) == n


def test_a_giant_virus_is_whole_although_its_operators_are_no_group(shared):
    (capsid,) = tables_of((shared / "awkward" / "1m4x.cif.gz").read_bytes())["assemblies"]
    assert (capsid["subunits"], capsid["closed"], capsid["unfinished_type_ids"]) == (5040, True, [])
    assert capsid["candidate_ids"]
