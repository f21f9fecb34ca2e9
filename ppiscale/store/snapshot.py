"""One consistent state of a store, and the SQL that reads its live rows."""

import tempfile
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import pyarrow as pa

from ppiscale.errors import PpiscaleError
from ppiscale.store.catalogue import Catalogue
from ppiscale.store.declare import Table, View
from ppiscale.store.location import Location
from ppiscale.store.manifest import Layer, Manifest, Part
from ppiscale.store.sqltext import identifier, literal, select_list
from ppiscale.store.views import Connection, create_views, new_connection

WRITER_MEMORY = "192MB"  # DuckDB's share of the driver; past it, DuckDB spills to a temporary folder


class Snapshot:
    def __init__(self, location: Location, manifest: Manifest, catalogue: Catalogue) -> None:
        self.location = location
        self.manifest = manifest
        self.catalogue = catalogue
        self._keys: dict[str, pa.Array] = {}

    def connect(
        self,
        names: Iterable[str] | None = None,
        thresholds: Mapping[str, float] | None = None,
        models_dir: str | Path | None = None,
        entries: Collection[str] | None = None,
    ) -> Connection:
        """A connection with the tables and views in `names`, or all. `entries` hides every other entry."""
        connection = self.bare_connection()
        with self.models_folder(models_dir) as folder:

            def stored_rows(table: Table) -> str | None:
                if isinstance(table, View) and not self.is_cached(table, folder):
                    return None
                if entries is not None and table.key == "entry_id":
                    return self.select_keys(connection, table, entries)
                return self.select_all(table)

            chosen = self.catalogue.thresholds(
                {**self.usable_thresholds(folder), **(thresholds or {})}, folder
            )
            with self.location.reporting("read"):
                create_views(connection, self.catalogue, stored_rows, chosen, folder, names)
        return connection

    def usable_thresholds(self, models_dir: str | Path | None) -> dict[str, float]:
        """The store's overrides, less those that an earlier version allowed and this one refuses."""
        usable = {}
        for name, value in self.manifest.thresholds.items():
            with suppress(PpiscaleError):
                usable[name] = self.catalogue.thresholds({name: value}, models_dir)[name].value
        return usable

    def query(
        self, sql: str, entries: Collection[str] | None = None, given: Mapping[str, pa.Table] | None = None
    ) -> pa.Table:
        """Run one query in bounded memory. `given` are Arrow tables that it may read by name."""
        with (
            self.connect(self.catalogue.names_in(sql), entries=entries) as connection,
            self.bounded(connection),
        ):
            for name, rows in (given or {}).items():
                connection.register(name, rows)
            try:
                return connection.sql(sql).to_arrow_table()
            except duckdb.OutOfMemoryException:  # lists cannot spill, and a finished run beats a small one
                connection.execute("RESET memory_limit")
                return connection.sql(sql).to_arrow_table()

    def bare_connection(self) -> Connection:
        connection = new_connection()
        connection.execute("SET parquet_metadata_cache = true")
        if not self.location.is_local:
            connection.register_filesystem(self.location.fs)
        return connection

    @contextmanager
    def bounded(self, connection: Connection) -> Iterator[None]:
        """For a writer's own queries: small, with room to spill, and failing with a one-line message."""
        with tempfile.TemporaryDirectory(prefix="ppiscale-") as spill, self.location.reporting("query"):
            connection.execute(
                f"SET memory_limit = '{WRITER_MEMORY}'; SET temp_directory = {literal(spill)};"
                "SET threads = least(current_setting('threads'), 4); SET enable_external_file_cache = false"
            )
            yield

    def is_cached(self, view: View, models_dir: str | Path | None) -> bool:
        stored = self.manifest.caches.get(view.name)
        return (
            view.cached and stored is not None and stored == self.catalogue.signature(view.name, models_dir)
        )

    @contextmanager
    def models_folder(self, chosen: str | Path | None = None) -> Iterator[str | Path | None]:
        """The reader's own folder of models, else one with those that the last run was given, if any."""
        if chosen is not None or not self.manifest.models:
            yield chosen
            return
        with tempfile.TemporaryDirectory(prefix="ppiscale-") as folder:
            for name, text in self.manifest.models.items():
                Path(folder, Path(name).name).write_text(text, encoding="utf-8")
            yield folder

    def layers(self, table: str) -> list[Layer]:
        return self.manifest.tables.get(table, [])

    def keys(self, layer: Layer) -> pa.Array:
        from ppiscale.store.parts import read_keys  # readers are spared the import of pyarrow.parquet

        if layer.keys not in self._keys:
            self._keys[layer.keys] = read_keys(self.location, layer.keys)
        return self._keys[layer.keys]

    def select_all(self, table: Table) -> str:
        """Each layer's rows, less those whose key a later layer lists."""
        layers = self.layers(table.name)
        selects = []
        for place, layer in enumerate(layers):
            if layer.parts:
                select = self._select(table, layer, layer.parts)
                if later := [other.keys for other in layers[place + 1 :]]:
                    select += (
                        f" ANTI JOIN {self._scan(later)} later ON later.key = part.{identifier(table.key)}"
                    )
                selects.append(select)
        return _union(table, selects)

    def select_keys(self, connection: Connection, table: Table, keys: Collection[str]) -> str:
        """The rows of a few keys, from only those parts that can hold them."""
        import pyarrow.compute as pc

        sought = pa.array(sorted(keys), pa.string())
        key = f"part.{identifier(table.key)}"
        selects = []
        for place, layer in reversed(list(enumerate(self.layers(table.name)))):
            if place == 0 or not len(sought):
                here = sought
            else:
                listed = pc.is_in(sought, self.keys(layer))
                here, sought = sought.filter(listed), sought.filter(pc.invert(listed))
            ordered = here.to_pylist()
            if parts := [part for part in layer.parts if _may_hold(part, ordered)]:
                connection.register(name := f"keys_{table.name}_{place}", pa.table({"key": here}))
                selects.append(
                    f"{self._select(table, layer, parts)} WHERE {key} IN (FROM {identifier(name)}) "
                    f"AND {key} BETWEEN {literal(ordered[0])} AND {literal(ordered[-1])}"
                )
        return _union(table, selects)

    def _select(self, table: Table, layer: Layer, parts: list[Part]) -> str:
        scan = self._scan([part.path for part in parts])
        return f"SELECT {select_list(table.columns, layer.columns, 'part.')} FROM {scan} part"

    def _scan(self, paths: list[str]) -> str:
        listed = ", ".join(literal(self.location.sql_path(path)) for path in paths)
        return f"read_parquet([{listed}], hive_partitioning = false)"


def _may_hold(part: Part, ordered_keys: Sequence[str]) -> bool:
    place = bisect_left(ordered_keys, part.first)
    return place < len(ordered_keys) and ordered_keys[place] <= part.last


def _union(table: Table, selects: list[str]) -> str:
    return " UNION ALL ".join(selects) or f"SELECT {select_list(table.columns, ())} WHERE false"
