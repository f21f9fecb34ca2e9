"""Finds the files of a snapshot that are missing or no longer what was written."""

import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ppiscale.store.location import Location, StoreError
from ppiscale.store.manifest import Layer, Manifest, Part
from ppiscale.store.parts import PARTS

THREADS = 4

type Damage = dict[str, str]
"""What is wrong with each damaged file, by its path in the store."""


class Written(NamedTuple):
    """Version 0.1 recorded no checksums, and no sizes of key files."""

    rows: int
    bytes: int | None
    crc32: int | None


class DamageError(StoreError):
    def __init__(self, location: Location, damage: Damage) -> None:
        name, others = min(damage), f", and {len(damage) - 1:,} more files" if len(damage) > 1 else ""
        super().__init__(
            f"the store {location.url} is damaged: {name} {damage[name]}{others}. "
            f"Run `ppiscale verify --store {location.url} --repair`"
        )


def files_of(layers: Iterable[Layer]) -> dict[str, Written]:
    files = {}
    for layer in layers:
        files[layer.keys] = Written(layer.n_keys, layer.keys_bytes, layer.keys_crc32)
        files |= files_of_parts(layer.parts)
    return files


def files_of_parts(parts: Iterable[Part]) -> dict[str, Written]:
    return {part.path: Written(part.rows, part.bytes, part.crc32) for part in parts}


def find_damage(location: Location, files: dict[str, Written], sizes_only: bool = False) -> Damage:
    """`sizes_only` reads none of the files that are listed with the right size."""
    if sizes_only:
        sizes = location.sizes(PARTS)
        files = {
            name: file
            for name, file in files.items()
            if not sizes.get(name) or file.bytes not in (None, sizes[name])
        }
    with ThreadPoolExecutor(THREADS) as pool:
        faults = pool.map(lambda name: _fault(location, name, files[name]), files)
        return {name: fault for name, fault in zip(files, faults, strict=True) if fault}


def check_whole(location: Location, layers: Iterable[Layer]) -> None:
    if damage := find_damage(location, files_of(layers)):
        raise DamageError(location, damage)


def add_missing_checksums(location: Location, manifest: Manifest) -> None:
    """Guard the files of version 0.1 from now on. Call it once they have been checked."""

    def summed_part(part: Part) -> Part:
        if part.crc32 is not None:
            return part
        return replace(part, crc32=zlib.crc32(location.read(part.path) or b""))

    def summed(layer: Layer) -> Layer:
        if layer.keys_crc32 is None:
            data = location.read(layer.keys) or b""
            layer = replace(layer, keys_bytes=len(data), keys_crc32=zlib.crc32(data))
        return replace(layer, parts=[summed_part(part) for part in layer.parts])

    manifest.tables = {name: [summed(layer) for layer in layers] for name, layers in manifest.tables.items()}


def _fault(location: Location, name: str, written: Written) -> str | None:
    # A read that fails raises: a refusing server or a wrong permission is no reason to discard a part.
    if (data := location.read(name)) is None:
        return "is missing"
    if written.bytes not in (None, len(data)):
        return f"has {len(data):,} bytes, not {written.bytes:,}"
    if written.crc32 is not None:
        return None if zlib.crc32(data) == written.crc32 else "fails its checksum"
    try:
        rows = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        rows.validate(full=True)
    except pa.ArrowException, OSError, ValueError:
        return "is not whole Parquet"
    return None if len(rows) == written.rows else f"has {len(rows):,} rows, not {written.rows:,}"
