"""The store against a plain dictionary, through any sequence of writes, deletions and compactions."""

import json
import tempfile

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppiscale.catalogue.connection import open_snapshot, open_store
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.errors import PpiscaleError
from ppiscale.stages.geometry.tables import INTERFACE_RESIDUES as RESIDUES
from ppiscale.store import compact as compaction
from ppiscale.store.compact import clean_up, compact
from ppiscale.store.draft import open_draft

KEYS = ["a", "b'", "c", "d*", "e", "é"]
SELECT = "SELECT entry_id, seq_num FROM interface_residues ORDER BY ALL"


def put(store, numbers_by_key):
    with open_draft(store, CATALOGUE) as draft:
        rows = RESIDUES.to_arrow({key: {"seq_num": numbers} for key, numbers in numbers_by_key.items()})
        draft.replace(RESIDUES, numbers_by_key, rows)
        draft.publish()


def tidy(store, full=False, keep_hours=0):
    with open_draft(store, CATALOGUE) as draft:
        compact(draft, full)
        clean_up(draft, keep_hours)


def read(store):
    return open_store(store, views=[RESIDUES.name]).execute(SELECT).fetchall()


writes = st.dictionaries(st.sampled_from(KEYS), st.lists(st.integers(0, 9), max_size=3), min_size=1)


@settings(max_examples=12)
@given(st.lists(st.tuples(writes, st.sampled_from([None, None, False, True])), min_size=1, max_size=5))
def test_a_store_holds_the_last_rows_written_for_each_key(steps):
    expected = {}
    with tempfile.TemporaryDirectory() as store, pytest.MonkeyPatch.context() as patch:
        patch.setattr(compaction, "SMALL_TABLE_BYTES", 0)
        patch.setattr(compaction, "MAX_WASTE", 2)
        patch.setattr(compaction, "PART_ARROW_BYTES", 200)
        for change, full in steps:
            put(store, change)
            expected |= change
            if full is not None:
                tidy(store, full)
        rows = sorted((key, number) for key, numbers in expected.items() for number in numbers)
        assert read(store) == rows
        some = open_snapshot(store).query(SELECT, entries=KEYS[1::2])
        assert [tuple(row.values()) for row in some.to_pylist()] == [
            row for row in rows if row[0] in KEYS[1::2]
        ]


def test_a_few_changes_never_rewrite_a_large_table(tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "SMALL_TABLE_BYTES", 0)
    put(tmp_path, {f"k{n:03}": [n] for n in range(100)})
    (base,) = open_snapshot(tmp_path).layers(RESIDUES.name)
    for night in range(4):
        put(tmp_path, {f"k{night:03}": [-1]})
        tidy(tmp_path)
    layers = open_snapshot(tmp_path).layers(RESIDUES.name)
    assert layers[0] == base and len(layers) == 2

    put(tmp_path, {f"k{n:03}": [] for n in range(50)})
    tidy(tmp_path)
    (merged,) = open_snapshot(tmp_path).layers(RESIDUES.name)
    assert merged.n_keys == 50
    assert len(list(tmp_path.glob("parts/*/*"))) == 2


def test_a_reader_keeps_its_snapshot_through_runs_and_clean_up(tmp_path):
    put(tmp_path, {"a": [1], "b": [2]})
    reader = open_store(tmp_path, views=[RESIDUES.name])
    put(tmp_path, {"a": [3]})
    tidy(tmp_path, full=True, keep_hours=1)
    assert reader.execute(SELECT).fetchall() == [("a", 1), ("b", 2)]
    assert read(tmp_path) == [("a", 3), ("b", 2)]


def test_clean_up_deletes_only_files_that_ppiscale_named(tmp_path):
    put(tmp_path, {"a": [1]})
    kept = [
        tmp_path / name
        for name in ("reviews/1.json", "parts/mine.parquet", "journal/a.json", "retired/b.json")
    ]
    orphan = tmp_path / "parts" / "entries" / f"{'0' * 32}.parquet"
    for path in (*kept, orphan):
        path.parent.mkdir(exist_ok=True)
        path.write_text("x")
    tidy(tmp_path, full=True)
    assert all(path.exists() for path in kept) and not orphan.exists()


def test_a_column_added_since_the_parts_were_written_is_null(tmp_path):
    with open_draft(tmp_path, CATALOGUE) as draft:
        old = type(RESIDUES)(RESIDUES.name, "", RESIDUES.columns[:2])
        draft.replace(old, ["a"], pa.table({"entry_id": ["a"], "interface_id": [1]}))
        draft.publish()
    assert read(tmp_path) == [("a", None)]


def test_a_store_may_have_any_name(tmp_path):
    store = tmp_path / "it's [a] store*" / "entry_id=x"
    put(store, {"a": [1], "b": [1]})
    put(store, {"a": [2]})
    tidy(store)
    assert read(store) == [("a", 2), ("b", 1)]


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (json.dumps({"format": 2}), "format 2, newer"),
        ('{"form', "damaged"),
        ("[]", "not a ppiscale manifest"),
    ],
)
def test_an_unusable_manifest_is_refused_and_left_alone(tmp_path, manifest, cause):
    (tmp_path / "manifest.json").write_text(manifest)
    for action in (read, tidy):
        with pytest.raises(PpiscaleError, match=cause):
            action(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["manifest.json"]


def test_a_second_writer_is_refused(tmp_path):
    with (
        open_draft(tmp_path, CATALOGUE),
        pytest.raises(PpiscaleError, match=r"locked by another writer \(process \d+"),
    ):
        put(tmp_path, {"a": [1]})
    put(tmp_path, {"a": [1]})


def test_a_query_too_large_for_the_writers_share_still_finishes(tmp_path, monkeypatch):
    monkeypatch.setattr("ppiscale.store.snapshot.WRITER_MEMORY", "4MB")
    with open_draft(tmp_path, CATALOGUE) as draft:
        rows = draft.query("SELECT len(list(range::VARCHAR)) AS n FROM range(2_000_000)")
    assert rows["n"].to_pylist() == [2_000_000]
