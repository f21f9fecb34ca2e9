import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from ppiscale.models.crossval import auc, family_folds, held_out_log_odds, mean_interval


@given(st.integers(0, 10**6))
def test_auc_agrees_with_scikit_learn_on_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    scores, labels, weights = rng.integers(0, 6, 30) / 2, np.arange(30) % 3 == 0, rng.uniform(0.1, 3, 30)
    assert auc(scores, labels, weights) == pytest.approx(roc_auc_score(labels, scores, sample_weight=weights))


def test_a_missing_score_ranks_lowest():
    assert auc(np.array([np.nan, -5.0]), np.array([True, False])) == 0


@given(st.lists(st.sampled_from("abcdefghij"), min_size=2).filter(lambda names: len(set(names)) > 1))
def test_a_family_stays_in_one_fold(families):
    folds = family_folds(families, 3)
    assert len(set(zip(families, folds, strict=True))) == len(set(families))
    assert len(set(folds)) == min(3, len(set(families)))


def test_held_out_scores_cannot_recognise_a_family():
    families = np.repeat(np.arange(20), 10)
    features, labels = {f"is_{n}": families == n for n in range(20)}, families % 2 == 0
    assert auc(held_out_log_odds(features, labels, np.arange(200) % 5), labels) == 1
    assert auc(held_out_log_odds(features, labels, family_folds(families)), labels) <= 0.5


def test_copies_within_a_family_do_not_narrow_the_interval():
    values = np.random.default_rng(1).normal(size=200)
    single = mean_interval(values, np.arange(200))
    assert single.high - single.low == pytest.approx(2 * 1.96 * values.std() / 200**0.5, rel=0.1)
    assert mean_interval(values.repeat(9), np.arange(200).repeat(9)) == pytest.approx(single)
