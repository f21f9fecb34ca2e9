from functools import partial

import numpy as np
import pytest
from relatives import archive
from relatives.archive import entry, family, mutate, random_contacts, random_sequence
from sweep.harness import select

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.stages.relatives import families as relatives_families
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
    for number in range(6):  # fusions, whose coming and going moves the cuts
        parts = (everything[f"{name}{number:05d}"]["chains"]["sequence"][0] for name in "ef")
        everything[f"fusion{number}"] = entry({"A": "".join(parts)}, [("A", "A", random_contacts(rng, 240))])
    for night in range(4):
        entries = {key: rows for key, rows in everything.items() if rng.random() < 0.7}
        entries["revised"] = everything[f"e{night:05d}" if night % 2 else "f00000"]
        sweep(tmp_path / "nightly", entries)
    monkeypatch.setattr(relatives_families, "ENTRIES_PER_QUERY", 7)
    monkeypatch.setattr(relatives_stage, "ENTRIES_PER_QUERY", 15)
    sweep(tmp_path / "scratch", entries)
    built = contents(tmp_path / "scratch")
    assert contents(tmp_path / "nightly") == built and all(built.values())


def test_a_night_rewrites_only_the_families_that_it_touched(sweep, tmp_path, rng):
    entries = family(rng, 8) | family(rng, 8, name="f")
    sweep(tmp_path, entries)
    files = open_snapshot(tmp_path).manifest.files()
    quiet = archive.sweep(tmp_path, entries)
    assert quiet.draft.manifest.files() == files and "client" not in vars(quiet.cluster)
    draft = sweep(
        tmp_path, entries | {"new": entries["f00000"] | {"entries": entry({}, [], 9)["entries"]}}
    ).draft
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


def test_contacts_outside_the_sequence_spoil_no_other_entry(sweep, tmp_path, rng):
    broken = entry({"A": random_sequence(rng)}, [("A", "A", random_contacts(rng) + 10**6)])
    sweep(tmp_path, family(rng, 2) | {"broken": broken})
    assert select(tmp_path, "SELECT entry_id FROM interface_support WHERE cluster_id IS NULL") == [
        ("broken",)
    ]


def test_a_domain_alone_and_in_a_fusion_share_interfaces_on_either_side(sweep, tmp_path, rng):
    carrier, domain, other, partner = (random_sequence(rng, length) for length in (370, 100, 100, 100))
    dimer, bound = random_contacts(rng, 100), random_contacts(rng, 100)
    fused = [("A", "A", dimer + 370), ("B", "A", np.array([bound[1], bound[0] + 370]))]
    sweep(
        tmp_path,
        {
            "alone": entry({"A": domain, "B": partner}, [("A", "A", dimer), ("A", "B", bound)], 0),
            "fused": entry({"A": carrier + domain, "B": mutate(rng, partner, 0.3)}, fused, 1),
            "stranger": entry({"A": carrier + other}, fused[:1], 2),
        },
    )
    assert counts(tmp_path) == {
        **{(key, 1): (2, 2, 2) for key in ("alone", "fused")},
        **{(key, 2): (2, 2, 0) for key in ("alone", "fused")},
        ("stranger", 1): (1, 1, 1),
    }
    assert select(tmp_path, "SELECT relative_id FROM relatives WHERE entry_id = 'alone'") == [("fused",)]
    sql = (
        "SELECT first_position, last_position FROM chain_families WHERE entry_id = 'fused' ORDER BY chain, 1"
    )
    assert np.array(select(tmp_path, sql)) == pytest.approx(np.array([(1, 370), (371, 470), (1, 100)]), abs=5)


def test_forms_with_one_chain_could_not_show_the_interface_of_its_halves(sweep, tmp_path, rng):
    one, two = random_sequence(rng), random_sequence(rng)
    entries = {f"whole{form}": entry({"A": one + two}, [], form) for form in range(4)}
    sweep(tmp_path, entries | {"cleaved": entry({"A": one, "B": two}, [("A", "B", random_contacts(rng))], 5)})
    assert counts(tmp_path) == {("cleaved", 1): (1, 1, 1)}


def test_peptides_cluster_by_the_site_that_they_bind(sweep, tmp_path, rng):
    receptor, site = random_sequence(rng), rng.integers(1, 60, 20)
    entries = {
        key: entry(
            {"A": receptor, "P": random_sequence(rng, 9)},
            [("A", "P", np.array([at, rng.integers(1, 9, 20)]))],
        )
        for key, at in {"a": site, "b": site, "elsewhere": site + 80}.items()
    }
    sweep(tmp_path, entries)
    rows = select(tmp_path, "SELECT cluster_id, n_crystal_forms FROM interface_support ORDER BY entry_id")
    assert rows == [("a:1", None), ("a:1", None), ("elsewhere:1", None)]


def test_a_form_annotates_by_the_majority_of_its_entries(sweep, tmp_path, rng):
    chains, dimer = {"A": random_sequence(rng)}, [("A", "A", random_contacts(rng))]
    votes = {
        "a": (0, True),
        "b": (0, True),
        "c": (0, False),
        "d": (1, True),
        "e": (1, False),
        "f": (None, True),
    }
    sweep(tmp_path, {key: entry(chains, dimer, form, (1,) * vote) for key, (form, vote) in votes.items()})
    assert set(counts(tmp_path).values()) == {(2, 2, 1)}


def test_turning_the_stage_off_drops_its_rows(sweep, tmp_path, rng):
    sweep(tmp_path, entries := family(rng, 3))
    sweep(tmp_path, entries, enabled=False)
    assert not any(contents(tmp_path).values())
