"""Makes a catalogue's tables and views in DuckDB, wherever their rows come from."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import duckdb

from ppiscale.names import EXTENDED_ID_MACRO
from ppiscale.store.catalogue import Catalogue, Threshold
from ppiscale.store.declare import Table, View
from ppiscale.store.sqltext import identifier, literal, select_list

Connection = duckdb.DuckDBPyConnection
StoredRows = Callable[[Table], str | None]
"""The SELECT that reads a table or a cached view, or None where no rows are stored."""


def new_connection() -> Connection:
    """An empty database that never downloads an extension or reads Python variables as tables."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "python_enable_replacements": False}
    )
    connection.execute("SET enable_progress_bar = false").fetchall()  # it would print into a command's output
    return connection


def create_views(
    connection: Connection,
    catalogue: Catalogue,
    stored_rows: StoredRows,
    thresholds: Mapping[str, Threshold],
    models_dir: str | Path | None,
    names: Iterable[str] | None = None,
) -> None:
    """Create the tables and views in `names` after those that they read; None means all, with comments."""
    connection.execute(_thresholds_sql(thresholds) + EXTENDED_ID_MACRO)
    created: set[str] = set()

    def create(name: str) -> None:
        if name in created:
            return
        created.add(name)
        table = catalogue.declared[name]
        select = stored_rows(table)
        if select is None and isinstance(table, View):
            for other in catalogue.reads(name):
                create(other)
            select = f"SELECT {select_list(table.columns)} FROM (\n{catalogue.view_sql(name, models_dir)}\n)"
            if table.cached:  # each use of a view is planned anew, which multiplies down a chain of them
                connection.execute(
                    f"CREATE SCHEMA IF NOT EXISTS computed; CREATE TABLE computed.{name} AS {select}"
                )
                select = f"FROM computed.{name}"
        select = select or f"SELECT {select_list(table.columns, ())} WHERE false"
        comments = _comments_sql(table) if names is None else ""
        connection.execute(f"CREATE VIEW {identifier(name)} AS {select}; {comments}")

    for name in catalogue.declared if names is None else names:
        create(name)


def _thresholds_sql(thresholds: Mapping[str, Threshold]) -> str:
    rows = ", ".join(
        f"({literal(name)}, '{value!r}', '{default!r}', {literal(meaning)})"
        for name, (value, default, meaning) in thresholds.items()
    )
    # Constants rather than a subquery, so that the optimiser folds them into the scans.
    cases = "".join(
        f"WHEN {literal(name)} THEN '{item.value!r}'::DOUBLE " for name, item in thresholds.items()
    )
    return (
        "CREATE TABLE thresholds (name VARCHAR, value DOUBLE, default_value DOUBLE, meaning VARCHAR);"
        f"{f'INSERT INTO thresholds VALUES {rows};' if rows else ''} CREATE MACRO threshold(name) AS "
        f"CASE name WHEN NULL THEN NULL::DOUBLE {cases} ELSE error('unknown threshold: ' || name) END;"
    )


def _comments_sql(table: Table) -> str:
    name = identifier(table.name)
    return f"COMMENT ON VIEW {name} IS {literal(f'One row per {table.one_row_per}.')};" + "".join(
        f"COMMENT ON COLUMN {name}.{identifier(column.name)} IS "
        f"{literal(column.meaning + (f' Unit: {column.unit}.' if column.unit else ''))};"
        for column in table.columns
    )
