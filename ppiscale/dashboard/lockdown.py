"""Runs a visitor's SQL: one SELECT, over the snapshot's files alone."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import duckdb

from ppiscale.catalogue.connection import READS_THE_CATALOGUE
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.errors import PpiscaleError
from ppiscale.history.reviews import MENTIONS, add_reviews
from ppiscale.store.location import Location
from ppiscale.store.manifest import Manifest
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.views import Connection

MEMORY = "2GB"
MAX_CHARACTERS = 50_000_000  # of a result

# Some table functions write, even inside a SELECT (enable_logging, checkpoint), so only these are let in.
TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "duckdb_columns", "duckdb_views", "duckdb_functions"}
READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}


class Result(NamedTuple):
    header: list[str]
    rows: list[tuple[Any, ...]]
    cut_short: bool


def warm_up() -> None:
    """A child that runs this has imported all that a query needs."""


def run_locked_down(
    location: Location,
    manifest: Manifest,
    thresholds: Mapping[str, float],
    models_dir: str | None,
    sql: str,
    limit: int,
) -> Result:
    snapshot = Snapshot(location, manifest, CATALOGUE)
    everything = READS_THE_CATALOGUE.search(sql) or not (CATALOGUE.names_in(sql) or MENTIONS.search(sql))
    names = None if everything else CATALOGUE.names_in(f"{sql} assemblies" if MENTIONS.search(sql) else sql)
    try:
        with snapshot.connect(names, thresholds, models_dir) as connection:
            if everything or MENTIONS.search(sql):
                add_reviews(connection, snapshot.location)
            _lock_down(connection, snapshot)
            _check_reads_only(connection, sql)
            return _fetch(connection, sql, limit)
    except duckdb.PermissionException:
        raise PpiscaleError("The SQL box reads only the store's tables, and no other file.") from None
    except (duckdb.Error, RecursionError) as error:
        raise PpiscaleError(str(error)) from None


def _lock_down(connection: Connection, snapshot: Snapshot) -> None:
    location, files = snapshot.location, snapshot.manifest.files()
    paths = sorted({spell(name) for name in files for spell in (location.path, location.sql_path)})
    connection.execute("SET allowed_paths = ?", [paths]).fetchall()
    connection.execute(
        f"SET temp_directory = ''; SET memory_limit = '{MEMORY}'; SET autoload_known_extensions = false;"
        "SET enable_external_access = false; SET lock_configuration = true"
    ).fetchall()


def _check_reads_only(connection: Connection, sql: str) -> None:
    refusal = PpiscaleError("The SQL box runs exactly one SELECT statement. `ppiscale query` takes others.")
    if [statement.type for statement in connection.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
        raise refusal

    def check(node: dict[str, Any]) -> dict[str, Any]:
        kind = node.get("type")
        if node.get("error") or (
            isinstance(kind, str) and kind.endswith("_NODE") and kind not in READING_NODES
        ):
            raise refusal
        if (
            kind == "TABLE_FUNCTION"
            and (name := node["function"]["function_name"].lower()) not in TABLE_FUNCTIONS
        ):
            raise PpiscaleError(f"The SQL box reads only the store's tables, so it does not run {name}().")
        return node

    ((tree,),) = connection.execute("SELECT json_serialize_sql(?::VARCHAR)", [sql]).fetchall()
    json.loads(tree, object_hook=check)


def _fetch(connection: Connection, sql: str, limit: int) -> Result:
    result = connection.execute(sql)
    header = [column[0] for column in result.description or ()]
    rows: list[tuple[Any, ...]] = []
    size = 0
    while len(rows) <= limit and (batch := result.fetchmany(256)):
        if (size := size + len(str(batch))) > MAX_CHARACTERS:
            raise PpiscaleError(
                f"The result is over {MAX_CHARACTERS // 10**6} MB. `ppiscale query` has no limit."
            )
        rows += batch
    return Result(header, rows[:limit], len(rows) > limit)
