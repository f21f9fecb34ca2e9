"""The store as the pages see it: the newest snapshot, indexed in memory and swapped in the background."""

import logging
import threading
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from ppiscale.dashboard.plot import load_density
from ppiscale.errors import PpiscaleError
from ppiscale.export.summary import LISTING_SQL, Record, records
from ppiscale.store.location import Location, one_line
from ppiscale.store.manifest import MANIFEST
from ppiscale.store.reviews import ANNOTATIONS_SQL, load_reviews, review_files, reviews_sql, write_review
from ppiscale.store.snapshot import Snapshot

POLL_SECONDS = 3
REMEMBERED = 256

# `listing` is in the order of the flags page. `search_text` stands apart, since few requests read it.
INDEX_SQL = f"""
    CREATE TABLE listing AS
    SELECT row_number() OVER (ORDER BY suspicion DESC NULLS LAST, entry_id, assembly_id) AS place, *
    FROM ({LISTING_SQL})
    LEFT JOIN (
        SELECT entry_id, assembly_id, max(number)::VARCHAR AS run
        FROM flag_changes JOIN runs USING (run_id) WHERE change = 'new' GROUP BY ALL
    ) USING (entry_id, assembly_id)
    ORDER BY place;

    CREATE TABLE search_text AS
    SELECT entry_id, lower(concat_ws(' ', entry_id, title, proteins)) AS text
    FROM entries LEFT JOIN (
        SELECT entry_id, string_agg(protein, ' ') AS proteins
        FROM (SELECT DISTINCT entry_id, concat_ws(' ', uniprot_id, description) AS protein FROM chains)
        GROUP BY ALL
    ) USING (entry_id);

    CREATE TABLE annotations AS {ANNOTATIONS_SQL.format(where="true")} ORDER BY entry_id"""

T = TypeVar("T")


class Catalogue:
    """One snapshot. Its methods may be called from several threads."""

    def __init__(self, snapshot: Snapshot, thresholds: Mapping[str, float], models_dir: str | None) -> None:
        self.snapshot, self.models_dir = snapshot, models_dir
        self.connection = snapshot.connect(None, thresholds, models_dir)
        self.connection.execute("SET temp_directory = ''").fetchall()  # the default is in the working folder
        self.connection.execute(INDEX_SQL).fetchall()
        self.thresholds = {row["name"]: row for row in self.rows("FROM thresholds")}
        self.density = load_density(self.connection)
        self._remembered: dict[Hashable, Any] = {}
        self._review_files: set[str] = set()
        self._review_lock = threading.Lock()
        self.take_reviews(review_files(snapshot.location), first=True)

    def rows(self, sql: str, **parameters: Any) -> list[Record]:
        with self.connection.cursor() as cursor:
            return records(cursor, sql, parameters)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For results that depend on the snapshot alone."""
        if (value := self._remembered.get(key)) is None:
            if len(self._remembered) > REMEMBERED:
                self._remembered.clear()
            value = self._remembered[key] = compute()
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
        self.catalogue: Catalogue | None = None
        self.problem: str | None = None  # why there is no catalogue, or why it is out of date
        self._manifest: bytes | None = None
        self._swap_lock = threading.Lock()

    def refresh(self) -> None:
        """Take up a new snapshot and other curators' decisions. Pages use the old snapshot meanwhile."""
        try:
            manifest = self.location.read(MANIFEST)
            catalogue = self.catalogue
            if catalogue is None or manifest != self._manifest:
                catalogue = Catalogue(Snapshot.current(self.location.url), self.thresholds, self.models_dir)
            with self._swap_lock:
                catalogue.take_reviews(review_files(self.location))
                self.catalogue, self._manifest, self.problem = catalogue, manifest, None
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
            if self.catalogue:
                self.catalogue.take_reviews([name])
