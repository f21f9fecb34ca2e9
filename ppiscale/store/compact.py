"""Keeps a store small and fast: merges layers and small parts, and deletes files that nobody reads."""

import math
import re
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ppiscale.store.declare import Table
from ppiscale.store.draft import Draft
from ppiscale.store.integrity import check_whole
from ppiscale.store.journal import (
    JOURNAL,
    STAMPS_PREFIX,
    all_receipts,
    pending_receipts,
    read_receipts,
    stamps_table,
)
from ppiscale.store.manifest import RETIRED, RETIRED_NAME, DamagedManifestError, Layer, read_manifest
from ppiscale.store.parts import PARTS, new_layer, write_keys, write_part
from ppiscale.store.sqltext import identifier

PART_ARROW_BYTES = 48 * 2**20  # a part is sorted in memory, which takes several times this
SMALL_TABLE_BYTES = 8 * 2**20
MAX_WASTE = 0.2  # the share of a table's oldest layer that may be superseded before it is rewritten
MAX_LAYERS, MAX_SPARE_PARTS = 8, 100  # past these, a run compacts without being asked


def compact(draft: Draft, full: bool = False, only_urgent: bool = False) -> list[str]:
    """Rewrite the tables that gain by it, or with `full` all, and publish. Returns their names."""
    rewritten = []
    for name, layers in draft.manifest.tables.items():
        table = _declaration(draft, name)
        urgent = len(layers) > MAX_LAYERS or _spare_parts(layers) > MAX_SPARE_PARTS
        if table is None or (only_urgent and not urgent):
            continue
        kept = 0 if full or _oldest_layer_is_due(draft, layers) else 1
        if len(layers[kept:]) > 1 or _spare_parts(layers[kept:]) > 0:
            draft.manifest.tables[name] = layers[:kept] + _merge(
                draft, table, layers[kept:], is_oldest=not kept
            )
            rewritten.append(name)
    if rewritten:
        draft.publish()
    return rewritten


def clean_up(draft: Draft, keep_hours: float) -> int:
    """Delete all but the files of the published snapshot, of those retired within `keep_hours`, and of an
    interrupted run. Only files that ppiscale named are touched. Returns the bytes freed."""
    location = draft.location
    pending = pending_receipts(draft)
    needed = draft.manifest.files()
    for receipt in filter(None, read_receipts(location, pending)):
        needed.update(part.path for parts in receipt.parts.values() for part in parts)
    unneeded = sorted(set(all_receipts(location)) - set(pending))
    for name in location.sizes(RETIRED):
        if match := re.fullmatch(RETIRED_NAME, name):
            if int(match[1]) + keep_hours * 3600 <= time.time():
                unneeded.append(name)
                continue
            with suppress(DamagedManifestError):
                needed |= retired.files() if (retired := read_manifest(location, name)) else set()
    sizes = location.sizes(PARTS) | location.sizes(JOURNAL) | location.sizes(RETIRED)
    own_name = r"[0-9a-f]{32}\.parquet|\.[0-9a-f]{32}\.partial"
    unneeded += [name for name in sizes if name not in needed and re.fullmatch(own_name, Path(name).name)]
    if not location.is_local:
        draft.check_lock()
    location.delete(unneeded)
    return sum(sizes.get(name, 0) for name in unneeded)


def _declaration(draft: Draft, name: str) -> Table | None:
    if name.startswith(STAMPS_PREFIX):
        return stamps_table(name.removeprefix(STAMPS_PREFIX))
    return draft.catalogue.declared.get(name)


def _parts_needed(layers: list[Layer]) -> int:
    return math.ceil(sum(part.arrow_bytes for layer in layers for part in layer.parts) / PART_ARROW_BYTES)


def _spare_parts(layers: list[Layer]) -> int:
    """How many parts there are beyond twice the fewest possible."""
    return sum(len(layer.parts) for layer in layers) - 2 * _parts_needed(layers)


def _oldest_layer_is_due(draft: Draft, layers: list[Layer]) -> bool:
    if len(layers) < 2 or layers[0].bytes < SMALL_TABLE_BYTES or _spare_parts(layers[:1]) > 0:
        return True
    return len(_all_keys(draft, layers[1:])) > MAX_WASTE * layers[0].n_keys


def _all_keys(draft: Draft, layers: list[Layer]) -> list[str]:
    return sorted(pc.unique(pa.concat_arrays([draft.keys(layer) for layer in layers])).to_pylist())


def _merge(draft: Draft, table: Table, layers: list[Layer], is_oldest: bool) -> list[Layer]:
    """One layer with the live rows of the table's newest `layers`, written one range of keys at a time."""
    check_whole(draft.location, layers)
    keys = _all_keys(draft, layers)
    step = math.ceil(len(keys) / max(1, _parts_needed(layers)))
    order = ", ".join(identifier(column.name) for column in table.columns[:4])
    parts, keys_with_rows = [], []
    for start in range(0, len(keys), step):
        with draft.bare_connection() as connection, draft.bounded(connection):
            select = draft.select_keys(connection, table, keys[start : start + step])
            rows = connection.sql(f"FROM ({select}) ORDER BY {order}").to_arrow_table()
        if len(rows):
            parts.append(write_part(draft.location, table.name, rows.cast(table.schema)))
            keys_with_rows += pc.unique(rows[0]).to_pylist()
    if is_oldest:  # there is nothing older left to delete from
        keys = keys_with_rows
    return [new_layer(write_keys(draft.location, keys), table.schema.names, parts)] if keys else []
