import duckdb
import numpy as np
import pyarrow as pa
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from ppiscale.errors import PpiscaleError
from ppiscale.models.load import load_any_model
from ppiscale.models.trees import fit_trees


@pytest.mark.parametrize("seed", range(3))
def test_numpy_and_sql_agree_with_scikit_learn_after_saving(seed, tmp_path):
    random = np.random.default_rng(seed)
    x = random.normal(size=(400, 3)).round(1)
    labels = x[:, 0] * x[:, 1] + random.normal(size=400) / 2 > 0
    x[(random.random(400) < 0.3) & labels, 2] = np.nan
    features = dict(zip(("a", 'b "quoted"', "c"), x.T, strict=True))
    fit_trees(features, labels, max_iter=15, max_depth=3).save(tmp_path / "mine.json")
    model = load_any_model("mine", tmp_path)
    expected = HistGradientBoostingClassifier(max_iter=15, max_depth=3).fit(x, labels).decision_function(x)
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in features.items()})
    assert model.log_odds(features) == pytest.approx(expected, abs=1e-3)
    assert np.ravel(duckdb.from_arrow(table).project(model.sql()).fetchall()) == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("trees", ['[["a", "1); DROP", true, 0, 1]]', "[NaN]", '[["a", 1]]', "3"])
def test_a_damaged_model_is_named(tmp_path, trees):
    (tmp_path / "mine.json").write_text(f'{{"intercept": 0, "trees": {trees}}}')
    with pytest.raises(PpiscaleError, match=r"mine\.json: not a fitted model"):
        load_any_model("mine", tmp_path)
