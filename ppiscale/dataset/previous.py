"""An earlier set, whose splits a later one keeps."""

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ppiscale.dataset.splits import SPLITS
from ppiscale.dataset.tables import ASSIGNMENTS, INDEX
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.store.declare import Record

NEEDED = ("entry_id", "interface_id", "split", "sequence1", "sequence2")


@dataclass(frozen=True)
class Previous:
    splits: dict[str, int] = field(default_factory=dict)  # by sequence
    rows: dict[tuple[str, int], Record] = field(default_factory=dict)
    checked: frozenset[str] = frozenset()  # sequences whose splits are known to share no relatives


def read_previous(path: Path) -> Previous:
    """From an index or its folder. A sequence that it puts in two splits has been trained on, or tuned on."""
    path = path / f"{INDEX.name}.parquet" if path.is_dir() else path
    rows = _read(path, NEEDED)
    pairs = [(row[f"sequence{side}"], row["split"]) for row in rows for side in (1, 2)]
    splits, recorded = _lowest(pairs), {}
    if (ledger := path.with_name(f"{ASSIGNMENTS.name}.parquet")).exists():
        recorded = _lowest([(row["sequence"], row["split"]) for row in _read(ledger, ("sequence", "split"))])
    checked = frozenset(recorded if splits.items() <= recorded.items() else ())
    return Previous(recorded | splits, {(row["entry_id"], row["interface_id"]): row for row in rows}, checked)


def _lowest(pairs: list[tuple[str, str]]) -> dict[str, int]:
    return dict(sorted({(text, SPLITS.index(split)) for text, split in pairs}, reverse=True))


def _read(path: Path, needed: tuple[str, ...]) -> list[Record]:
    try:
        table = pq.ParquetFile(path).read()
    except (OSError, pa.ArrowException) as error:
        raise PpiscaleError(f"{path} cannot be read as an earlier set: {one_line(error)}") from error
    if lacking := [name for name in needed if name not in table.column_names or table[name].null_count]:
        raise PpiscaleError(f"{path} is not an earlier set's file: it lacks values of {', '.join(lacking)}")
    if unknown := set(table["split"].to_pylist()) - set(SPLITS):
        raise PpiscaleError(f"{path} has the split {min(unknown)!r}, which is not one of {', '.join(SPLITS)}")
    return table.select(
        [name for name in table.column_names if name in (*needed, "representative")]
    ).to_pylist()
