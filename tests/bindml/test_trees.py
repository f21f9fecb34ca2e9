import numpy as np
import pytest
from bindml.phyml_reference import PHYML, phyml_log_likelihood
from bindml.simulation import MODELS, random_codes, random_tree
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.optimize import minimize_scalar
from scipy.sparse.csgraph import shortest_path

from ppiscale.bindml.alignment import GAP
from ppiscale.bindml.counting import count_pairs, neighbour_pairs
from ppiscale.bindml.likelihood import column_log_likelihoods
from ppiscale.bindml.trees import bionj, build_tree, distances


def path_lengths(children, lengths):
    n = len(children) + 1
    graph = np.zeros((2 * n - 1, 2 * n - 1))
    graph[np.arange(n, 2 * n - 1)[:, None], children] = lengths[children]
    return shortest_path(graph, directed=False)[:n, :n].copy()


@given(st.integers(0, 10**6), st.integers(2, 30))
def test_bionj_recovers_a_tree_from_its_path_lengths(seed, n):
    true = path_lengths(*random_tree(np.random.default_rng(seed), n))
    np.testing.assert_allclose(path_lengths(*bionj(true)), true, atol=1e-9)


def test_distances_agree_with_direct_optimisation():
    rng, model = np.random.default_rng(0), MODELS[1]
    codes = random_codes(rng, random_tree(rng, 8), 100)
    found = distances(codes, model)
    for row in range(1, 8):
        first, second = codes[[0, row]][:, (codes[[0, row]] != GAP).all(axis=0)]
        best = minimize_scalar(
            lambda t, i=first, j=second: -np.log(expm(model.rates * t)[i, j]).sum(), bounds=(1e-4, 3)
        )
        assert found[0, row] == pytest.approx(best.x, rel=0.01)


def test_identical_rows_and_rows_without_overlap():
    codes = np.array([[0, 1, GAP, GAP], [0, 1, GAP, GAP], [GAP, GAP, 2, 3], [0, 5, 2, 4]], np.uint8)
    found = distances(codes, MODELS[0])
    assert found[0, 1] == 0 < found[0, 2]
    assert np.isfinite(column_log_likelihoods(codes, build_tree(codes, MODELS[0]), MODELS[0])).all()


@pytest.mark.skipif(not PHYML.exists(), reason="needs Debian's phyml")
def test_a_patchs_own_tree_is_about_as_likely_as_phymls(tmp_path):
    rng, model = np.random.default_rng(0), MODELS[0]
    codes = random_codes(rng, random_tree(rng, 30), 30, gaps=0)
    ours = column_log_likelihoods(codes, build_tree(codes, model), model).sum()
    assert ours == pytest.approx(phyml_log_likelihood(tmp_path, codes, model), rel=0.02)


def test_substitutions_are_counted_between_close_neighbours_at_gapless_positions():
    codes = np.array([[0, 0, 0, 1, GAP], [0, 0, 0, 2, 3], [7, 8, 9, 10, 11]], np.uint8)
    pairs = neighbour_pairs(codes)
    assert pairs.tolist() == [[0, 1]]
    counts = count_pairs(codes, pairs)
    assert (counts[0, 0], counts[1, 2], counts[2, 1], counts.sum()) == (6, 1, 1, 8)
