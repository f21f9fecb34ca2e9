"""How tables and views are declared. Schemas, column comments and the docs' reference derive from this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

TEXT, BOOL, DATE = pa.string(), pa.bool_(), pa.date32()
TIMESTAMP = pa.timestamp("us")
INT, FLOAT, DOUBLE = pa.int32(), pa.float32(), pa.float64()
INTS, DOUBLES, TEXTS = pa.list_(INT), pa.list_(DOUBLE), pa.list_(TEXT)

Columns = Mapping[str, Sequence[Any] | np.ndarray]
"""Rows of one table, column by column."""

TableRows = Mapping[str, Columns]
"""One key's rows, by table name. The key column is left out."""

Record = dict[str, Any]
"""One row, by column name."""


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    unit: str | None = None


@dataclass(frozen=True)
class Table:
    """A table that workers write. Its first column is the key by which rows are replaced."""

    name: str
    one_row_per: str
    columns: tuple[Column, ...]
    main: bool = field(default=False, kw_only=True)  # users need it first; the others are working tables

    @property
    def key(self) -> str:
        return self.columns[0].name

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    def to_arrow(self, rows_by_key: Mapping[str, Columns]) -> pa.Table:
        """Join the rows of several keys, in key order. NaN and absent columns become NULL."""
        keys = [key for key in sorted(rows_by_key) if _length(rows_by_key[key])]
        groups = [rows_by_key[key] for key in keys]
        lengths = [_length(group) for group in groups]
        arrays = [pa.array(keys, TEXT).take(np.repeat(np.arange(len(keys)), lengths))]
        for column in self.columns[1:]:
            pieces = [group.get(column.name, [None] * n) for group, n in zip(groups, lengths, strict=True)]
            arrays.append(_join(pieces, column.type))
        return pa.Table.from_arrays(arrays, schema=self.schema)


@dataclass(frozen=True)
class View(Table):
    """A view, defined by `<name>.sql` in its `folder`.

    A `cached` view is costly, depends on no threshold, and derives each entry's rows from that entry
    alone. A store can therefore keep its rows, and redo only the entries that changed.
    """

    folder: Path
    cached: bool = False


ENTRY_ID = Column("entry_id", TEXT, "Lower-case extended PDB id, or a name made from the file's path.")


def _length(rows: Columns) -> int:
    return len(next(iter(rows.values()), ()))


def _join(pieces: list[Sequence[Any] | np.ndarray], arrow_type: pa.DataType) -> pa.Array:
    if not pieces or not all(isinstance(piece, np.ndarray) for piece in pieces):
        return pa.array([value for piece in pieces for value in piece], arrow_type, from_pandas=True)
    values = np.concatenate(pieces)
    if values.ndim == 2:
        offsets = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
        return pa.ListArray.from_arrays(offsets, _join([values.ravel()], arrow_type.value_type))
    return pa.array(values, from_pandas=True).cast(arrow_type)
