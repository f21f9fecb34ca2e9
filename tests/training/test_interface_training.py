import json
import re

import numpy as np
import pytest
from building import as_pdb, example
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from ppiscale.cli import main
from ppiscale.models.load import load_any_model
from ppiscale.training.paper_protocol import fit_threshold, measures


@given(st.integers(0, 2**32 - 1), st.sampled_from([1, -1]))
def test_threshold_and_measures_agree_with_scikit_learn(seed, direction):
    random = np.random.default_rng(seed)
    truth = np.arange(21) % 2 == 0
    values = direction * (random.normal(size=21) + truth)
    points = np.convolve(np.sort(direction * values), [0.5, 0.5], "valid")
    mcc = np.array([metrics.matthews_corrcoef(truth, direction * values >= point) for point in points])
    second_best = np.sort(mcc)[-2]
    if np.sum(mcc > second_best - 1e-9) == 2:
        assert fit_threshold(values, truth, direction) == pytest.approx(
            direction * points[mcc >= second_best].mean()
        )
    called = direction * values >= points[10]
    assert measures(called, truth) == pytest.approx(
        {
            "precision": metrics.precision_score(truth, called),
            "recall": metrics.recall_score(truth, called),
            "specificity": metrics.recall_score(~truth, ~called),
            "accuracy": metrics.accuracy_score(truth, called),
            "mcc": mcc[10],
        }
    )


def test_without_negatives_three_quarters_of_the_positives_pass():
    values, positives = np.arange(101.0), np.ones(101, bool)
    assert (fit_threshold(values, positives, 1), fit_threshold(values, positives, -1)) == (25, 75)


@pytest.fixture
def train_on(tmp_path):
    (tmp_path / "dimers").mkdir()
    for number in range(6):
        structure = example("4zhl")
        for residue in structure[0][1]:
            for atom in residue:
                atom.pos.x += number % 2 + number / 10
        (tmp_path / "dimers" / f"d{number}.pdb").write_bytes(as_pdb(structure))

    def invoke(text):
        (tmp_path / "labels.csv").write_text(text)
        arguments = ["--labels", tmp_path / "labels.csv", "--data", tmp_path, "--out", tmp_path / "out"]
        return CliRunner().invoke(main, ["train", "interfaces", *map(str, arguments)])

    return invoke


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dimer,biological,family\nd0,true,1\nd9,false,2\n", "line 3: .* has no file for 'd9'"),
        ("dimer,biological,family\nd0,true,1\nd1,true,2\n", "both classes"),
        ("dimer,biological\nd0,true\nd1,false\n", "no column named family"),
    ],
)
def test_bad_labels_name_the_file_and_the_cause(train_on, text, cause):
    result = train_on(text)
    assert result.exit_code == 1
    assert re.search(f"labels.csv.*{cause}", result.output)


def test_users_can_refit_on_dimers_alone_and_use_the_result(train_on, tmp_path):
    assert (
        train_on(
            "Dimer;Biological;Family\n" + "".join(f"D{n};{n % 2 == 0};{n // 2}\n" for n in range(6))
        ).exit_code
        == 0
    )

    def p_biological(name):
        arguments = ["show", tmp_path / "dimers" / name, "--models", tmp_path / "out", "--format", "json"]
        return json.loads(CliRunner().invoke(main, list(map(str, arguments))).output)["interfaces"][0][
            "p_biological"
        ]

    assert p_biological("d0.pdb") > p_biological("d1.pdb")
    assert load_any_model("biological", tmp_path / "out") != load_any_model("biological")


def test_cross_validated_accuracy_holds_on_the_mirror_alone(shared, unpacked, tmp_path):
    """CI has no archive sample, so these bounds are below the documented figures."""
    (data,) = {unpacked(name).parent for name in ("dimers", "mirror")}
    arguments = [f"--labels={shared}", f"--data={data}", f"--out={tmp_path}"]
    result = CliRunner().invoke(main, ["evaluate", "interfaces", *arguments])
    assert result.exit_code == 0, result.output
    report = json.loads((tmp_path / "interfaces_evaluation.json").read_text())

    def figure(title, name="ppiscale"):
        (found,) = (figures for section, figures in report.items() if re.fullmatch(title, section))
        return found[name][0]

    assert figure(r"AUC, \d+ dimers cut from their crystals") >= 0.87
    assert figure(r"AUC, \d+ dimers in their lattices") >= 0.92
    assert figure(r"AUC, \d+ dimers in their lattices", "area alone") < 0.85
    assert figure(r"called biological, \d+ crystal among the interface types of confirmed entries") < 0.03
    assert figure("AUC of suspicion, labelled assemblies") >= 0.91
    assert figure("precision, labelled assemblies") >= 0.72
    assert figure(r"flagged, \d+ wrong labelled assemblies") >= 0.6
    assert figure(r"flagged, \d+ wrong asymmetric units") >= 0.7
    assert figure(r"subunit count, \d+ of PiQSi") > figure(r"subunit count, \d+ of PiQSi", "EPPIC")
    assert {"roc.png", "distributions.png", "cross_set.csv"} <= {path.name for path in tmp_path.iterdir()}
