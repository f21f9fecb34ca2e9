"""Writes a training set's folder."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ppiscale.dataset.build import Dataset
from ppiscale.dataset.tables import ASSIGNMENTS, INDEX, LEFT_OUT
from ppiscale.engine.progress import progress
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.export.files import export
from ppiscale.export.targets import Target
from ppiscale.store.declare import Record
from ppiscale.store.views import Connection

CARD, COORDINATES = "data_card.md", "coordinates"


def write_coordinates(connection: Connection, rows: list[Record], folder: Path) -> None:
    """Each row gains its `file`, or its `file_problem`."""
    by_target = {Target(row["entry_id"], "interface", str(row["interface_id"])): row for row in rows}
    with progress(COORDINATES, len(rows), len(rows), quiet=False) as advance:
        for outcome in export(connection, list(by_target), folder / COORDINATES):
            file = outcome.file and f"{COORDINATES}/{outcome.file}"
            by_target[outcome.target] |= {"file": file, "file_problem": outcome.problem}
            advance(1, 1)


def write_tables(dataset: Dataset, card: str, folder: Path) -> None:
    """All files are whole before any replaces an earlier set's, and the index comes last."""
    assignments = [{"sequence": text, "split": split} for text, split in sorted(dataset.splits.items())]
    tables = {ASSIGNMENTS: assignments, LEFT_OUT: dataset.left_out, INDEX: dataset.rows}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".ppiscale-", dir=folder) as scratch:
            files = [Path(scratch, CARD), *(Path(scratch, f"{table.name}.parquet") for table in tables)]
            files[0].write_text(card, encoding="utf-8")
            for file, (table, rows) in zip(files[1:], tables.items(), strict=True):
                pq.write_table(pa.Table.from_pylist(rows, table.schema), file, compression="zstd")
            for file in files:
                file.replace(folder / file.name)
    except OSError as error:
        raise PpiscaleError(f"cannot write to {folder}: {error.strerror or one_line(error)}") from error
