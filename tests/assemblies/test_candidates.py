from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from building import ball, example_path, matrix, tables_of, trace
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation

from ppiscale.assemblies.symmetry import point_group, screw_motions, stoichiometry
from ppiscale.assemblies.types import interface_types
from ppiscale.catalogue.connection import connect_in_memory

XRAY = "EXPDTA    X-RAY DIFFRACTION\n"


def crystal(space_group, centre, cell="  90.000   90.000   90.000  90.00  90.00  90.00"):
    return tables_of(trace({"A": ball(12, centre)}, f"{XRAY}CRYST1 {cell} {space_group}\n"))


def states(tables):
    return sorted((row["stoichiometry"], row["symmetry"]) for row in tables["candidates"])


@pytest.mark.parametrize("group", ["C2", "C3", "C7", "D2", "D3", "D6", "T", "O", "I"])
def test_point_groups_agree_with_scipy(group):
    subunit = matrix(Rotation.random(random_state=1).as_matrix(), (71, 43, 29))
    elsewhere = matrix(Rotation.random(random_state=2).as_matrix(), (5, 50, -20))
    poses = np.array(
        [elsewhere @ matrix(turn) @ subunit for turn in Rotation.create_group(group).as_matrix()]
    )
    assert point_group(np.ones(len(poses), int), poses) == group


def test_a_screw_is_no_symmetry():
    screw = matrix(Rotation.from_euler("y", 180, degrees=True).as_matrix(), (30, 12, 0))
    assert point_group(np.ones(2, int), np.array([np.eye(4), screw])) == "C1"
    np.testing.assert_allclose(screw_motions(np.eye(4)[None], screw[None]), [[180], [12]], atol=1e-5)


def test_stoichiometry():
    assert [stoichiometry(e) for e in ([7], [1, 2, 2, 1], [1, 2, 2, 2])] == ["A", "A2B2", "A3B"]


def test_copies_share_a_type_whichever_side_comes_first():
    here, there, far = np.arange(10), np.arange(30, 40), np.arange(60, 70)
    contacts = [(here, there), (there[:8], here[:8]), (here, far), (here, there)]
    assert interface_types([(1, 1), (1, 1), (1, 1), (1, 2)], contacts).tolist() == [0, 0, 2, 3]


def test_rotation_axes_close_and_screws_and_translations_do_not():
    assert states(crystal("P 4", (15, 0, 0))) == [("A", "C1"), ("A4", "C4")]
    for tables in (
        crystal("P 1", (0, 0, 0), "  22.000   90.000   90.000  90.00  90.00  90.00"),
        crystal("P 1 21 1", (3, 0, 0), "  90.000   42.000   90.000  90.00  90.00  90.00"),
    ):
        assert [row["closes"] for row in tables["interfaces"]] == [False]
        assert states(tables) == [("A", "C1")]


def test_two_twofolds_that_would_make_a_fibre_are_rivals():
    tables = crystal("P 1 2 1", (10, 0, 0), "  40.000   90.000   90.000  90.00  90.00  90.00")
    assert states(tables) == [("A", "C1"), ("A2", "C2"), ("A2", "C2")]


def test_a_tetramer_brings_its_third_interface_along_and_counts_it_as_avidity():
    tables = crystal("P 2 2 2", (7.5, 7.4, 7.3))
    assert states(tables) == [("A", "C1"), *[("A2", "C2")] * 3, ("A4", "D2")]
    _, second, third = tables["interfaces"]
    assert second["builds_on"] == third["builds_on"] == 1
    assert second["avidity"] == pytest.approx(2 * (second["area"] + third["area"]) / second["area"])


@given(st.sampled_from(["tetramer", "rivals", "4zhl", "3jqh"]), st.integers(0, 2**32 - 1))
def test_probabilities_equal_a_sum_over_every_set_of_biological_types(name, seed):
    builders = {
        "tetramer": lambda: crystal("P 2 2 2", (7.5, 7.4, 7.3)),
        "rivals": lambda: crystal("P 1 2 1", (10, 0, 0), "  40.000   90.000   90.000  90.00  90.00  90.00"),
    }
    candidates = (builders[name]() if name in builders else tables_of(example_path(name).read_bytes()))[
        "candidates"
    ]
    types = sorted({type_id for row in candidates for type_id in row["type_ids"]})
    log_odds = np.random.default_rng(seed).normal(0, 3, len(types))
    chance, expected = 1 / (1 + np.exp(-log_odds)), np.zeros(len(candidates))
    for biological in product([False, True], repeat=len(types)):
        chosen = set(np.array(types)[list(biological)])
        holding = [index for index, row in enumerate(candidates) if chosen <= set(row["type_ids"])]
        if holding:
            smallest = min(holding, key=lambda index: len(candidates[index]["type_ids"]))
            expected[smallest] += np.where(biological, chance, 1 - chance).prod()
    scores = pa.table({"entry_id": ["test"] * len(types), "type_id": types, "log_odds": log_odds})
    tables = {"candidates": pa.Table.from_pylist(candidates), "type_scores": scores}
    with connect_in_memory(tables, views=["candidate_features"]) as connection:
        found = connection.sql(
            "SELECT exp(log_chance) FROM candidate_features ORDER BY candidate_id"
        ).fetchall()
    np.testing.assert_allclose(np.ravel(found), expected / expected.sum(), atol=1e-7)


def test_a_large_search_is_bounded_and_still_reaches_the_whole(shared):
    tables = tables_of((shared / "awkward" / "1ej6.cif.gz").read_bytes())
    assert tables["entries"][0]["search_cut_short"]
    assert len(tables["candidates"]) < 100
    assert ("A120B120C60", "I") in states(tables)


@pytest.mark.parametrize("name", ["4hhb", "1xda", "1ncb"])
def test_every_cut_separates_its_assembly(shared, name):
    """Rebuilt from the stored transforms, with scipy counting the pieces."""
    tables = tables_of((shared / "awkward" / f"{name}.cif.gz").read_bytes())
    for assembly in tables["assemblies"]:
        poses = [np.vstack([rows, [0, 0, 0, 1]]) for rows in np.reshape(assembly["transforms"], (-1, 3, 4))]
        subunits = list(zip(assembly["chains"], poses, strict=True))
        type_between = np.zeros((len(subunits), len(subunits)), int)
        for (i, (one, here)), (j, (two, there)) in product(enumerate(subunits), repeat=2):
            relative = (np.linalg.inv(here) @ there)[:3].ravel()
            for row in tables["interfaces"]:
                if (row["chain1"], row["chain2"]) == (one, two) and np.allclose(
                    row["transform"], relative, atol=0.05
                ):
                    type_between[i, j] = row["type_id"]

        def pieces(without, type_between=type_between):
            return connected_components((type_between > 0) & ~np.isin(type_between, without), directed=False)[
                0
            ]

        assert pieces([]) == assembly["pieces"]
        assert bool(assembly["cuts"]) == (assembly["subunits"] > assembly["pieces"])
        for cut in assembly["cuts"]:
            assert pieces(cut) > assembly["pieces"]
            assert pieces(cut[1:]) < pieces(cut)
