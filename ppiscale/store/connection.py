"""Opens a store for reading."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ppiscale.store import reviews
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.views import Connection, names_in

READS_THE_CATALOGUE = re.compile(r"information_schema|duckdb_|pg_|sqlite_|\bshow\b|\bpragma", re.IGNORECASE)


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
    snapshot = Snapshot.current(location)
    connection = snapshot.connect(views, thresholds, models_dir)
    if views is None:
        reviews.add_reviews(connection, snapshot.location)
    return connection


def open_for_query(
    location: str | Path, sql: str, thresholds: Mapping[str, float] | None, models_dir: str | Path | None
) -> Connection:
    """With only what the query mentions. One that mentions nothing gets all, so that a typo gets a hint."""
    needs_all = READS_THE_CATALOGUE.search(sql) or reviews.MENTIONS.search(sql)
    return open_store(location, thresholds, models_dir, None if needs_all else names_in(sql) or None)
