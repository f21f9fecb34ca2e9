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
from ppiscale.catalogue.declared import VIEWS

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


def test_a_run_adds_to_it(store):
    ppiscale.run(example_path("1ubi"), store=store, workers=1, sequences="", quiet=True)
    with ppiscale.open_store(store) as connection:
        assert connection.sql("SELECT count(*) FROM entries WHERE status = 'ok'").fetchall() == [(4,)]
