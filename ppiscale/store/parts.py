"""Writes and reads single Parquet files."""

import uuid
import zlib
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.parquet as pq

from ppiscale.store.location import Location, StoreError
from ppiscale.store.manifest import Layer, Part

PARTS = "parts"
ROW_GROUP_BYTES = 16 * 2**20  # in memory: large enough for fast scans, small enough for one entry's look-up


def write_part(location: Location, table: str, rows: pa.Table) -> Part:
    """Write rows, of which there is at least one, sorted by key already, under a name never used before."""
    sink = pa.BufferOutputStream()
    pq.write_table(
        rows,
        sink,
        compression="zstd",
        row_group_size=max(1, len(rows) * ROW_GROUP_BYTES // max(rows.nbytes, 1)),
        # Dictionaries only cost time and space where values hardly repeat.
        use_dictionary=[field.name for field in rows.schema if not pa.types.is_floating(field.type)],
        write_statistics=rows.column_names[:1],
        store_schema=False,
    )
    data = sink.getvalue().to_pybytes()
    path = f"{PARTS}/{table}/{uuid.uuid4().hex}.parquet"
    location.write(path, data)
    first, last = rows[0][0].as_py(), rows[0][-1].as_py()
    return Part(path, len(rows), len(data), first, last, rows.nbytes, zlib.crc32(data))


def write_keys(location: Location, keys: Iterable[str]) -> Part:
    return write_part(location, "keys", pa.table({"key": pa.array(sorted(keys), pa.string())}))


def new_layer(keys: Part, columns: list[str], parts: list[Part]) -> Layer:
    return Layer(keys.path, keys.rows, columns, parts, keys.bytes, keys.crc32)


def read_keys(location: Location, path: str) -> pa.Array:
    """The first column of a part or of a layer's key file."""
    if (data := location.read(path)) is None:
        raise StoreError(f"{location.path(path)} is missing, though the manifest lists it")
    file = pq.ParquetFile(pa.BufferReader(data))
    return file.read(file.schema_arrow.names[:1])[0].combine_chunks()
