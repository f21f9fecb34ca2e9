"""A store as users read it: through `ppiscale query`, and through docs/store.md's snippets alone."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from sweep.harness import copy_mirror, select

from ppiscale.catalogue.connection import connect_in_memory, open_snapshot, open_store
from ppiscale.catalogue.declared import TABLES, VIEWS
from ppiscale.cli import main
from ppiscale.sweep.run import run

SNIPPETS = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/store.md").read_text(), re.DOTALL
)


@pytest.fixture(scope="module")
def layered(examples, scheduler, tmp_path_factory):
    """A store in which a second night has replaced one entry and dropped another."""
    folder = tmp_path_factory.mktemp("layered")
    mirror = copy_mirror(examples, folder / "mirror")
    run(mirror, store=folder / "store", scheduler=scheduler, sequences="")
    shutil.copy(mirror / "mmCIF/gb/1gbt.cif.gz", mirror / "mmCIF/a8/1a8o.cif.gz")
    (mirror / "mmCIF/a7/1a7g.cif.gz").unlink()
    run(mirror, store=folder / "store", scheduler=scheduler, sequences="")
    assert len(open_snapshot(folder / "store").layers("interfaces")) == 2
    return folder / "store"


def query(store, *arguments, **options):
    return CliRunner().invoke(main, ["query", "--store", str(store), *arguments], **options)


@pytest.mark.parametrize("library", ["duckdb", "pandas", "polars"])
def test_the_documented_snippets_read_the_current_snapshot(layered, library, monkeypatch):
    pytest.importorskip(library)
    monkeypatch.chdir(layered.parent)
    (snippet,) = [text for text in SNIPPETS if text.startswith(f"import {library}")]
    assert "ppiscale" not in SNIPPETS[0] + snippet
    exec(SNIPPETS[0] + snippet, names := {})
    frame = names["interfaces"].df() if library == "duckdb" else names["interfaces"]
    found = sorted(zip(frame["entry_id"], frame["area"], strict=True))
    assert found == select(layered, "SELECT entry_id, area FROM interfaces ORDER BY ALL")


def test_cached_views_equal_their_sql(layered):
    stored = open_store(layered)
    live = connect_in_memory({name: stored.sql(f"FROM {name}").to_arrow_table() for name in TABLES})
    for name in (name for name, view in VIEWS.items() if view.cached):
        assert stored.execute(sql := f"FROM {name} ORDER BY ALL").fetchall() == live.execute(sql).fetchall()


def test_the_formats_agree(layered):
    sql = "SELECT chain1, area FROM Interfaces WHERE entry_id = pdb_id('1GBT') ORDER BY interface_id;"
    rows = [tuple(row.values()) for row in json.loads(query(layered, sql, "--format", "json").output)]
    _, *cells = csv.reader(io.StringIO(query(layered, "-", "--format", "csv", input=sql).output))
    assert rows and rows == [(chain, float(area)) for chain, area in cells]
    assert query(layered, sql).output.splitlines()[2].split() == [rows[0][0], str(round(rows[0][1], 3))]


def test_thresholds_are_seen_and_overridden(layered):
    sql = "SELECT value, default_value, (SELECT count(*) FROM flags) AS n FROM thresholds WHERE name = 'flag'"
    (usual,) = json.loads(query(layered, sql, "--format", "json").output)
    (lowered,) = json.loads(query(layered, sql, "--format", "json", "--threshold", "flag=0").output)
    assert usual["value"] == usual["default_value"] == lowered["default_value"] and lowered["value"] == 0
    assert lowered["n"] > usual["n"]


def test_columns_carry_their_meaning(layered):
    sql = "SELECT comment FROM duckdb_columns() WHERE table_name = 'interfaces' AND column_name = 'area'"
    assert "Unit: Å²" in query(layered, sql).output


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("FROM flag", 'Did you mean "flags"'),
        ("SELEC 1", "syntax error"),
        (" ", "empty"),
        ("SELECT threshold('x')", "unknown threshold"),
    ],
)
def test_bad_sql_gets_one_line(layered, sql, cause):
    result = query(layered, sql)
    assert result.exit_code == 1 and re.fullmatch(f"Error: .*{cause}.*\n", result.output), result.output
