"""Stores that released versions wrote must keep opening, whole. Add one here with each new format.

format-1 holds two nights over three of the examples, with BindML+.
"""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from building import example_path

import ppiscale
from ppiscale.catalogue.declared import CATALOGUE, VIEWS
from ppiscale.history.reviews import ANNOTATIONS_SQL, write_review
from ppiscale.stages.geometry.tables import ENTRIES
from ppiscale.store.draft import open_draft
from ppiscale.store.sqltext import literal
from ppiscale.sweep.repair import verify

RELEASED = sorted((Path(__file__).parent / "released").glob("*.tar.gz"))


@pytest.fixture(params=RELEASED, ids=lambda path: path.name)
def store(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "store", filter="data")
    return tmp_path / "store"


def live_rows(store, layers):
    count, later = 0, set()
    for layer in reversed(layers):
        for part in layer["parts"]:
            count += sum(key not in later for key in pq.read_table(store / part["path"])[0].to_pylist())
        later |= set(pq.read_table(store / layer["keys"])["key"].to_pylist())
    return count


def test_every_row_is_there_and_every_view_answers(store):
    tables = json.loads((store / "manifest.json").read_text())["tables"]
    with ppiscale.open_store(store) as connection:
        for name, layers in tables.items():
            if not name.startswith("stamps_"):
                assert len(connection.table(name).fetchall()) == live_rows(store, layers), name
        assert all(connection.table(name).fetchall() for name in VIEWS if name != "relatives")
        assert connection.sql("SELECT entry_id FROM flags").fetchall() == [("pdb_00003jqh",)]


def test_the_first_run_after_an_upgrade_loses_nothing(store, tmp_path):
    """One file is whole, one is broken, one is in a source that the run leaves out, and one is new."""
    assert not verify(store).damage
    (mine := tmp_path / "mine").mkdir()
    (mine / "3jqh.cif.gz").touch()
    for pdb_id in "1a8o", "1ubi":
        shutil.copy(example_path(pdb_id), mine)
    with open_draft(store, CATALOGUE) as draft:  # as if it had been built from this folder
        here = f"{literal(str(mine))} || '/' || parse_filename(source)"
        rows = draft.query(
            f"SELECT * REPLACE ({here} AS source) FROM entries", ["pdb_00001a8o", "pdb_00003jqh"]
        )
        draft.replace(ENTRIES, rows["entry_id"].to_pylist(), rows)
        draft.publish()
        for row in draft.query(ANNOTATIONS_SQL.format(where="true")).to_pylist():
            write_review(draft.location, assembly_ids=["1"], decision="dismissed", **row)
    kept = "FROM {} WHERE entry_id IN ('pdb_00003jqh', 'pdb_00004zhl') ORDER BY ALL"
    queries = [kept.format(name) for name in ("interfaces", "assemblies", "chains")]
    queries += [f"SELECT entry_id FROM ({kept.format(name)})" for name in ("flags", "bindml_residues")]
    with ppiscale.open_store(store) as connection:
        before = [connection.sql(sql).fetchall() for sql in queries]

    ppiscale.run(mine, store=store, workers=1, sequences="", quiet=True)
    with ppiscale.open_store(store) as connection:
        assert [connection.sql(sql).fetchall() for sql in queries] == before
        assert connection.sql("SELECT entry_id[-4:], status, stale FROM entries ORDER BY 1").fetchall() == [
            ("1a8o", "ok", False),
            ("1ubi", "ok", False),
            ("3jqh", "failed", True),
            ("4zhl", "ok", True),
        ]
        assert connection.sql("SELECT status FROM reviews").fetchall() == [("dismissed",)] * 3
    checked = verify(store)
    assert not checked.damage and not checked.n_without_checksum
