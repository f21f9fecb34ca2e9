"""The evidence beyond the paper's, against plain references and constructed cases."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from building import atom_line, example_path, matrix, tables_of, trace
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from ppiscale.interfaces.measure import Partners
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.tags import native_span
from ppiscale.structure.read import read_structure


@cache
def structure_of(pdb_id):
    return read_structure(example_path(pdb_id).read_bytes(), "")


def measure(structure, first=0, second=1, transform=None):
    partners = Partners(structure, [[chain] for chain in structure.chains], GeometryParameters(min_area=1))
    return partners.measure(
        np.array([first]), np.array([second]), (np.eye(4) if transform is None else transform)[None]
    )


def features(structure, *placement):
    if isinstance(structure, bytes):
        structure = read_structure(structure, "")
    return {name: values[0] for name, values in measure(structure, *placement).features.items()}


def moved(xyz, transform):
    return xyz @ transform[:3, :3].T + transform[:3, 3]


def helix(n, phase=0.0):
    turn = np.radians(100 * np.arange(n) + phase)
    return np.column_stack([2.3 * np.cos(turn), 2.3 * np.sin(turn), 1.5 * (np.arange(n) - n / 2)])


def slab(nx, ny, z=0.0):
    return np.array([(3.0 * x, 3.0 * y, z) for x in range(nx) for y in range(ny)])


def named_trace(chains, names):
    lines = []
    for chain, points in chains.items():
        for number, (name, xyz) in enumerate(zip(names, points, strict=True), 1):
            lines.append(atom_line(number, "CA", name, chain, number, xyz))
        lines.append("TER\n")
    return "".join(lines).encode()


@settings(max_examples=8)
@given(st.sampled_from(["4zhl", "3hsy"]), st.integers(0, 2**32 - 1))
def test_features_depend_neither_on_place_nor_on_which_side_is_first(pdb_id, seed):
    structure, random = structure_of(pdb_id), np.random.default_rng(seed)
    motion = matrix(Rotation.random(rng=random).as_matrix(), random.uniform(-300, 300, 3))
    elsewhere = replace(
        structure,
        atoms=replace(structure.atoms, xyz=moved(structure.atoms.xyz, motion)),
    )
    expected, found = features(structure), features(elsewhere, 1, 0)
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-5, atol=1e-6, err_msg=name)


def test_fit_agrees_with_dense_random_points():
    structure = structure_of("3hsy")
    xyz, radius = structure.atoms.xyz, structure.atoms.radius
    normals = Rotation.random(400, rng=0).apply([0, 0, 1])
    side = np.arange(len(xyz)) >= structure.chains[1].atoms.start
    tree, fits, gaps, weights, flat = cKDTree(xyz), [], [], [], np.zeros((2, 3))
    for i, near in enumerate(tree.query_ball_point(xyz, 6.55)):
        own, other = ([j for j in near if j != i and (side[j] == side[i]) == same] for same in (True, False))
        if not other:
            continue
        probes = xyz[i] + (radius[i] + 1.4) * normals
        free, covered = (cdist(probes, xyz[atoms]) - radius[atoms] - 1.4 for atoms in (own, other))
        buried = normals[(free > 0).all(axis=1) & (covered < 0).any(axis=1)]
        points = xyz[i] + radius[i] * buried
        distances = cdist(points, xyz[other]) - radius[other]
        gap, towards = distances.min(axis=1), xyz[other][distances.argmin(axis=1)] - points
        fits += list((towards * buried).sum(axis=1) / np.linalg.norm(towards, axis=1) * np.exp(-0.5 * gap**2))
        gaps += list(gap.clip(0))
        weights += [(radius[i] + 1.4) ** 2] * len(gap)
        flat[int(side[i])] += buried.sum(axis=0) * (radius[i] + 1.4) ** 2
    found = features(structure)
    assert found["shape_complementarity"] == pytest.approx(np.average(fits, weights=weights), abs=0.02)
    assert found["mean_gap"] == pytest.approx(np.average(gaps, weights=weights), abs=0.04)
    assert found["flatness"] == pytest.approx(np.linalg.norm(flat, axis=1).sum() / sum(weights), abs=0.02)


def test_pulling_the_sides_apart_widens_the_gap():
    close, far = (features(trace({"A": slab(8, 8), "B": slab(8, 8, z)})) for z in (3.8, 5.3))
    assert far["mean_gap"] - close["mean_gap"] > 0.8
    assert far["shape_complementarity"] < close["shape_complementarity"] / 2


def test_shape_of_a_square_a_strip_and_a_sleeve():
    square = features(trace({"A": slab(9, 9), "B": slab(9, 9, 4)}))
    strip = features(trace({"A": slab(20, 3), "B": slab(20, 3, 4)}))
    assert square["circularity"] == pytest.approx(1, abs=0.03)
    assert square["width"] == pytest.approx(slab(9, 9)[:, 0].std(), rel=0.08)
    assert square["separation"] == pytest.approx(4 / (2 * np.sqrt(slab(9, 9).var(axis=0).sum())), rel=1e-3)
    assert strip["circularity"] < 0.2
    rings = np.array(
        [(4.2 * np.cos(a), 4.2 * np.sin(a), 3 * z) for z in range(8) for a in np.arange(9) * 0.7]
    )
    sleeve = features(trace({"A": rings, "B": slab(1, 8)[:, [0, 2, 1]]}))
    assert sleeve["flatness"] < 0.2 and square["flatness"] > 0.75


def test_patches_and_segments_of_two_separate_feet():
    row = np.array([(3.8 * x, 0.0, 0.0) for x in range(30)])
    arch = row + np.array([1.9, 0, 4.0])
    arch[10:25, 2] = 15
    found = features(trace({"A": row, "B": arch}))
    assert (found["n_patches"], found["n_segments"]) == (2, 4)
    assert found["patch_share"] == pytest.approx(2 / 3, abs=0.03)


def test_patches_and_pairing_equal_a_plain_count():
    structure = structure_of("3hsy")
    measured, atoms, residues = measure(structure), structure.atoms, structure.residues
    one, lost1, two, lost2 = measured.residues[0]
    a, b = (chain.atoms for chain in structure.chains)
    touch = np.zeros((len(residues.code),) * 2, bool)
    i, j = np.nonzero(cdist(atoms.xyz[a], atoms.xyz[b]) < 5)
    touch[atoms.residue[a][i], atoms.residue[b][j]] = True
    listed, lost = np.r_[one, two], np.r_[lost1, lost2]
    touch, names = touch[np.ix_(listed, listed)], residues.name[listed]
    oily = np.isin(names, b"CYS PHE ILE LEU MET VAL TRP TYR".split())
    charge = 1 * np.isin(names, [b"LYS", b"ARG"]) - np.isin(names, [b"ASP", b"GLU"])
    patches = np.bincount(connected_components(touch, directed=False)[1], lost)
    oily_patches = np.bincount(
        connected_components(touch & oily & oily[:, None], directed=False)[1], lost * oily
    )
    i, j = np.nonzero(touch)
    expected = {
        "n_patches": (patches > 40).sum(),
        "patch_share": patches.max() / lost.sum(),
        "apolar_patch_share": oily_patches.max() / lost.sum(),
        "charge_pairing": (charge[i] * charge[j]).mean(),
        "n_self_contacts": (residues.seq_num[listed[i]] == residues.seq_num[listed[j]]).sum(),
    }
    assert {name: measured.features[name][0] for name in expected} == pytest.approx(expected)
    assert expected["n_self_contacts"] > 0


def test_hydropathy_of_a_leucine_face_against_a_lysine_face():
    data = named_trace({"A": slab(5, 5)}, ["LEU"] * 25) + named_trace({"B": slab(5, 5, 4)}, ["LYS"] * 25)
    found = features(data)
    assert found["hydropathy"] == pytest.approx((1.7 - 0.99) / 2, abs=0.03)
    assert found["surface_hydropathy"] == pytest.approx((1.7 - 0.99) / 2)
    assert found["hydropathy_pairing"] == pytest.approx(1.7 * -0.99)
    assert found["n_self_contacts"] == 0


@pytest.mark.parametrize(("bonded", "expected"), [((1, 3, 5), 3), ((1, 5), 0), ((1, 2), 0), ((3,), 0)])
def test_backbone_bonds_make_a_sheet_when_they_repeat_at_every_second_residue(bonded, expected):
    lines = []
    for chain, y, name in (("A", 0, "N"), ("B", 4.9, "O")):
        for number in range(1, 7):
            x, away = 3.4 * number, 1 if (number in bonded) == (chain == "A") else -1
            lines.append(atom_line(1, "CA", "GLY", chain, number, (x, y, 0)))
            lines.append(atom_line(2, name, "GLY", chain, number, (x, y + away, 0)))
    assert features("".join(lines).encode())["n_sheet_bonds"] == expected


def test_a_swapped_arm_is_held_by_the_other_chain():
    core = np.concatenate([slab(5, 5, z) for z in (0, 3, 6)])
    arm = np.array([(1.5, 3.0 * y - 1.5, 40.0) for y in range(5)])
    other = core + np.array([0, 0, 43.5])
    swapped = features(trace({"A": np.r_[core, arm], "B": other}))
    packed = features(trace({"A": core, "B": core + np.array([1.5, 1.5, 9.5])}))
    assert swapped["n_swapped_residues"] == 4 and 0.4 < swapped["arm_share"] < 0.7
    assert packed["n_swapped_residues"] == packed["arm_share"] == packed["helix_share"] == 0


def test_a_coiled_coil_has_knobs_and_a_globular_dimer_few():
    coil = tables_of(example_path("3jqh").read_bytes())["interfaces"][0]
    dimer = features(structure_of("3hsy"))
    assert coil["helix_share"] > 0.75
    assert coil["n_knobs"] / coil["area"] > 2 * dimer["n_knobs"] / dimer["area"]


@pytest.mark.parametrize(
    ("leader", "trailer"),
    [
        ("", ""),
        ("MGSSHHHHHHSSGLVPRGSHM", ""),
        ("MHHHHHHSSGVDLGTENLYFQS", ""),
        ("GPLGS", ""),
        ("", "LEHHHHHH"),
        ("GSHM", "ENLYFQGWSHPQFEK"),
    ],
)
def test_tags_are_found_at_either_end(leader, trailer):
    ubiquitin = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
    first, last = native_span(leader + ubiquitin + trailer)
    assert (leader + ubiquitin + trailer)[first - 1 : last] == ubiquitin


def test_an_interface_of_tags():
    row = np.array([(3.8 * x, 0.0, 0.0) for x in range(30)])
    names, corner = ["HIS"] * 6 + ["ALA"] * 24, np.array([-1, 1, 1])
    heads = named_trace({"A": row, "B": row * corner + (10, 4, 0)}, names)
    tails = named_trace({"A": row, "B": row * corner + (210, 4, 0)}, names)
    assert (features(heads)["tag_share"], features(tails)["tag_share"]) == (pytest.approx(1), 0)


@pytest.mark.parametrize(
    ("turn", "rise", "angle"),
    [((0, 0, 180), 0, 0), ((180, 0, 0), 0, 180), ((0, 0, 0), 20, 0), ((60, 0, 0), 0, 60)],
)
def test_belts_of_a_bundle_and_its_copy(turn, rise, angle):
    bundle = np.concatenate(
        [helix(36) * (1, 1, (-1) ** k) + (9 * np.cos(k * 1.05), 9 * np.sin(k * 1.05), 0) for k in range(6)]
    )
    copy = moved(bundle, matrix(Rotation.from_euler("xyz", turn, degrees=True).as_matrix(), (24, 0, rise)))
    names = ["LEU" if abs(z) < 13 else "LYS" if abs(z) < 19 else "SER" for z in bundle[:, 2]]
    found = features(named_trace({"A": bundle, "B": copy}, names))
    assert found["in_membrane"]
    assert found["membrane_angle"] == pytest.approx(angle, abs=8)
    assert found["membrane_shift"] == pytest.approx(rise, abs=4)


def test_soluble_proteins_have_no_belt():
    rows = tables_of(example_path("3hsy").read_bytes())["interfaces"]
    assert {(row["in_membrane"], row["membrane_angle"], row["membrane_shift"]) for row in rows} == {
        (False, None, None)
    }


@pytest.mark.parametrize("pdb_id", ["1u19", "1gzm"])
def test_rhodopsin_packs_head_to_tail(shared, pdb_id):
    largest = tables_of((shared / "cases" / f"{pdb_id}.pdb.gz").read_bytes())["interfaces"][0]
    assert largest["membrane_angle"] > 120
