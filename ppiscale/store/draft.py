"""The next snapshot while a writer builds it. Nothing in it is visible until it is published."""

import copy
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ppiscale.store.catalogue import Catalogue
from ppiscale.store.declare import Table, View
from ppiscale.store.folder import check_is_new
from ppiscale.store.integrity import add_missing_checksums, check_whole
from ppiscale.store.location import Location
from ppiscale.store.lock import Check, check_can_write_atomically, writer_lock
from ppiscale.store.manifest import Manifest, Part, publish, read_manifest
from ppiscale.store.parts import new_layer, write_keys, write_part
from ppiscale.store.snapshot import Snapshot


class Draft(Snapshot):
    def __init__(
        self, location: Location, manifest: Manifest, catalogue: Catalogue, check_lock: Check
    ) -> None:
        super().__init__(location, manifest, catalogue)
        self.check_lock = check_lock
        self.published = Snapshot(location, copy.deepcopy(manifest), catalogue)
        # Cached view -> the entries whose stored rows are out of date. Until then it is read live.
        self.outdated: dict[str, set[str]] = defaultdict(set)

    def is_cached(self, view: View, models_dir: str | Path | None) -> bool:
        return view.name not in self.outdated and super().is_cached(view, models_dir)

    def add_layer(
        self, columns: Mapping[str, list[str]], keys: Collection[str], parts: Mapping[str, Iterable[Part]]
    ) -> None:
        """Replace the rows of `keys`, in each table named in `columns`, by those in `parts`."""
        if not keys:
            return
        key_set, keys_file = set(keys), write_keys(self.location, keys)
        for table, names in columns.items():
            layers = [
                layer
                for layer in self.layers(table)
                if layer.n_keys > len(key_set) or not key_set.issuperset(self.keys(layer).to_pylist())
            ]
            layers.append(new_layer(keys_file, names, sorted(parts.get(table, ()), key=_first_key)))
            while layers and not layers[0].parts:
                del layers[0]
            self.manifest.tables[table] = layers
            if table in self.catalogue.tables:
                self._outdate_caches(self.catalogue.tables[table], key_set)

    def replace(self, table: Table, keys: Collection[str], rows: pa.Table) -> None:
        self.add_layer(column_names([table]), keys, {table.name: self.write(table, rows)})

    def write(self, table: Table, rows: pa.Table) -> list[Part]:
        """Write rows that are not in any layer yet, in any order and with at least the declared columns."""
        if not len(rows):
            return []
        typed = rows.select(table.schema.names).cast(table.schema)
        is_sorted = pc.all(pc.less_equal(typed[0][:-1], typed[0][1:]), min_count=0).as_py()
        return [write_part(self.location, table.name, typed if is_sorted else typed.sort_by(table.key))]

    def publish(self) -> None:
        self.check_lock()
        publish(self.location, self.manifest)

    def _outdate_caches(self, table: Table, keys: set[str]) -> None:
        for view in self.catalogue.cached_views:
            if table.name in self.catalogue.upstream(view):
                if table.key == "entry_id":
                    self.outdated[view] |= keys
                else:  # no telling which entries these rows bear on
                    self.manifest.caches.pop(view, None)


@contextmanager
def open_draft(store: str | Path, catalogue: Catalogue) -> Iterator[Draft]:
    """Lock the store, creating it if need be, and start from its current snapshot, which must be whole."""
    location = Location(store)
    check_can_write_atomically(location)

    def current() -> Manifest:
        if (manifest := read_manifest(location)) is None:
            check_is_new(location)
        return manifest or Manifest()

    current()  # what is no store of ours is refused before anything is written to it
    with writer_lock(location) as check_lock:
        manifest = current()
        # Whatever a writer derives from a damaged part would get a valid checksum of its own.
        check_whole(location, manifest.layers())
        add_missing_checksums(location, manifest)
        yield Draft(location, manifest, catalogue, check_lock)


def column_names(tables: Iterable[Table]) -> dict[str, list[str]]:
    return {table.name: table.schema.names for table in tables}


def _first_key(part: Part) -> str:
    return part.first
