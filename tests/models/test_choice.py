import numpy as np
import pytest

from ppiscale.models.choice import fit_choice


def test_it_recovers_the_weights_that_made_the_choices():
    random = np.random.default_rng(0)
    x = random.normal(size=(2, 5000, 4))
    chosen = (2 * x[0] - x[1] + random.gumbel(size=(5000, 4))).argmax(axis=1)
    right = (np.arange(4) == chosen[:, None]).ravel()
    features = {"a": x[0].ravel(), "b": x[1].ravel()}
    model = fit_choice(features, np.repeat(np.arange(5000), 4), right, np.ones(20000), {"a": 0, "b": 0})
    assert [term.weight for term in model.terms.values()] == pytest.approx([2, -1], abs=0.1)
