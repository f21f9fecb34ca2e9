"""Properties of the verdicts over the whole mirror."""

import pytest
from verdicts.contradictions import contradictions

import ppiscale
from ppiscale.errors import PpiscaleError
from ppiscale.verdicts.glossary import KINDS, explain_formula
from ppiscale.verdicts.thresholds import load_thresholds


def test_no_verdict_contradicts_another(swept_mirror):
    with ppiscale.open_store(swept_mirror) as connection:
        assert {name: rows[:2] for name, rows in contradictions(connection).items() if rows} == {}
        kinds = connection.sql("SELECT DISTINCT kind FROM flags").fetchall()
    assert len(kinds) >= 3 and {kind for (kind,) in kinds} <= KINDS.keys()


@pytest.mark.parametrize("threshold", [0, 0.1, 0.9])
def test_any_threshold_keeps_the_suspicion_and_gives_advice(swept_mirror, threshold):
    sql = "SELECT entry_id, suspicion, likeliest_fault, advice IS NULL FROM entry_verdicts ORDER BY 1"
    with (
        ppiscale.open_store(swept_mirror) as usual,
        ppiscale.open_store(swept_mirror, {"flag": threshold}) as moved,
    ):
        assert moved.sql(sql).fetchall() == usual.sql(sql).fetchall()
        assert not moved.sql(
            "FROM entry_verdicts WHERE list_has_any(keep_assembly_ids, drop_assembly_ids)"
        ).fetchall()


def test_p_biological_is_the_chance_of_the_candidates_that_hold_it(swept_mirror):
    with ppiscale.open_store(swept_mirror) as connection:
        ((worst,),) = connection.sql(
            """SELECT max(abs(p_biological - held)) FROM interface_scores JOIN (
                SELECT entry_id, type_id, sum(interface_chance) AS held
                FROM predicted_assemblies JOIN candidates
                    USING (entry_id, candidate_id), unnest(type_ids) t(type_id)
                GROUP BY ALL) USING (entry_id, type_id)"""
        ).fetchall()
    assert worst <= 0.01


@pytest.mark.parametrize(("name", "value"), [("flag", 60), ("biological", -1), ("relatives_odds", 0)])
def test_a_threshold_outside_its_range_is_refused(name, value):
    with pytest.raises(PpiscaleError, match=name):
        load_thresholds({name: value})


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (("A", "C1"), "a single protein chain"),
        (("A2", "C2"), "two copies of one protein, related by rotation about one 2-fold axis"),
        (("AB+DNA2", "C1"), "one copy of each of two different proteins with nucleic acid"),
        (("A2B", "C1"), "three chains of two different proteins, with no symmetry"),
        (("A60", "I"), "60 copies of one protein, in a shell with icosahedral symmetry"),
        (("DNA2", None), "nucleic acid alone"),
    ],
)
def test_formulas_are_explained(formula, words):
    assert explain_formula(*formula) == words
