"""Opens a store, or tables in memory, for reading."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.history import reviews
from ppiscale.store.declare import Table
from ppiscale.store.folder import has_lost_manifest, lost_manifest
from ppiscale.store.location import Location, StoreError
from ppiscale.store.manifest import read_manifest
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.sqltext import identifier, select_list
from ppiscale.store.views import Connection, create_views, new_connection

READS_THE_CATALOGUE = re.compile(r"information_schema|duckdb_|pg_|sqlite_|\bshow\b|\bpragma", re.IGNORECASE)


def open_snapshot(store: str | Path) -> Snapshot:
    location = Location(store)
    if (manifest := read_manifest(location)) is None:
        if has_lost_manifest(location):
            raise lost_manifest(location)
        raise StoreError(f"{location.url} holds no published results: `ppiscale run` makes a store")
    return Snapshot(location, manifest, CATALOGUE)


def open_store(
    location: str | Path,
    thresholds: Mapping[str, float] | None = None,
    models_dir: str | Path | None = None,
    views: Iterable[str] | None = None,
) -> Connection:
    """A DuckDB connection over the store's current snapshot, which later runs do not change.

    `thresholds` and `models_dir` override those of the store's last run. Naming the tables and `views`
    that will be read makes opening faster.
    """
    snapshot = open_snapshot(location)
    connection = snapshot.connect(views, thresholds, models_dir)
    if views is None:
        reviews.add_reviews(connection, snapshot.location)
    return connection


def open_for_query(
    location: str | Path, sql: str, thresholds: Mapping[str, float] | None, models_dir: str | Path | None
) -> Connection:
    """With only what the query mentions. One that mentions nothing gets all, so that a typo gets a hint."""
    needs_all = READS_THE_CATALOGUE.search(sql) or reviews.MENTIONS.search(sql)
    return open_store(
        location, thresholds, models_dir, None if needs_all else CATALOGUE.names_in(sql) or None
    )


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
    create_views(
        connection, CATALOGUE, stored_rows, CATALOGUE.thresholds(thresholds, models_dir), models_dir, names
    )
    return connection
