"""Receipts for finished batches, from which a run that was killed resumes.

A receipt is `journal/<run>-<job>-<layer>-<batch>.json`. It counts only for the next run to be published,
and only for the same job, so a run on the wrong folder leaves no trace once it has been interrupted.
"""

import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

import pyarrow as pa

from ppiscale.store.declare import TEXT, Column, Table
from ppiscale.store.draft import Draft, column_names
from ppiscale.store.integrity import files_of_parts, find_damage
from ppiscale.store.location import Location
from ppiscale.store.manifest import Part, to_checked_json, without_checksum
from ppiscale.store.snapshot import Snapshot

JOURNAL = "journal"
STAMPS_PREFIX = "stamps_"


@dataclass(frozen=True)
class Receipt:
    step: str
    columns: dict[str, list[str]]  # of each table that the step owns
    stamps: dict[str, str | None]  # None deletes the key
    parts: dict[str, list[Part]]


def stamps_table(step: str) -> Table:
    """A step's bookkeeping: for each key, a hash of all that its rows were computed from."""
    columns = (Column("key", TEXT, "The key of the step's tables."), Column("stamp", TEXT, "The hash."))
    return Table(STAMPS_PREFIX + step, "key that the step has computed", columns)


def read_stamps(snapshot: Snapshot, step: str) -> dict[str, str]:
    rows = snapshot.query(snapshot.select_all(stamps_table(step)))
    return dict(zip(rows["key"].to_pylist(), rows["stamp"].to_pylist(), strict=True))


def write_stamps(draft: Draft, step: str, stamps: dict[str, str]) -> None:
    """Replace some stamps, and leave the step's tables as they are."""
    if stamps:
        draft.replace(stamps_table(step), stamps, pa.table({"key": [*stamps], "stamp": [*stamps.values()]}))


class Journal:
    def __init__(self, draft: Draft, job_id: str) -> None:
        """Put into `draft` whatever earlier attempts at this job finished."""
        self.draft = draft
        self.prefix = f"{_run_prefix(draft)}{job_id}-"
        self.layer = 0
        self.open: list[Receipt] = []
        names = [name for name in pending_receipts(draft) if name.startswith(self.prefix)]
        self.resumed_batches = 0
        for layer, group in groupby(names, key=_layer_of):
            whole = _whole_receipts(draft.location, in_layer := list(group))
            self.layer, self.open = layer, list(whole.values())
            self.resumed_batches += len(whole)
            self.close_layer()
            if len(whole) < len(in_layer):  # the later ones may have been computed from what is lost
                draft.location.delete(n for n in reversed(names) if _layer_of(n) >= layer and n not in whole)
                break

    def record(self, receipt: Receipt) -> None:
        name = f"{self.prefix}{self.layer:06d}-{uuid.uuid4().hex}.json"
        self.draft.location.write(name, to_checked_json(receipt))
        self.open.append(receipt)

    def close_layer(self) -> None:
        """Add the receipts since the last call, which are of one step, to the draft."""
        receipts, self.open = self.open, []
        self.layer += 1
        if not receipts:
            return
        stamps = {key: stamp for receipt in receipts for key, stamp in receipt.stamps.items()}
        kept = {key: stamp for key, stamp in stamps.items() if stamp is not None}
        table = stamps_table(receipts[0].step)
        parts = {
            name: [part for receipt in receipts for part in receipt.parts.get(name, ())]
            for name in receipts[0].columns
        }
        parts[table.name] = self.draft.write(table, pa.table({"key": [*kept], "stamp": [*kept.values()]}))
        self.draft.add_layer(receipts[0].columns | column_names([table]), stamps, parts)


def all_receipts(location: Location) -> list[str]:
    pattern = rf"{JOURNAL}/\d+-\w+-\d+-[0-9a-f]{{32}}\.json"
    return [name for name in location.sizes(JOURNAL) if re.fullmatch(pattern, name)]


def pending_receipts(snapshot: Snapshot) -> list[str]:
    """Those written since the snapshot's run."""
    return [name for name in all_receipts(snapshot.location) if name.startswith(_run_prefix(snapshot))]


def read_receipts(location: Location, names: list[str]) -> list[Receipt | None]:
    """None for one that is damaged."""

    def read(name: str) -> Receipt | None:
        try:
            fields = without_checksum(json.loads(location.read(name) or b""))
            fields["parts"] = {
                table: [Part(**part) for part in parts] for table, parts in fields["parts"].items()
            }
            return Receipt(**fields)
        except ValueError, KeyError, TypeError, AttributeError:
            return None

    with location.reporting("read"), ThreadPoolExecutor(8) as pool:
        return list(pool.map(read, names))


def _whole_receipts(location: Location, names: list[str]) -> dict[str, Receipt]:
    read = {name: found for name, found in zip(names, read_receipts(location, names), strict=True) if found}
    files = {
        name: files_of_parts(part for parts in receipt.parts.values() for part in parts)
        for name, receipt in read.items()
    }
    damage = find_damage(location, {path: file for own in files.values() for path, file in own.items()})
    return {name: receipt for name, receipt in read.items() if damage.keys().isdisjoint(files[name])}


def _layer_of(name: str) -> int:
    return int(name.split("-")[2])


def _run_prefix(snapshot: Snapshot) -> str:
    return f"{JOURNAL}/{snapshot.manifest.run + 1}-"
