"""The manifest: the one file that says which parts make up each table. docs/store.md describes it."""

import json
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ppiscale.errors import one_line
from ppiscale.store.location import Location, StoreError

FORMAT = 1
MANIFEST = "manifest.json"
RETIRED = "retired"
RETIRED_NAME = rf"{RETIRED}/(\d{{10,}})-\d+\.json"  # when it was replaced, and its snapshot
SPARE = f"{RETIRED}/current.json"


class DamagedManifestError(StoreError):
    pass


@dataclass(frozen=True)
class Part:
    """An immutable Parquet file, sorted by its first column, the key."""

    path: str
    rows: int
    bytes: int
    first: str
    last: str
    arrow_bytes: int = 0  # its size in memory
    crc32: int | None = None  # version 0.1 recorded none


@dataclass(frozen=True)
class Layer:
    """The rows of some keys. It supersedes the rows that earlier layers hold for the same keys."""

    keys: str  # a Parquet file with one column, `key`; a key without rows is thereby deleted
    n_keys: int
    columns: list[str]
    parts: list[Part]
    keys_bytes: int | None = None
    keys_crc32: int | None = None

    @property
    def bytes(self) -> int:
        return sum(part.bytes for part in self.parts)


@dataclass
class Manifest:
    format: int = FORMAT
    snapshot: int = 0  # counts publications, by runs and by compaction
    run: int = 0
    tables: dict[str, list[Layer]] = field(default_factory=dict)  # oldest layer first
    caches: dict[str, str] = field(default_factory=dict)  # cached view -> signature of its stored rows
    thresholds: dict[str, float] = field(default_factory=dict)  # the last run's overrides
    models: dict[str, str] = field(default_factory=dict)  # the last run's own model files, by file name
    keep_hours: float = 12.0  # the last run's, which `compact` goes by too
    steps: dict[str, list[str]] = field(default_factory=dict)  # the tables that each step fills
    settings: dict[str, Any] | None = None  # those that runs were given; None in a store of version 0.1

    def layers(self) -> list[Layer]:
        return [layer for layers in self.tables.values() for layer in layers]

    def files(self) -> set[str]:
        layers = self.layers()
        return {layer.keys for layer in layers} | {part.path for layer in layers for part in layer.parts}


def to_json(record: Any) -> bytes:
    return json.dumps(record, default=vars, separators=(",", ":")).encode()


def to_checked_json(record: Any) -> bytes:
    """With a last field, `crc32`, of the JSON without it."""
    data = to_json(record)
    return data[:-1] + b',"crc32":%d}' % zlib.crc32(data)


def without_checksum(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that `to_checked_json` was given. Raises ValueError if they have changed."""
    if (stated := fields.pop("crc32", None)) is not None and stated != zlib.crc32(to_json(fields)):
        raise ValueError("it fails its checksum")
    return fields


def read_manifest(location: Location, name: str = MANIFEST) -> Manifest | None:
    """None if nothing has been published."""
    if (data := location.read(name)) is None:
        return None
    try:
        fields = json.loads(data)
        if fields["format"] > FORMAT:
            raise StoreError(
                f"the store {location.url} has format {fields['format']}, newer than the format {FORMAT} "
                "that this ppiscale knows: upgrade ppiscale"
            )
        fields = without_checksum(fields)
        fields["tables"] = {
            table: [
                Layer(**{**layer, "parts": [Part(**part) for part in layer["parts"]]}) for layer in layers
            ]
            for table, layers in fields["tables"].items()
        }
        return Manifest(**fields)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        remedy = f": `ppiscale verify --store {location.url} --repair` recovers it from {RETIRED}/"
        raise DamagedManifestError(
            f"{location.path(name)} is damaged or not a ppiscale manifest ({type(error).__name__}: "
            f"{one_line(error)}){remedy if location.sizes(RETIRED) else ''}"
        ) from error


def publish(location: Location, manifest: Manifest) -> None:
    """Make `manifest` the current snapshot. The outgoing one is kept, so that clean-up spares its readers."""
    if (outgoing := location.read(MANIFEST)) is not None:
        location.write(f"{RETIRED}/{int(time.time())}-{manifest.snapshot}.json", outgoing)
    manifest.snapshot += 1
    location.write(MANIFEST, data := to_checked_json(manifest))
    with suppress(StoreError):  # the snapshot is published, whatever becomes of its copy
        location.write(SPARE, data)
