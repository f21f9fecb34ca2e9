"""The kernels against plain references: Delaunay for β-contacts, and biotite for areas."""

from itertools import combinations

import biotite.structure as biotite
import numpy as np
import pytest
from building import atom_line, ball, example_path, matrix, trace
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import Delaunay, cKDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

import ppiscale
from ppiscale.interfaces.measure import Partners
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.structure.read import read_structure


def reference_contacts(xyz, radius, side, parameters):
    """The paper's three conditions, word for word."""
    edges = {
        pair for simplex in np.sort(Delaunay(xyz).simplices).tolist() for pair in combinations(simplex, 2)
    }
    contacts = []
    for i, j in edges:
        if (
            side[i] != side[j]
            and np.linalg.norm(xyz[i] - xyz[j]) < radius[i] + radius[j] + parameters.contact_gap
        ):
            others = np.delete(xyz, [i, j], axis=0)
            to_i, to_j = xyz[i] - others, xyz[j] - others
            cosines = (to_i * to_j).sum(axis=1) / np.linalg.norm(to_i, axis=1) / np.linalg.norm(to_j, axis=1)
            if np.degrees(np.arccos(cosines.clip(-1, 1))).max() < parameters.beta_angle:
                contacts.append((i, j))
    return contacts


def reference_b_features(xyz, b, side, contacts):
    normalised = np.empty(len(b))
    for own in (side, ~side):
        normalised[own] = np.clip((b[own] - b[own].mean()) / b[own].std() / 1.645, -1, 1)
    count = np.bincount(np.ravel(contacts), minlength=len(b))
    bonded = [
        {j for j in near if side[j] == side[i]}
        for i, near in enumerate(cKDTree(xyz).query_ball_point(xyz, 2.1))
    ]
    interfacial = [
        i
        for i in np.flatnonzero(count)
        if count[list(set().union(*(bonded[j] for j in bonded[i])))].sum() > 2
    ]
    return normalised[interfacial].sum(), (normalised[interfacial] < 0).sum()


def measure_pair(structure, parameters):
    partners = Partners(structure, [[chain] for chain in structure.chains], parameters)
    return partners.measure(np.array([0]), np.array([1]), np.eye(4)[None]).features


def sides(structure):
    side = np.zeros(len(structure.atoms.b), bool)
    side[structure.chains[1].atoms] = True
    return side


def sasa(structure, chosen):
    atoms = biotite.AtomArray(int(chosen.sum()))
    atoms.coord, atoms.element[:], atoms.res_name[:] = structure.atoms.xyz[chosen], "C", "ALA"
    return biotite.sasa(atoms, point_number=2000, vdw_radii=structure.atoms.radius[chosen], ignore_ions=False)


@pytest.mark.parametrize(("pdb_id", "angle"), [("4zhl", 85), ("4zhl", 90), ("4zhl", 65), ("3hsy", 85)])
def test_beta_contacts_and_b_features_equal_the_reference(pdb_id, angle):
    structure, parameters = (
        read_structure(example_path(pdb_id).read_bytes(), ""),
        GeometryParameters(beta_angle=angle),
    )
    atoms, side = structure.atoms, sides(structure)
    contacts = reference_contacts(atoms.xyz, atoms.radius, side, parameters)
    sum_b, no_b = reference_b_features(atoms.xyz, atoms.b.astype(float), side, contacts)
    log_size = np.log(min(chain.residues.stop - chain.residues.start for chain in structure.chains) + 1)
    found = {name: values[0] for name, values in measure_pair(structure, parameters).items()}
    assert (found["n_beta_contacts"], found["no_b"]) == (len(contacts), no_b)
    assert (found["sum_b"], found["avg_sum_b"], found["avg_no_b"]) == pytest.approx(
        (sum_b, sum_b / log_size, no_b / log_size)
    )
    assert found["avg_sum_b_no_b"] == pytest.approx(found["avg_sum_b"] * found["avg_no_b"] / 100)
    assert found["avg_area"] == pytest.approx(found["area"] / log_size)


@given(st.integers(0, 2**32 - 1), st.floats(60, 90), st.floats(0.5, 5))
def test_beta_contacts_of_random_clouds_equal_the_reference(seed, angle, gap):
    random = np.random.default_rng(seed)
    clouds = {"A": random.uniform(0, 14, (60, 3)), "B": random.uniform(0, 14, (60, 3)) + np.array([8, 0, 0])}
    structure = read_structure(trace(clouds), "")
    parameters = GeometryParameters(gap, angle, min_area=1)
    expected = reference_contacts(structure.atoms.xyz, structure.atoms.radius, sides(structure), parameters)
    assert measure_pair(structure, parameters)["n_beta_contacts"][0] == len(expected)


def test_areas_agree_with_biotite():
    structure = read_structure(example_path("4zhl").read_bytes(), "")
    side, alone = sides(structure), np.empty(len(structure.atoms.b))
    alone[side], alone[~side] = sasa(structure, side), sasa(structure, ~side)
    buried = (alone.sum() - sasa(structure, side | ~side).sum()) / 2
    assert measure_pair(structure, GeometryParameters())["area"][0] == pytest.approx(buried, rel=0.015)
    areas = Partners(structure, [[chain] for chain in structure.chains], GeometryParameters()).residue_area
    np.testing.assert_allclose(areas, np.bincount(structure.atoms.residue, alone), atol=7)
    assert areas.sum() == pytest.approx(alone.sum(), rel=0.01)


def test_a_group_of_chains_is_one_partner(tmp_path):
    whole, other = ball(), ball(centre=(18, 0, 0), seed=1)
    (tmp_path / "one.pdb").write_bytes(trace({"A": whole, "C": other}))
    (tmp_path / "two.pdb").write_bytes(trace({"A": whole[:20], "B": whole[20:], "C": other}))
    single = ppiscale.measure_interface(tmp_path / "one.pdb", ["A"], ["C"])
    grouped = ppiscale.measure_interface(tmp_path / "two.pdb", ["B", "A"], ["C"])
    assert (grouped["area"], grouped["n_beta_contacts"]) == (single["area"], single["n_beta_contacts"])
    assert grouped["avg_area"] == pytest.approx(grouped["area"] / np.log(len(whole) / 2 + 1))
    with pytest.raises(ppiscale.PpiscaleError, match="no protein chain 'Z'; it has A, C"):
        ppiscale.measure_interface(tmp_path / "one.pdb", ["A"], ["Z"])


@pytest.mark.parametrize(
    ("first", "second", "distance", "occupancy", "counted"),
    [
        ("SER OG", "ASN OD1", 2.8, 1, {"n_hydrogen_bonds"}),
        ("ASN OD1", "GLN OE1", 2.8, 1, set()),
        ("LYS NZ", "GLU OE1", 3.8, 1, {"n_salt_bridges"}),
        ("ASP OD1", "GLU OE1", 4.5, 1, {"n_like_charges"}),
        ("CYS SG", "CYS SG", 2.04, 1, {"n_disulfides"}),
        ("SER OG", "SER OG", 1.5, 1, {"n_clashes"}),
        ("SER OG", "SER OG", 1.5, 0.5, {"n_overlaps"}),
    ],
)
def test_bonds_across_an_interface(first, second, distance, occupancy, counted):
    lines = []
    for chain, atom, x, away in (("A", first, 0, -1), ("B", second, distance, 1)):
        residue, name = atom.split()
        lines.append(atom_line(1, "CA", residue, chain, 1, (x + 4 * away, 0, 0)))
        lines.append(atom_line(2, name, residue, chain, 1, (x, 0, 0), occupancy=occupancy))
        lines.append(atom_line(3, "CA", "GLY", chain, 2, (x + 7 * away, 2, 0)))
    found = measure_pair(read_structure("".join(lines).encode(), ""), GeometryParameters(min_area=1))
    names = (
        "n_hydrogen_bonds",
        "n_salt_bridges",
        "n_like_charges",
        "n_disulfides",
        "n_clashes",
        "n_overlaps",
    )
    assert {name for name in names if found[name][0]} == counted


@given(st.integers(0, 2**32 - 1), st.floats(0, 30))
def test_close_contacts_in_any_placement_equal_a_plain_count(seed, distance):
    random = np.random.default_rng(seed)
    clouds = {"A": random.normal(0, (9, 4, 3), (80, 3)), "B": random.normal(0, (3, 3, 8), (50, 3))}
    structure = read_structure(trace(clouds), "")
    transform = matrix(Rotation.random(rng=random).as_matrix(), (distance, 0, 0))
    partners = Partners(structure, [[chain] for chain in structure.chains], GeometryParameters(min_area=1))
    found = partners.measure(np.array([0]), np.array([1]), transform[None]).features["n_close_contacts"]
    one, two = (structure.atoms.xyz[chain.atoms] for chain in structure.chains)
    assert found.sum() == (cdist(one, two @ transform[:3, :3].T + transform[:3, 3]) < 4).sum()


def test_more_interfaces_than_the_first_buffers_hold():
    structure = read_structure(trace({"A": ball(), "B": ball(centre=(16, 0, 0), seed=1)}), "")
    partners = Partners(structure, [[chain] for chain in structure.chains], GeometryParameters())
    many = partners.measure(np.zeros(2000, int), np.ones(2000, int), np.tile(np.eye(4), (2000, 1, 1)))
    assert sum(map(len, many.contacts)) > 20_000
    assert len(many.contacts) == 2000 and (np.array(many.contacts) == many.contacts[0]).all()
