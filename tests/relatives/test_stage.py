from functools import partial

import numpy as np
import pytest
from relatives import archive
from relatives.archive import entry, family, mutate, random_contacts, random_sequence
from sweep.harness import select

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.stages.relatives import sequences as relatives_sequences
from ppiscale.stages.relatives import stage as relatives_stage
from ppiscale.stages.relatives.tables import RELATIVES_TABLES
from ppiscale.verdicts.tables import RELATIVES_EVIDENCE


@pytest.fixture
def sweep(scheduler):
    return partial(archive.sweep, scheduler=scheduler)


def contents(store):
    snapshot = open_snapshot(store)
    return {
        table.name: snapshot.query(f"FROM {table.name} ORDER BY ALL").to_pylist()
        for table in (*RELATIVES_TABLES, *RELATIVES_EVIDENCE)
    }


def counts(store):
    sql = """SELECT entry_id, interface_id, n_crystal_forms, n_related_forms, n_annotating_forms
        FROM interface_support"""
    return {row[:2]: row[2:] for row in select(store, sql)}


def test_heteromers_count_only_the_forms_that_hold_both_partners(sweep, tmp_path, rng):
    one, two, contacts = random_sequence(rng), random_sequence(rng), random_contacts(rng)
    homologs = {"P": "GAMAS" + mutate(rng, two, 0.4), "Q": mutate(rng, one, 0.4)}
    swapped = np.array([contacts[1] + 5, contacts[0]])
    sweep(
        tmp_path,
        {
            "first": entry({"A": one, "B": two}, [("A", "B", contacts), ("A", "A", random_contacts(rng))], 0),
            "soak": entry({"X": one, "Y": two}, [("X", "Y", contacts)], 0),
            "homolog": entry(homologs, [("P", "Q", swapped)], 1, annotated=()),
            "apart": entry({"A": one, "B": two}, [("A", "B", random_contacts(rng))], 2),
            "alone": entry({"A": one}, [("A", "A", contacts)], 3),
            "cryo": entry({"A": one, "B": two}, [("A", "B", contacts)], None),
        },
    )
    assert counts(tmp_path) == {
        **{(key, 1): (2, 3, 1) for key in ("first", "soak", "homolog", "cryo")},
        ("first", 2): (1, 4, 0),
        ("apart", 1): (1, 3, 1),
        ("alone", 1): (1, 4, 1),
    }
    columns = (
        "relative_id, same_protein, same_crystal_form, annotated_as, shared_type_ids, annotated_type_ids"
    )
    assert select(tmp_path, f"SELECT {columns} FROM relatives WHERE entry_id = 'first' ORDER BY 1") == [
        ("alone", True, False, "A2 (C2)", [], []),
        ("apart", True, False, "A2 (C2)", [], []),
        ("cryo", True, False, "A2 (C2)", [1], [1]),
        ("homolog", False, False, "A (C1)", [1], []),
        ("soak", True, True, "A2 (C2)", [1], [1]),
    ]
    columns = """held_type_id, held_other_forms, held_other_showing, held_other_same_protein,
        omitted_other_annotating"""
    assert select(
        tmp_path, f"SELECT entry_id, {columns} FROM assembly_support WHERE entry_id > 'b' ORDER BY 1"
    ) == [
        ("cryo", 1, 3, 2, 2, None),
        ("first", 1, 2, 1, 1, None),
        ("homolog", None, None, None, None, 1),
        ("soak", 1, 2, 1, 1, None),
    ]


def test_what_cannot_be_compared_is_null_with_a_reason_or_one(sweep, tmp_path, rng):
    contacts = random_contacts(rng, 8, 10)
    sequences = {
        "unknown": "X" * 80,
        "unknown too": "X" * 80,
        "peptide": "ACDEFGHIK",
        "single": random_sequence(rng),
    }
    entries = {key: entry({"A": text}, [("A", "A", contacts)], len(key)) for key, text in sequences.items()}
    entries["nmr"] = entry({"A": random_sequence(rng)}, [("A", "A", contacts)], None)
    entries["no interface"] = entry({"A": random_sequence(rng)}, [], annotated=())
    entries["failed"] = {"entries": {"status": ["failed"]}}
    sweep(tmp_path, entries)
    rows = select(tmp_path, "SELECT entry_id, n_crystal_forms, no_support_reason[:9] FROM interface_support")
    assert sorted(rows) == [
        ("nmr", None, "neither t"),
        ("peptide", None, "a side is"),
        ("single", 1, None),
        ("unknown", None, "a side is"),
        ("unknown too", None, "a side is"),
    ]
    sweep(tmp_path, {key: entries[key] for key in ("failed", "peptide")})
    assert counts(tmp_path) == {("peptide", 1): (None, None, None)}


def test_any_history_of_nights_equals_a_build_from_scratch(sweep, tmp_path, rng, monkeypatch):
    everything = family(rng, 40, entries_per_protein=2) | family(rng, 12, 90, name="f")
    for night in range(4):
        entries = {key: rows for key, rows in everything.items() if rng.random() < 0.7}
        entries["revised"] = everything[f"e{night:05d}" if night % 2 else "f00000"]
        sweep(tmp_path / "nightly", entries)
    monkeypatch.setattr(relatives_sequences, "SEARCH_BATCH", 7)  # so that the workers search
    monkeypatch.setattr(relatives_stage, "ENTRIES_PER_QUERY", 15)
    sweep(tmp_path / "scratch", entries)
    built = contents(tmp_path / "scratch")
    assert contents(tmp_path / "nightly") == built and all(built.values())


def test_a_night_redoes_only_the_families_that_it_touched(sweep, tmp_path, rng):
    entries = family(rng, 8) | family(rng, 8, name="f")
    sweep(tmp_path, entries)
    files = open_snapshot(tmp_path).manifest.files()
    quiet = archive.sweep(tmp_path, entries)
    assert quiet.draft.manifest.files() == files and "client" not in vars(quiet.cluster)
    draft = sweep(tmp_path, entries | {"new": entries["f00000"]}).draft
    assert draft.layers("family_interfaces")[-1].n_keys == 1
    assert draft.layers("interface_support")[-1].n_keys == 9
    assert draft.layers("sequence_links")[-1].keys in files


def test_an_interrupted_night_leaves_no_trace_of_an_entry_that_left_again(sweep, tmp_path, rng, monkeypatch):
    entries = family(rng, 9)
    fewer = dict(list(entries.items())[:8])
    sweep(tmp_path, fewer)
    before = contents(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(relatives_stage, "_update_evidence", lambda *arguments: 1 / 0)
        sweep(tmp_path, entries)
    sweep(tmp_path, fewer)
    assert contents(tmp_path) == before


def test_a_failed_family_is_reported_and_spares_the_others(sweep, tmp_path, rng):
    broken = entry({"A": random_sequence(rng)}, [("A", "A", random_contacts(rng) + 10**6)])
    run = sweep(tmp_path, family(rng, 2) | {"broken": broken})
    assert "families of 1 entries could not be compared" in run.notes[0]
    reasons = select(
        tmp_path, "SELECT entry_id, no_support_reason FROM interface_support WHERE cluster_id IS NULL"
    )
    assert reasons == [("broken", "its family could not be compared")]


def test_turning_the_stage_off_drops_its_rows(sweep, tmp_path, rng):
    sweep(tmp_path, entries := family(rng, 3))
    sweep(tmp_path, entries, enabled=False)
    assert not any(contents(tmp_path).values())
