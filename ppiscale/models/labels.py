"""A user's table of labels, with errors that name the file, the line and the value."""

import csv
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ppiscale.errors import PpiscaleError

BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)


@dataclass(frozen=True)
class Labels:
    """Cells as stripped text. A `default` stands in for an empty cell or an absent column."""

    path: Path
    columns: dict[str, list[str]]
    lines: list[int]  # each row's line in the file

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def texts(self, column: str, default: str | None = None) -> list[str]:
        return self._parse(column, str, "filled in", default)

    def booleans(self, column: str, default: bool | None = None) -> np.ndarray:
        return np.array(self._parse(column, lambda cell: BOOLEANS[cell.lower()], "true or false", default))

    def numbers(self, column: str, default: float | None = None) -> np.ndarray:
        return np.array(self._parse(column, _finite, "a number such as 12.5", default), float)

    def choices(self, column: str, allowed: Mapping[str, Any], default: Any = None) -> list[Any]:
        """The value in `allowed` of each cell, whatever its case."""
        return self._parse(
            column, lambda cell: allowed[cell.lower()], f"one of {', '.join(allowed)}", default
        )

    def _parse(self, column: str, parse: Callable[[str], Any], expected: str, default: Any) -> list[Any]:
        values = []
        for line, cell in zip(self.lines, self.columns.get(column, [""] * len(self)), strict=True):
            try:
                value = parse(cell) if cell else default
            except KeyError, ValueError:
                value = None
            if value is None:
                raise PpiscaleError(f"{self.path}, line {line}: {column} must be {expected}, not {cell!r}")
            values.append(value)
        return values


def read_labels(path: Path, required: Sequence[str]) -> Labels:
    """Read a UTF-8 table. Its header is the first row that names the `required` columns."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        header, rows = _find_table(text, required, path)
    except UnicodeDecodeError as error:
        raise PpiscaleError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
    except (OSError, csv.Error) as error:
        raise PpiscaleError(f"{path}: cannot be read ({error})") from error
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise PpiscaleError(f"{path}: more than one column is named {', '.join(repeated)}")
    if not rows:
        raise PpiscaleError(f"{path}: no rows under the header")
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise PpiscaleError(f"{path}, line {line}: {len(cells)} cells under {len(header)} column names")
    columns = {
        name: [cells[index] if index < len(cells) else "" for _, cells in rows]
        for index, name in enumerate(header)
    }
    return Labels(path, columns, [line for line, _ in rows])


def _find_table(
    text: str, required: Sequence[str], path: Path
) -> tuple[list[str], list[tuple[int, list[str]]]]:
    missing = list(required)
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            missing = min(missing, [name for name in required if name not in header], key=len)
            if not missing:
                rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
                return header, [(line, row) for line, row in rows if any(row)]
    raise PpiscaleError(f"{path}: no column named {', '.join(missing)}")


def _finite(cell: str) -> float:
    if not math.isfinite(number := float(cell)):
        raise ValueError(cell)
    return number
