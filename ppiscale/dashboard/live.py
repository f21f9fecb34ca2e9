"""The store as the pages see it: the newest snapshot, indexed in memory and swapped in the background."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.catalogue.declared import CATALOGUE, VIEWS
from ppiscale.dashboard.plot import load_density
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.export.summary import LISTING_SQL, records
from ppiscale.history.reviews import ANNOTATIONS_SQL, load_reviews, review_files, reviews_sql, write_review
from ppiscale.store.declare import Record
from ppiscale.store.location import Location
from ppiscale.store.manifest import MANIFEST
from ppiscale.store.snapshot import Snapshot

POLL_SECONDS = 3
REMEMBERED = 256

# `listing` is in the order of the flags page; an entry's most suspicious row `leads` it.
INDEX_SQL = f"""
    CREATE TABLE listing AS
    SELECT * EXCLUDE (proteins), lower(concat_ws(' ', entry_id, title, proteins)) AS search_text,
        row_number() OVER (ORDER BY suspicion DESC NULLS LAST, entry_id, assembly_id) AS place,
        row_number() OVER (PARTITION BY entry_id ORDER BY suspicion DESC NULLS LAST, assembly_id) = 1 AS leads
    FROM ({LISTING_SQL})
    LEFT JOIN (
        SELECT entry_id, assembly_id, max(number)::VARCHAR AS run
        FROM flag_changes JOIN runs USING (run_id) WHERE change = 'new' GROUP BY ALL
    ) USING (entry_id, assembly_id)
    LEFT JOIN (
        SELECT entry_id, string_agg(protein, ' ') AS proteins
        FROM (SELECT DISTINCT entry_id, concat_ws(' ', uniprot_id, description) AS protein FROM chains)
        GROUP BY ALL
    ) USING (entry_id)
    ORDER BY place;

    CREATE TABLE annotations AS {ANNOTATIONS_SQL.format(where="true")} ORDER BY entry_id"""

T = TypeVar("T")


class SnapshotIndex:
    """One snapshot. Its methods may be called from several threads."""

    def __init__(self, snapshot: Snapshot, thresholds: Mapping[str, float], models_dir: str | None) -> None:
        self.snapshot, self.models_dir = snapshot, models_dir
        self.connection = snapshot.connect(None, thresholds, models_dir)
        # One thread leaves the other cores to the pages. DuckDB would spill into the working folder.
        self.connection.execute("SET threads = 1; SET temp_directory = ''").fetchall()
        if snapshot.location.is_local:  # the system caches local files already
            self.connection.execute("SET enable_external_file_cache = false").fetchall()
        self._judge_once()
        self.connection.execute(INDEX_SQL).fetchall()
        self.thresholds = {row["name"]: row for row in self.rows("FROM thresholds")}
        self.density = load_density(self.connection)
        self.connection.execute("RESET threads").fetchall()
        self._remembered: OrderedDict[Hashable, Any] = OrderedDict()
        self._review_files: set[str] = set()
        self._review_lock = threading.Lock()
        self.take_reviews(review_files(snapshot.location), first=True)

    def _judge_once(self) -> None:
        """Stored judgements do not apply to other models or newer SQL, and live ones are slow."""
        with self.snapshot.models_folder(self.models_dir) as folder:
            stale = [
                name
                for name, view in VIEWS.items()
                if view.cached and not self.snapshot.is_cached(view, folder)
            ]
        for name in sorted(stale, key=lambda name: len(CATALOGUE.upstream(name))):
            self.connection.execute(
                f"CREATE TABLE judged AS FROM {name} ORDER BY entry_id;"
                f"DROP VIEW {name}; ALTER TABLE judged RENAME TO {name}"
            ).fetchall()

    def rows(self, sql: str, **parameters: Any) -> list[Record]:
        with self.connection.cursor() as cursor:
            return records(cursor, sql, parameters)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For results that depend on the snapshot alone."""
        if (value := self._remembered.pop(key, None)) is None:
            value = compute()
        self._remembered[key] = value
        if len(self._remembered) > REMEMBERED:
            self._remembered.popitem(last=False)
        return value

    def take_reviews(self, names: list[str], first: bool = False) -> None:
        with self._review_lock, self.connection.cursor() as cursor:
            fresh = set(names) - self._review_files
            if fresh or first:
                load_reviews(cursor, self.snapshot.location, fresh)
                self._review_files |= fresh
                cursor.execute(f"CREATE OR REPLACE TABLE reviews AS {reviews_sql('annotations')}").fetchall()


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

    def review(self, **decision: str) -> None:
        name = write_review(self.location, **decision)
        with self._swap_lock:
            if self.snapshot_index:
                self.snapshot_index.take_reviews([name])
