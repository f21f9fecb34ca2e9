"""Takes damaged files out of a draft, and says whose rows went with them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from ppiscale.store.draft import Draft
from ppiscale.store.integrity import Damage
from ppiscale.store.manifest import Layer, Part
from ppiscale.store.parts import new_layer, read_keys, write_keys


def drop_damaged(draft: Draft, damage: Damage, deleted: Collection[str]) -> dict[str, set[str]]:
    """For each table, the keys whose live rows may be lost, or may be superseded ones that have come back.

    `deleted` are keys that are known to have been deleted at some time.
    """
    lost: dict[str, set[str]] = defaultdict(set)
    for name in sorted(damage.keys() & {layer.keys for layer in draft.manifest.layers()}):
        for table, doubtful in _rebuild_keys(draft, name, damage, deleted).items():
            lost[table] |= doubtful
    for table, layers in draft.manifest.tables.items():
        for place, layer in enumerate(layers):
            if not (broken := [part for part in layer.parts if part.path in damage]):
                continue
            whole = [part for part in layer.parts if part.path not in damage]
            keys = {key for key in draft.keys(layer).to_pylist() if _in_range(broken, key)}
            # A key's rows lie in one part of a layer, but the parts' ranges may overlap.
            neighbours = [p for p in whole if any(p.first <= b.last and b.first <= p.last for b in broken)]
            lost[table] |= keys - _keys_with_rows(draft, neighbours) - _listed(draft, layers[place + 1 :])
            layers[place] = replace(layer, parts=whole)
    return lost


def _rebuild_keys(draft: Draft, name: str, damage: Damage, deleted: Collection[str]) -> dict[str, set[str]]:
    """From the parts of all layers that share the file. Only the keys without any rows leave no trace."""
    tables = draft.manifest.tables
    places = {table: n for table in tables for n, layer in enumerate(tables[table]) if layer.keys == name}
    sharing = [tables[table][place] for table, place in places.items()]
    parts = [part for layer in sharing for part in layer.parts]
    keys = _keys_with_rows(draft, [part for part in parts if part.path not in damage])
    older = {
        table: _keys_with_rows(
            draft,
            [part for layer in tables[table][:place] for part in layer.parts if part.path not in damage],
        )
        for table, place in places.items()
    }
    with_deletions = keys.union(*(rows.intersection(deleted) for rows in older.values()))
    if len(with_deletions) == sharing[0].n_keys:
        keys = with_deletions
    is_exact = len(keys) == sharing[0].n_keys
    if not is_exact and (broken := [part for part in parts if part.path in damage]):
        known = _listed(draft, [layer for layer in draft.manifest.layers() if layer.keys not in damage])
        keys |= {key for key in known if _in_range(broken, key)} | {part.first for part in broken}
    # A layer has at least one key, and no row has the empty one.
    keys_file = write_keys(draft.location, keys or [""])
    for table, place in places.items():
        layer = tables[table][place]
        tables[table][place] = new_layer(keys_file, layer.columns, layer.parts)
    return {} if is_exact else {table: rows - keys for table, rows in older.items()}


def _in_range(parts: list[Part], key: str) -> bool:
    return any(part.first <= key <= part.last for part in parts)


def _keys_with_rows(draft: Draft, parts: Iterable[Part]) -> set[str]:
    return {key for part in parts for key in read_keys(draft.location, part.path).unique().to_pylist()}


def _listed(draft: Draft, layers: Iterable[Layer]) -> set[str]:
    return {
        key
        for layer in {layer.keys: layer for layer in layers}.values()
        for key in draft.keys(layer).to_pylist()
    }
