"""The store as the pages see it: the newest snapshot, indexed in memory and swapped in the background."""

import json
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import duckdb

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.dashboard.plot import load_density
from ppiscale.dashboard.search import searchable_sql
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.export.summary import LISTING_SQL, records
from ppiscale.history.reviews import ANNOTATIONS_SQL, load_reviews, review_files, reviews_sql
from ppiscale.store.declare import Record
from ppiscale.store.location import Location
from ppiscale.store.manifest import MANIFEST
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.views import Connection

POLL_SECONDS = 3
REMEMBERED = 256

# `place` is the queue's default order. `aliases` are the ids under which the search finds an entry.
INDEX_SQL = f"""
    CREATE TABLE listing AS
    SELECT * EXCLUDE (proteins, words), {searchable_sql("words")} AS search_text,
        row_number() OVER (ORDER BY suspicion DESC NULLS LAST, entry_id) AS place
    FROM (
        SELECT *, concat_ws(' ', entry_id, title, proteins) AS words
        FROM ({LISTING_SQL})
        LEFT JOIN (
            SELECT entry_id, max(number) AS run
            FROM flag_changes JOIN runs USING (run_id) WHERE change = 'new' GROUP BY ALL
        ) USING (entry_id)
        LEFT JOIN (
            SELECT entry_id, string_agg(protein, ' ') AS proteins
            FROM (SELECT DISTINCT entry_id, concat_ws(' ', uniprot_id, description) AS protein FROM chains)
            GROUP BY ALL
        ) USING (entry_id))
    ORDER BY place;

    CREATE TABLE aliases AS
    SELECT entry_id, entry_id AS alias FROM listing
    UNION SELECT entry_id, split_part(lower(uniprot_id), '-', 1) FROM chains WHERE uniprot_id IS NOT NULL;

    CREATE TABLE annotations AS {ANNOTATIONS_SQL.format(where="true")} ORDER BY entry_id"""

# Decisions of format 1 are on single assemblies. One that was accepted makes the entry wrong, and the entry
# is right only once all its flags are dismissed.
DECISIONS_SQL = f"""
    CREATE OR REPLACE TABLE decisions AS
    SELECT entry_id,
        CASE
            WHEN bool_or(status = 'accepted') THEN 'accepted'
            WHEN list(assembly_id) FILTER (status = 'dismissed') @> any_value(flagged_assembly_ids)
                THEN 'dismissed'
            WHEN bool_or(status = 'reopened') THEN 'reopened'
            ELSE 'open'
        END AS status,
        arg_max(note, decided) AS note, arg_max(reviewer, decided) AS reviewer, max(decided) AS decided,
        list_sort(list(assembly_id) FILTER (status = 'accepted')) AS wrong_assembly_ids,
        any_value(reviews.advice) AS accepted_advice, any_value(scope) AS scope
    FROM ({reviews_sql("annotations")}) reviews JOIN listing USING (entry_id)
    GROUP BY entry_id"""


class Source:
    """Tables that pages read. Its methods may be called from several threads."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._remembered: OrderedDict[Hashable, Any] = OrderedDict()

    def cursor(self) -> AbstractContextManager[Connection]:
        return self.connection.cursor()

    def rows(self, sql: str, **parameters: Any) -> list[Record]:
        with self.cursor() as cursor:
            return records(cursor, sql, parameters)

    def remember[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """For results that depend on the snapshot alone."""
        if (value := self._remembered.pop(key, None)) is None:
            value = compute()
        self._remembered[key] = value
        if len(self._remembered) > REMEMBERED:
            self._remembered.popitem(last=False)
        return value


class SnapshotIndex(Source):
    """One snapshot."""

    def __init__(self, snapshot: Snapshot, thresholds: Mapping[str, float], models_dir: str | None) -> None:
        self.snapshot, self.models_dir = snapshot, models_dir
        super().__init__(snapshot.connect(None, thresholds, models_dir))
        # One thread leaves the other cores to the pages. DuckDB would spill into the working folder.
        self.connection.execute("SET threads = 1; SET temp_directory = ''").fetchall()
        if snapshot.location.is_local:  # the system caches local files already
            self.connection.execute("SET enable_external_file_cache = false").fetchall()
        self.connection.execute(INDEX_SQL).fetchall()
        self.thresholds = {row["name"]: row for row in self.rows("FROM thresholds")}
        (last_run,) = self.rows("SELECT arg_max(parameters, number) AS parameters FROM runs")
        self.job: Record = json.loads(last_run["parameters"] or "{}")
        self.density = load_density(self.connection)
        self.connection.execute("RESET threads").fetchall()
        self.damaged_reviews: dict[str, str] = {}
        self._review_files: set[str] = set()
        self._review_lock = threading.Lock()
        self.take_reviews(review_files(snapshot.location), first=True)

    def take_reviews(self, names: list[str], first: bool = False) -> None:
        with self._review_lock, self.connection.cursor() as cursor:
            fresh = set(names) - self._review_files
            if fresh or first:
                self.damaged_reviews |= load_reviews(cursor, self.snapshot.location, fresh)
                self._review_files |= fresh
                cursor.execute(DECISIONS_SQL).fetchall()


class LiveStore:
    def __init__(
        self, store: str | Path, thresholds: Mapping[str, float] | None = None, models_dir: str | None = None
    ) -> None:
        self.location = Location(store)
        self.thresholds, self.models_dir = dict(thresholds or {}), models_dir
        self.snapshot_index: SnapshotIndex | None = None
        self.problem: str | None = None  # why there is no snapshot_index, or why it is out of date
        self.preparations: list[Callable[[SnapshotIndex], object]] = []  # done before a snapshot is shown
        self._manifest: bytes | None = None
        self._swap_lock = threading.Lock()

    def refresh(self) -> None:
        """Take up a new snapshot and other curators' decisions. Pages use the old snapshot meanwhile."""
        try:
            manifest = self.location.read(MANIFEST)
            snapshot_index = self.snapshot_index
            if snapshot_index is None or manifest != self._manifest:
                snapshot_index = SnapshotIndex(
                    open_snapshot(self.location.url), self.thresholds, self.models_dir
                )
                for prepare in self.preparations:
                    prepare(snapshot_index)
            with self._swap_lock:
                snapshot_index.take_reviews(review_files(self.location))
                self.snapshot_index, self._manifest, self.problem = snapshot_index, manifest, None
        except (PpiscaleError, duckdb.Error) as error:
            self.problem = one_line(error)

    def follow(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            try:
                self.refresh()
            except Exception as error:  # or the pages would go stale without a word
                logging.getLogger(__name__).exception("cannot load the store")
                self.problem = one_line(error)

    def take_reviews(self, names: list[str] | None = None) -> None:
        """Read these files of decisions, or all that are new."""
        with self._swap_lock:
            if self.snapshot_index:
                self.snapshot_index.take_reviews(names or review_files(self.location))
