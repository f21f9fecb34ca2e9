import numpy as np
import pytest
from bindml.phyml_reference import PHYML, phyml_log_likelihood
from bindml.simulation import MODELS, random_codes, random_tree
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import expm
from scipy.special import logsumexp

from ppiscale.bindml.alignment import GAP
from ppiscale.bindml.fitted import load_matrices
from ppiscale.bindml.likelihood import RATES, column_log_likelihoods, expected_rates, log_likelihoods_by_rate
from ppiscale.bindml.substitution import SubstitutionModel
from ppiscale.bindml.trees import Tree, build_tree


def reference_log_likelihoods(codes, tree, model):
    """Pruning in logarithms, with its own rate matrix and scipy's exponential."""
    pi = model.frequencies
    q = 2.0**model.log_odds * pi * (1 - np.eye(20))
    q = (q - np.diag(q.sum(axis=1))) / (pi @ q).sum()
    by_rate = []
    for rate in RATES:
        below = [
            np.where((row[:, None] == np.arange(20)) | (row[:, None] == GAP), 0, -np.inf) for row in codes
        ]
        for pair in tree.children:
            terms = [np.log(expm(q * rate * tree.lengths[node])) + below[node][:, None] for node in pair]
            below.append(np.logaddexp.reduce(terms, axis=3).sum(axis=0))
        by_rate.append(logsumexp(below[-1], b=pi, axis=1))
    return logsumexp(by_rate, b=1 / len(RATES), axis=0)


@given(st.integers(0, 10**6), st.integers(2, 12), st.sampled_from(MODELS + load_matrices("table2")))
def test_agrees_with_an_independent_implementation(seed, n, model):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, n, longest=2.0)
    codes = random_codes(rng, tree, 7)
    expected = reference_log_likelihoods(codes, tree, model)
    np.testing.assert_allclose(column_log_likelihoods(codes, tree, model), expected, rtol=1e-9, atol=1e-11)


def test_a_thousand_sequences_do_not_underflow():
    rng = np.random.default_rng(0)
    tree, codes = random_tree(rng, 1000), rng.integers(0, 21, (1000, 3), np.uint8)
    found = column_log_likelihoods(codes, tree, MODELS[0])
    assert found.max() < np.log(np.finfo(float).tiny)
    np.testing.assert_allclose(found, reference_log_likelihoods(codes, tree, MODELS[0]), rtol=1e-9)
    assert np.isfinite(column_log_likelihoods(codes, build_tree(codes, MODELS[0]), MODELS[0])).all()


@pytest.mark.skipif(not PHYML.exists(), reason="needs Debian's phyml")
@pytest.mark.parametrize("n", [4, 20, 50])
@pytest.mark.parametrize("matrices", ["refitted", "table2"])
def test_agrees_with_phyml_to_the_digits_it_prints(tmp_path, n, matrices):
    rng = np.random.default_rng(n)
    tree = random_tree(rng, n)
    codes = random_codes(rng, tree, 25)
    for model in load_matrices(matrices):
        expected = phyml_log_likelihood(tmp_path, codes, model, tree)
        assert column_log_likelihoods(codes, tree, model).sum() == pytest.approx(expected, abs=1e-5)


def test_all_possible_columns_have_probability_one():
    codes = np.indices((20, 20, 20), np.uint8).reshape(3, -1)
    tree = Tree(np.array([[0, 1], [3, 2]]), np.array([0.1, 1e-7, 0.7, 0.2]))
    assert np.exp(column_log_likelihoods(codes, tree, MODELS[2])).sum() == pytest.approx(1, abs=1e-10)


def test_rates_are_the_means_of_a_gamma_distributions_quarters():
    edges = stats.gamma(1).ppf([0, 0.25, 0.5, 0.75, 1])
    np.testing.assert_allclose(RATES, 4 * np.diff(stats.gamma(2).cdf(edges)))


def test_an_invariant_column_is_slow_and_a_random_one_fast():
    rng = np.random.default_rng(0)
    codes = np.column_stack([np.zeros(40), rng.integers(0, 20, 40), np.full(40, GAP)]).astype(np.uint8)
    rates = expected_rates(log_likelihoods_by_rate(codes, random_tree(rng, 40), MODELS[1]))
    np.testing.assert_allclose(rates, [RATES[0], RATES[-1], 1], atol=0.05)


def test_a_model_is_recovered_from_the_pairs_that_it_produces():
    model = MODELS[0]
    recovered = SubstitutionModel.from_counts(model.frequencies[:, None] * expm(model.rates * 1e-5))
    np.testing.assert_allclose(recovered.rates, model.rates, rtol=1e-3)


def test_table_ii_is_as_printed(shared):
    lines = (shared.parent / "papers" / "bindml-plus.txt").read_text().splitlines()
    printed = [line.split("\t")[1:] for line in lines if line.count("\t") == 20 and line[0] != "\t"]
    shipped = np.concatenate([model.log_odds for model in load_matrices("table2")])
    np.testing.assert_array_equal(shipped, np.array(printed, float))
