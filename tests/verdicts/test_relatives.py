import pyarrow as pa
import pytest

from ppiscale.catalogue.connection import connect_in_memory

ODDS = {"relatives_odds": 0.25, "relatives_backing_odds": 12, "relatives_absence_odds": 2}
COUNTS = ("other_forms", "other_showing", "other_annotating", "other_same_protein")


def verdict(suspicion, kind, held=None, omitted=None, thresholds=None):
    key = {"entry_id": "e", "assembly_id": "1"}
    support = key | {"complete": True}
    for prefix, number, counts in ("held", 1, held), ("omitted", 2, omitted):
        if counts:
            support[f"{prefix}_type_id"] = number
            support |= {f"{prefix}_{name}": count for name, count in zip(COUNTS, counts, strict=True)}
    tables = {
        "assembly_scores": pa.Table.from_pylist(
            [
                key
                | {
                    "suspicion": suspicion,
                    "kind": kind,
                    "reason": "Own.",
                    "citation": "",
                    "defect": kind if kind == "clash" else None,
                }
            ]
        ),
        "assembly_support": pa.Table.from_pylist([support]),
    }
    with connect_in_memory(tables, ODDS | (thresholds or {}), views=["assembly_verdicts"]) as connection:
        return connection.sql("FROM assembly_verdicts").to_arrow_table().to_pylist()[0]


def test_leaving_out_what_relatives_annotate_is_flagged_in_words():
    row = verdict(0.1, "missed_interface", omitted=(8, 7, 6, 0))
    assert (row["flagged"], row["kind"], row["own_suspicion"]) == (True, "disagrees_with_relatives", 0.1)
    assert row["reason"].endswith(
        "2, which it leaves out, is in 7 of 8 other crystal forms, and annotated in 6."
    )


def test_an_assembly_flagged_by_itself_keeps_its_kind():
    row = verdict(0.97, "missed_interface", omitted=(8, 7, 6, 0))
    assert (row["kind"], row["relatives_verdict"]) == ("missed_interface", "disagree") and row[
        "suspicion"
    ] > 0.97


@pytest.mark.parametrize(
    ("kind", "evidence", "expected"),
    [
        ("crystal_contact", {"held": (5, 0, 0, 3)}, "disagree"),
        ("crystal_contact", {"held": (9, 0, 0, 2)}, None),  # too few forms of the protein itself
        ("crystal_contact", {"held": (3, 3, 3, 0)}, "agree"),
        ("crystal_contact", {"held": (1, 1, 1, 1)}, None),
        ("crystal_contact", {"held": (9, 3, 3, 0)}, None),
        ("missed_interface", {"omitted": (9, 9, 1, 9)}, None),  # a packing that recurs, but few annotate
        ("missed_interface", {"omitted": (9, 0, 0, 0)}, None),
        ("missed_interface", {"omitted": (9, 0, 0, 4)}, "agree"),
        ("crystal_contact", {}, None),
    ],
)
def test_relatives_count_only_with_enough_forms_and_on_the_point_in_doubt(kind, evidence, expected):
    row = verdict(0.2, kind, **evidence)
    assert row["relatives_verdict"] == expected
    assert row["suspicion"] == pytest.approx(
        {"disagree": 0.4 / 1.2, "agree": 0.05 / 0.85, None: 0.2}[expected]
    )
    assert (row["reason"] == "Own.") == (expected is None)


def test_recurring_links_do_not_answer_for_what_is_left_out():
    assert verdict(0.6, "missed_interface", (3, 3, 3, 0), (3, 0, 0, 0))["relatives_verdict"] is None


def test_absence_does_not_overrule_a_sure_interface():
    assert not verdict(0.01, "crystal_contact", held=(30, 0, 0, 30))["flagged"]


def test_agreement_never_clears_a_clash():
    assert verdict(0.95, "clash", held=(3, 3, 3, 3))["suspicion"] == 0.95


def test_an_unjudged_assembly_stays_unjudged():
    row = verdict(None, None, omitted=(8, 8, 8, 8))
    assert (row["suspicion"], row["flagged"], row["kind"], row["reason"]) == (None, False, None, "Own.")


def test_thresholds_apply_without_another_run():
    assert not verdict(0.1, "missed_interface", omitted=(8, 7, 6, 0), thresholds={"relatives_forms": 7})[
        "flagged"
    ]
