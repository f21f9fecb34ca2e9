"""Turns the declared tables and views into a DuckDB catalogue, wherever their rows come from.

`sql/<view>.sql` holds one SELECT. In it, `threshold('name')` is a threshold, and `${name}` is the
log-odds of a fitted model as an expression over columns. Its columns are cast to the declared types.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa

from ppiscale.models.logistic import load_model
from ppiscale.store.declare import Table, View
from ppiscale.store.ids import EXTENDED_ID_MACRO
from ppiscale.store.sqltext import identifier, literal, select_list
from ppiscale.store.tables import TABLES, VIEWS
from ppiscale.store.thresholds import Threshold, load_thresholds

SQL_FOLDER = Path(__file__).parent / "sql"
MODEL_SLOT = re.compile(r"\$\{(\w+)\}")

Connection = duckdb.DuckDBPyConnection
StoredRows = Callable[[Table], str | None]
"""The SELECT that reads a table or a cached view, or None where no rows are stored."""


def connect_in_memory(
    tables: Mapping[str, pa.Table],
    thresholds: Mapping[str, float] | None = None,
    models_dir: str | Path | None = None,
    views: Iterable[str] | None = None,
) -> Connection:
    """A connection over Arrow tables, with every view, or only the named `views` and what they read.

    Absent tables are empty and absent columns NULL. Rows given under a view's name stand in for it.
    """
    connection = new_connection()
    for name, rows in tables.items():
        connection.register(f"given_{name}", rows)

    def stored_rows(table: Table) -> str | None:
        if table.name not in tables:
            return None
        columns = select_list(table.columns, tables[table.name].column_names)
        return f"SELECT {columns} FROM {identifier(f'given_{table.name}')}"

    names = None if views is None else [*views, *tables]
    create_catalogue(connection, stored_rows, load_thresholds(thresholds, models_dir), models_dir, names)
    return connection


def new_connection() -> Connection:
    """An empty database that never downloads an extension or reads Python variables as tables."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "python_enable_replacements": False})


def create_catalogue(
    connection: Connection,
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
        table = TABLES.get(name) or VIEWS[name]
        select = stored_rows(table)
        if select is None and isinstance(table, View):
            for other in reads(name):
                create(other)
            select = f"SELECT {select_list(table.columns)} FROM (\n{view_sql(name, models_dir)}\n)"
        select = select or f"SELECT {select_list(table.columns, ())} WHERE false"
        comments = _comments_sql(table) if names is None else ""
        connection.execute(f"CREATE VIEW {identifier(name)} AS {select}; {comments}")

    for name in [*TABLES, *VIEWS] if names is None else names:
        create(name)


def view_sql(name: str, models_dir: str | Path | None = None) -> str:
    """A view's SELECT with its models filled in."""

    def log_odds(slot: re.Match[str]) -> str:
        return load_model(slot[1], models_dir).sql()

    return MODEL_SLOT.sub(log_odds, _template(name))


def names_in(sql: str) -> list[str]:
    """The declared tables and views that a query mentions, in any role."""
    words = set(re.findall(r"\w+", sql.lower()))
    return [name for name in (*TABLES, *VIEWS) if name in words]


@cache
def reads(name: str) -> tuple[str, ...]:
    """The tables and views that a view selects from. A table reads none."""
    if name not in VIEWS:
        return ()
    # The parser tells a table from a column of the same name, such as `chains`.
    select = literal(MODEL_SLOT.sub("0", _template(name)))
    with _parser().cursor() as cursor:
        ((tree,),) = cursor.execute(f"SELECT json_serialize_sql({select})").fetchall()
    items = re.findall(r'"table_name":"(\w+)"', tree)
    return tuple(other for other in names_in(" ".join(items)) if other != name)


def upstream(name: str) -> list[str]:
    """Everything that a view reads, directly or not, each after what it reads itself."""
    return list(dict.fromkeys(found for other in reads(name) for found in (*upstream(other), other)))


def view_signature(name: str, models_dir: str | Path | None) -> str:
    """A hash that changes with the SQL, the models or the columns of a view, or of any view under it."""
    views = [VIEWS[other] for other in (*upstream(name), name) if other in VIEWS]
    text = "".join(select_list(view.columns) + view_sql(view.name, models_dir) for view in views)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


_parser = cache(new_connection)


@cache
def _template(name: str) -> str:
    text = (SQL_FOLDER / f"{name}.sql").read_text(encoding="utf-8")
    without_comments = re.sub(r"('[^']*')|--[^\n]*", lambda match: match[1] or "", text)
    return without_comments.strip().removesuffix(";")


def _thresholds_sql(thresholds: Mapping[str, Threshold]) -> str:
    rows = "".join(
        f"INSERT INTO thresholds VALUES ({literal(name)}, '{value!r}', '{default!r}', {literal(meaning)});"
        for name, (value, default, meaning) in thresholds.items()
    )
    # Constants rather than a subquery, so that the optimiser folds them into the scans.
    cases = "".join(
        f"WHEN {literal(name)} THEN '{item.value!r}'::DOUBLE " for name, item in thresholds.items()
    )
    return (
        "CREATE TABLE thresholds (name VARCHAR, value DOUBLE, default_value DOUBLE, meaning VARCHAR);"
        f"{rows} CREATE MACRO threshold(name) AS "
        f"CASE name WHEN NULL THEN NULL::DOUBLE {cases} ELSE error('unknown threshold: ' || name) END;"
    )


def _comments_sql(table: Table) -> str:
    name = identifier(table.name)
    return f"COMMENT ON VIEW {name} IS {literal(f'One row per {table.one_row_per}.')};" + "".join(
        f"COMMENT ON COLUMN {name}.{identifier(column.name)} IS "
        f"{literal(column.meaning + (f' Unit: {column.unit}.' if column.unit else ''))};"
        for column in table.columns
    )
