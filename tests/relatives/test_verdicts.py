import pyarrow as pa
import pytest

from ppiscale.catalogue.connection import connect_in_memory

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
            [key | {"suspicion": suspicion, "kind": kind, "reason": "Own."}]
        ),
        "assembly_support": pa.Table.from_pylist([support]),
    }
    with connect_in_memory(tables, thresholds, views=["assembly_verdicts"]) as connection:
        return connection.sql("FROM assembly_verdicts").to_arrow_table().to_pylist()[0]


def test_leaving_out_what_relatives_annotate_is_flagged_in_words():
    row = verdict(0.1, "missed_interface", omitted=(8, 7, 6, 0))
    assert (row["flagged"], row["kind"], row["own_suspicion"]) == (True, "disagrees_with_relatives", 0.1)
    assert (
        row["reason"]
        == "Own. Interface 2, which it leaves out, is in 7 of 8 other crystal forms, and annotated in 6."
    )


def test_an_assembly_flagged_by_itself_keeps_its_kind():
    row = verdict(0.97, "missed_interface", omitted=(8, 7, 6, 0))
    assert (row["suspicion"], row["kind"], row["relatives_verdict"]) == (0.97, "missed_interface", "disagree")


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
        ("missed_interface", {"held": (3, 3, 3, 0), "omitted": (3, 0, 0, 0)}, None),
        ("clash", {"held": (3, 3, 3, 3)}, None),
        ("crystal_contact", {}, None),
    ],
)
def test_relatives_count_only_with_enough_forms_and_on_the_point_in_doubt(kind, evidence, expected):
    row = verdict(0.6, kind, **evidence)
    assert row["relatives_verdict"] == expected
    assert row["suspicion"] == pytest.approx({"disagree": 0.8, "agree": 0.375 / 1.375, None: 0.6}[expected])
    assert (row["reason"] == "Own.") == (expected is None)


def test_an_unjudged_assembly_stays_unjudged():
    row = verdict(None, None, omitted=(8, 8, 8, 8))
    assert (row["suspicion"], row["flagged"], row["kind"], row["reason"]) == (None, False, None, "Own.")


def test_thresholds_apply_without_another_run():
    assert not verdict(0.1, "missed_interface", omitted=(8, 7, 6, 0), thresholds={"relatives_forms": 7})[
        "flagged"
    ]
