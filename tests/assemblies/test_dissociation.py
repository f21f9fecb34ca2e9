from itertools import combinations, product

import numpy as np
import pytest
from building import ball
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ppiscale.assemblies.dissociation import BODY_CONSTANT, RT, moments, weakest_cut


def ring(n):
    angles = 2 * np.pi * np.arange(n) / n
    return [ball(centre=(25 * np.cos(angle), 25 * np.sin(angle), 0)) for angle in angles]


def cut_of(bodies, links):
    first, second, types, energy = np.array(links, float).reshape(-1, 4).T
    return weakest_cut(np.array(list(map(moments, bodies))), np.c_[first, second].astype(int), types, energy)


def entropy(xyz):
    centred = xyz - xyz.mean(axis=0)
    inertia = ((centred**2).sum() + len(xyz)) * np.eye(3) - centred.T @ centred
    return BODY_CONSTANT + RT * np.log(len(xyz) ** 1.5 * np.linalg.eigvalsh(inertia).prod() ** 0.5)


def test_a_trimer_of_tight_dimers_falls_into_its_dimers():
    cut = cut_of(ring(6), [(k, (k + 1) % 6, k % 2, -5 if k % 2 else -40) for k in range(6)])
    assert cut.piece.tolist() == [0, 0, 2, 2, 4, 4]
    assert cut.binding_energy == -15


def test_an_assembly_in_pieces_is_cut_between_them_for_nothing():
    cut = cut_of(ring(4), [(0, 1, 0, -1), (2, 3, 0, -1)])
    assert (cut.piece.tolist(), cut.binding_energy) == ([0, 0, 2, 2], 0)
    assert cut_of(ring(2), []).energy < 0


@given(st.lists(st.floats(-30, 2), min_size=6, max_size=6))
def test_no_division_is_weaker_than_the_one_found(energies):
    bodies, pairs = ring(4), np.array(list(combinations(range(4), 2)))
    lowest = np.inf
    for kept in product((0, 1), repeat=6):
        held = pairs[np.array(kept, bool)]
        n, piece = connected_components(coo_array((np.ones(len(held)), held.T), shape=(4, 4)), directed=False)
        if n > 1:
            pieces = (np.concatenate([bodies[k] for k in np.flatnonzero(piece == p)]) for p in range(n))
            gained = sum(map(entropy, pieces)) - entropy(np.concatenate(bodies))
            lowest = min(lowest, -np.dot(energies, piece[pairs[:, 0]] != piece[pairs[:, 1]]) - gained)
    links = [(*pair, k, energy) for k, (pair, energy) in enumerate(zip(pairs, energies, strict=True))]
    assert cut_of(bodies, links).energy == pytest.approx(lowest, abs=1e-6)
