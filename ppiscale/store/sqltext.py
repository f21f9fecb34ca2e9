"""Quoting, so that names, paths and values stay text inside SQL."""

from collections.abc import Collection, Iterable

import pyarrow as pa

from ppiscale.store.declare import Column

_SCALARS = {
    "string": "VARCHAR",
    "bool": "BOOLEAN",
    "date32[day]": "DATE",
    "timestamp[us]": "TIMESTAMP",
    "int8": "TINYINT",
    "uint8": "UTINYINT",
    "int16": "SMALLINT",
    "int32": "INTEGER",
    "int64": "BIGINT",
    "float": "FLOAT",
    "double": "DOUBLE",
    "binary": "BLOB",
}


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def type_name(arrow_type: pa.DataType) -> str:
    """DuckDB's name for an Arrow type."""
    if pa.types.is_list(arrow_type):
        return type_name(arrow_type.value_type) + "[]"
    return _SCALARS[str(arrow_type)]


def select_list(columns: Iterable[Column], present: Collection[str] | None = None, prefix: str = "") -> str:
    """The declared columns with their declared types. Those that are not `present` are NULL."""
    return ", ".join(
        f"{prefix + identifier(column.name) if present is None or column.name in present else 'NULL'}"
        f"::{type_name(column.type)} AS {identifier(column.name)}"
        for column in columns
    )
