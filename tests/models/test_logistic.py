import json

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression

from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import FITTED, fit_logistic, load_model, sigmoid


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    features = {"up": rng.normal(5, 2, 400), 'odd "name"': rng.normal(0, 0.1, 400)}
    labels = rng.random(400) < sigmoid(features["up"] - 5 - 10 * features['odd "name"'])
    return features, labels, rng.uniform(0.5, 2, 400)


def test_fit_agrees_with_scikit_learn(sample):
    features, labels, weights = sample
    design = np.column_stack([(x - x.mean()) / x.std() for x in features.values()])
    reference = LogisticRegression(C=1 / 3, tol=1e-10).fit(design, labels, weights)
    model = fit_logistic(features, labels, weights, l2=3, clip=0)
    np.testing.assert_allclose(model.log_odds(features), reference.decision_function(design), atol=1e-4)


def test_a_sign_constraint_zeroes_a_weight_that_points_the_other_way(sample):
    model = fit_logistic(*sample[:2], signs={"up": 1, 'odd "name"': 1})
    assert model.terms["up"].weight > 0
    assert model.terms['odd "name"'].weight == 0


def test_sql_agrees_with_numpy_on_missing_and_extreme_values(sample):
    model = fit_logistic(*sample)
    values = [5.5, None, float("nan"), 1e300, -float("inf")]
    connection = duckdb.connect().register("rows", pa.table(dict.fromkeys(model.terms, values)))
    in_sql = [value for (value,) in connection.sql(f"SELECT {model.sql()} FROM rows").fetchall()]
    np.testing.assert_allclose(in_sql, model.log_odds(dict.fromkeys(model.terms, np.array(values, float))))
    assert in_sql[1] == in_sql[2] == model.intercept


def test_a_rare_indicator_survives_clipping():
    labels = np.arange(1000) % 4 == 0
    assert fit_logistic({"rare": np.isin(np.arange(1000), [0, 4, 8])}, labels).terms["rare"].weight > 0


def test_one_class_is_refused():
    with pytest.raises(PpiscaleError, match="both classes"):
        fit_logistic({"x": np.arange(3)}, np.ones(3))


def test_a_users_folder_overrides_only_the_models_in_it(sample, tmp_path):
    model = fit_logistic(*sample)
    model.save(tmp_path / "permanent.json")
    assert load_model("permanent", tmp_path) == model
    assert load_model("bindml_refitted_known_type", tmp_path) == load_model("bindml_refitted_known_type")


@pytest.mark.parametrize("change", [{"scale": 0}, {"weight": "1); DROP TABLE x"}, {"low": float("nan")}])
def test_a_broken_model_names_its_file(tmp_path, change):
    data = json.loads((FITTED / "permanent.json").read_text())
    data["terms"]["log_residues"] |= change
    (tmp_path / "permanent.json").write_text(json.dumps(data))
    with pytest.raises(PpiscaleError, match=r"permanent\.json: not a logistic model"):
        load_model("permanent", tmp_path)
