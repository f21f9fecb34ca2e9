import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppiscale.relatives.clusters import BEYOND_CHANCE, cluster_interfaces
from ppiscale.relatives.forms import crystal_forms, lattice_lengths

BOX = (50.0, 60.0, 70.0, 90.0, 90.0, 90.0)


def n_forms(*crystals):
    contents, groups, cells = zip(*crystals, strict=True)
    return len(set(crystal_forms(np.array(contents), groups, np.array(cells, float), 0.05).tolist()))


def clusters(interfaces, min_overlap):
    """Each interface is a list of contacts, as numbers."""
    sizes = np.array([len(contacts) for contacts in interfaces])
    keys = np.concatenate(interfaces).astype(np.int64) + 1
    return cluster_interfaces(keys, np.cumsum(sizes) - sizes, sizes, sizes * 0, min_overlap).tolist()


def in_basis(cell, change):
    axes = np.array(change) @ np.array(gemmi.UnitCell(*cell).orth.mat.tolist()).T
    lengths = np.linalg.norm(axes, axis=1)
    cosines = axes @ axes.T / np.outer(lengths, lengths)
    return (*lengths, *np.degrees(np.arccos(cosines[[1, 0, 0], [2, 2, 1]])))


@given(st.integers(0, 10**6))
def test_lattice_lengths_are_the_same_in_any_basis(seed):
    rng = np.random.default_rng(seed)
    cell, change = (*rng.uniform(30, 150, 3), *rng.uniform(75, 105, 3)), np.eye(3)
    for _ in range(3):
        one, two = rng.permutation(3)[:2]
        change[one] += rng.choice([-1, 1]) * change[two]
    changed, original = lattice_lengths([in_basis(cell, change), cell], "PP")
    assert changed == pytest.approx(original)


def test_soaks_are_one_form(rng):
    soaks = [
        ("a", "P 21 21 21", (*(np.array(BOX[:3]) * rng.uniform(0.98, 1.02, 3)), *BOX[3:])) for _ in range(300)
    ]
    assert n_forms(*soaks) == 1


def test_other_settings_and_subgroups_are_one_form():
    monoclinic = (120.0, 50.0, 65.0, 90.0, 115.0, 90.0)
    body_centred = in_basis(monoclinic, [[0, 0, 1], [0, 1, 0], [-1, 0, -1]])
    assert n_forms(("a", "C 1 2 1", monoclinic), ("a", "I 1 2 1", body_centred)) == 1
    assert n_forms(("a", "P 21 21 2", BOX), ("a", "P 2 21 21", (70, 50, 60, 90, 90, 90))) == 1
    assert n_forms(("a", "P 21 21 21", BOX), ("a", "P 1 21 1", (50, 70, 60, 90, 90.3, 90))) == 1
    hexagonal = (90.0, 90.0, 120.0, 90.0, 90.0, 120.0)
    rhombohedral = in_basis(hexagonal, np.array([[2, 1, 1], [-1, 1, 1], [-1, -2, 1]]) / 3)
    assert n_forms(("a", "H 3", hexagonal), ("a", "R 3", rhombohedral)) == 1
    assert n_forms(*[("a", "C 4 21 2", (90, 90, 50, 90, 90, 90))] * 2) == 1


@pytest.mark.parametrize(
    "other",
    [("b", "P 21 21 21", BOX), ("a", "P 21 21 2", BOX), ("a", "P 21 21 21", (50, 60, 78, 90, 90, 90))],
)
def test_other_content_symmetry_or_cell_is_another_form(other):
    assert n_forms(("a", "P 21 21 21", BOX), other) == 2


@given(st.integers(0, 10**6))
def test_clusters_of_small_interfaces_equal_a_comparison_of_all_pairs(seed):
    rng = np.random.default_rng(seed)
    interfaces = [rng.integers(1, 40, rng.integers(0, 10)) for _ in range(30)]
    sets = [set(contacts.tolist()) for contacts in interfaces]
    expected = {}
    for one in sorted(range(30), key=lambda number: -len(interfaces[number])):
        overlaps = {
            two: overlap
            for two in dict.fromkeys(expected.values())
            if (shared := len(sets[one] & sets[two]))
            and (overlap := shared / len(sets[one] | sets[two])) >= 0.3 / (1 + (shared >= BEYOND_CHANCE))
        }
        expected[one] = max(overlaps, key=overlaps.get, default=one)
    assert dict(enumerate(clusters(interfaces, 0.3))) == expected


def test_an_interface_that_matches_two_exemplars_joins_their_clusters():
    spans = [np.arange(0, 50), np.arange(45, 95), np.arange(25, 70), np.arange(200, 240)]
    assert clusters(spans, 0.2) == [0, 0, 0, 3]


def test_many_shared_contacts_need_half_the_overlap():
    assert clusters([np.arange(0, 40), np.arange(30, 70), np.arange(100, 104), np.arange(103, 107)], 0.2) == [
        0,
        0,
        2,
        3,
    ]


def test_a_large_exemplar_is_found_behind_thousands_of_small_ones(rng):
    crowd = [np.append(rng.integers(0, 80, 2), rng.integers(100, 10**9, 60)) for _ in range(3000)]
    assert clusters([np.arange(80), *crowd, np.arange(50)], 0.4)[-1] == 0
