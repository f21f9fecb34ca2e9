import csv
import re
import shutil
from pathlib import Path

import pytest
from dashboard.stores import WRONG, ppiscale

from ppiscale import open_store
from ppiscale.export.summary import records
from ppiscale.history.reviews import ANNOTATIONS_SQL, write_review
from ppiscale.store.location import Location

PAGE = (Path(__file__).parents[2] / "docs/cookbook.md").read_text(encoding="utf-8")
QUERIES = dict(enumerate(re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL), 1))


@pytest.fixture(scope="module")
def answers(store, tmp_path_factory):
    """Each query's rows, in a store where one flag has been accepted."""
    copy = shutil.copytree(store, tmp_path_factory.mktemp("cookbook") / "store")
    with open_store(copy) as connection:
        (row,) = records(connection, ANNOTATIONS_SQL.format(where=f"entry_id = '{WRONG}'"))
    write_review(Location(copy), WRONG, ["1"], row["annotation"], "accepted", "wrong neighbour")
    with open_store(copy) as connection:
        return {number: records(connection, sql) for number, sql in QUERIES.items()}


def test_all_ten_run_and_find_what_the_examples_hold(answers):
    assert len(answers) == 10
    assert WRONG in [row["entry_id"] for row in answers[1]]
    assert answers[2][0]["p_biological"] > 0.5 > answers[2][-1]["p_biological"]
    assert [(row["entry_id"], row["predicted"]) for row in answers[3]] == [
        ("pdb_00003enl", "A2"),
        (WRONG, "A2"),
    ]
    assert sum(row["flagged"] for row in answers[4]) == len(answers[1])
    assert len(answers[7]) == 10
    assert all(row["conservation"] is not None for row in answers[7])
    assert [(row["suggested"], row["note"]) for row in answers[9]] == [("A2 (C2)", "wrong neighbour")]


def test_the_last_exports_one_interface_a_cluster(store, tmp_path):
    assert (
        ppiscale("export", "--store", store, "--out", tmp_path, "--query", "-", input=QUERIES[10]).exit_code
        == 0
    )
    with (tmp_path / "index.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len({row["cluster_id"] for row in rows}) == len(rows) == len(list(tmp_path.glob("*.cif")))
    assert [row["entry_id"] for row in rows if "enl" in row["entry_id"]] == ["pdb_00003enl"]
