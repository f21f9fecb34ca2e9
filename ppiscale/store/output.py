"""Writes query results as CSV, JSON or an aligned table. Text from files stays text in each."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from itertools import islice
from types import NoneType
from typing import Any, TextIO

Cells = Iterable[Sequence[Any]]

FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
SYMMETRY_OPERATOR = re.compile(r"[-+xyz\d/.*]+(,[-+xyz\d/.*]+){2}")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def write_csv(file: TextIO, header: Sequence[str], rows: Cells) -> None:
    """NULL is empty and a list is JSON. Text that a spreadsheet would run as a formula gets a leading `'`."""
    writer = csv.writer(file)
    writer.writerow(map(_csv_cell, header))
    remaining = iter(rows)
    while chunk := list(islice(remaining, 4096)):
        writer.writerows(zip(*map(_csv_column, zip(*chunk, strict=True)), strict=True))


def write_json(file: TextIO, header: Sequence[str], rows: Cells) -> None:
    """An array with one object a line. A repeated column name gets a suffix, so that no value is lost."""
    names = [
        f"{name}_{n}" if (n := header[:place].count(name)) else name for place, name in enumerate(header)
    ]
    file.write("[")
    for place, row in enumerate(rows):
        file.write((",\n" if place else "\n") + to_json(dict(zip(names, row, strict=True))))
    file.write("\n]\n")


def write_table(file: TextIO, header: Sequence[str], rows: Cells) -> None:
    """One line a row, never cut short. The first thousand rows set the widths."""
    remaining = iter(rows)
    first = list(islice(remaining, 1000))
    columns = list(zip(header, *first, strict=True))
    widths = [max(len(_table_cell(value)) for value in column) for column in columns]
    numeric = [any(isinstance(value, int | float | Decimal) for value in column) for column in columns]
    for group in ([header, ["-" * width for width in widths]], first, remaining):
        for row in group:
            cells = zip(map(_table_cell, row), widths, numeric, strict=True)
            line = "  ".join(
                cell.rjust(width) if right else cell.ljust(width) for cell, width, right in cells
            )
            file.write(line.rstrip() + "\n")


WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}


def to_json(value: Any, indent: int | None = None) -> str:
    """Strict JSON: dates are text, and NaN and infinity are null."""
    try:
        return _encoder(indent).encode(value)
    except ValueError, TypeError:
        return _encoder(indent).encode(_plain(value))


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return text if text.isprintable() else CONTROL_CHARACTERS.sub(" ", text)


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    def other(value: Any) -> float | str:
        return float(value) if isinstance(value, Decimal) else str(value)

    return json.JSONEncoder(default=other, ensure_ascii=False, allow_nan=False, indent=indent)


def _plain(value: Any) -> Any:
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return value


def _csv_column(values: tuple[Any, ...]) -> Iterable[Any]:
    """Most columns need nothing, and finding that out is far cheaper than a call for each cell."""
    types = set(map(type, values)) - {NoneType}
    if types <= {int, float} or (
        types == {str} and not any(map(FORMULA_START.match, filter(None, set(values))))
    ):
        return values
    return map(_csv_cell, values)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        if not FORMULA_START.match(value):
            return value
        # A space is enough for `-x,y,-z`, and crystallographic programs still parse it.
        return (" " if SYMMETRY_OPERATOR.fullmatch(value) else "'") + value
    if isinstance(value, bool):
        return "true" if value else "false"
    return to_json(value) if isinstance(value, list | tuple | dict) else value


def _table_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.01 else str(round(value, 3))
    return "NULL" if value is None else printable(str(value))
