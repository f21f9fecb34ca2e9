"""Checks a whole store, and repairs it so that the next run redoes only what was lost."""

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.engine.stamps import LOST, Stamp
from ppiscale.history.reviews import FOLDER, read_reviews, review_files
from ppiscale.history.tables import ENTRY_CHANGES, FLAG_CHANGES, RUNS
from ppiscale.stages.geometry.tables import ENTRIES, GEOMETRY_TABLES
from ppiscale.store.caches import refresh_caches
from ppiscale.store.draft import Draft, column_names
from ppiscale.store.folder import last_manifest
from ppiscale.store.integrity import Damage, add_missing_checksums, files_of, find_damage
from ppiscale.store.journal import STAMPS_PREFIX, all_receipts, read_stamps, stamps_table, write_stamps
from ppiscale.store.location import Location, StoreError
from ppiscale.store.lock import writer_lock
from ppiscale.store.manifest import MANIFEST, DamagedManifestError, read_manifest, to_checked_json
from ppiscale.store.salvage import drop_damaged
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.sqltext import literal

ROWS_LOST = "some of its rows were lost from the store; the next run on its source measures it again"


@dataclass
class Verdict:
    n_files: int
    n_without_checksum: int
    damage: Damage
    damaged_reviews: Damage
    repairs: list[str] = field(default_factory=list)


def verify(store: str | Path) -> Verdict:
    """Read every file of the current snapshot, and every review. It needs no lock and writes nothing."""
    while True:
        snapshot = open_snapshot(store)
        location, files = snapshot.location, files_of(snapshot.manifest.layers())
        damage = find_damage(location, files)
        if not damage or read_manifest(location) == snapshot.manifest:  # or a writer has tidied up meanwhile
            break
    reviews = review_files(location)
    n_without_checksum = sum(file.crc32 is None for file in files.values())
    return Verdict(len(files) + len(reviews), n_without_checksum, damage, read_reviews(location, reviews)[1])


def repair(store: str | Path) -> Verdict:
    location = Location(store)
    if not _needs_manifest(location):
        open_snapshot(store)  # a mistyped path is an error, not a new store
    with writer_lock(location) as check_lock:
        repairs = []
        if _needs_manifest(location) and (recovered := last_manifest(location)):
            if (broken := location.read(MANIFEST)) is not None:
                location.write(f"{MANIFEST}.damaged", broken)
            location.write(MANIFEST, to_checked_json(recovered))
            repairs.append(f"Recovered {MANIFEST} from retired/, as of run {recovered.run}.")
        verdict = verify(store)
        if verdict.damage:
            draft = Draft(location, open_snapshot(store).manifest, CATALOGUE, check_lock)
            repairs += _mend(draft, verdict.damage)
            location.delete(all_receipts(location))  # they may have been computed from the damaged rows
            draft.publish()
        for name in verdict.damaged_reviews:
            aside = name.replace(FOLDER, f"{FOLDER}/damaged", 1)
            location.write(aside, location.read(name) or b"")
            location.delete([name])
            repairs.append(f"Moved {name} to {aside}.")
    verdict.repairs = repairs
    return verdict


def _needs_manifest(location: Location) -> bool:
    """Whether it is missing or damaged, and can be recovered."""
    try:
        return read_manifest(location) is None and last_manifest(location) is not None
    except DamagedManifestError:
        return last_manifest(location) is not None


def _mend(draft: Draft, damage: Damage) -> list[str]:
    lost = drop_damaged(draft, damage, _removed_entries(draft))
    add_missing_checksums(draft.location, draft.manifest)
    for view in lost.keys() & draft.manifest.caches.keys():
        del draft.manifest.caches[view]
    repairs = _mend_entries(draft, lost)
    filled = {table for tables in draft.manifest.steps.values() for table in tables}
    for name in [name for name in draft.manifest.tables.keys() - filled if name.startswith(STAMPS_PREFIX)]:
        step = name.removeprefix(STAMPS_PREFIX)
        if n_keys := _unstamp(draft, step, lost, filled):
            repairs.append(f"The next run redoes {n_keys:,} keys of the step `{step}`.")
    _restore_run_numbers(draft, lost.get(RUNS.name, set()))
    if history := [table.name for table in (RUNS, ENTRY_CHANGES, FLAG_CHANGES) if lost.get(table.name)]:
        repairs.append(
            f"Rows of {' and '.join(history)} are lost for good: history cannot be measured again."
        )
    refresh_caches(draft)
    return [f"Took {len(damage):,} damaged files out of the store.", *repairs]


def _removed_entries(snapshot: Snapshot) -> list[str]:
    try:
        return snapshot.query(
            "SELECT entry_id FROM entry_changes GROUP BY 1 HAVING arg_max(change, run_id) = 'removed'"
        )[0].to_pylist()
    except StoreError:  # that table is damaged too
        return []


def _mend_entries(draft: Draft, lost: dict[str, set[str]]) -> list[str]:
    """An entry keeps its other rows and its stored verdicts, as stale, unless its own row is gone."""
    present = set(draft.query("SELECT entry_id FROM entries")[0].to_pylist())
    affected = set().union(*(lost.get(table.name, ()) for table in GEOMETRY_TABLES))
    marked = draft.query(
        f"SELECT * REPLACE ('failed' AS status, {literal(ROWS_LOST)} AS message, true AS stale) "
        "FROM entries WHERE status = 'ok' OR stale",
        affected,
    )
    draft.replace(ENTRIES, marked["entry_id"].to_pylist(), marked)
    draft.outdated.clear()
    nameless = (affected | lost.get(STAMPS_PREFIX + "geometry", set())) - present
    draft.add_layer(column_names([*GEOMETRY_TABLES, stamps_table("geometry")]), nameless, {})
    for keys in (lost.get(table.name, set()) for table in (*GEOMETRY_TABLES, stamps_table("geometry"))):
        keys -= nameless
    return [f"{len(affected):,} entries lost rows; the next run on their sources measures them."] * bool(
        affected
    )


def _unstamp(draft: Draft, step: str, lost: dict[str, set[str]], filled: set[str]) -> int:
    stamps, steps = read_stamps(draft, step), draft.manifest.steps
    if steps.get(step) == []:  # it fills no table, and only vouches that other steps have nothing to do
        write_stamps(draft, step, dict.fromkeys(stamps, LOST))
        return 0
    keys = set(lost.get(STAMPS_PREFIX + step, ()))
    # Version 0.1 did not record which step fills which table.
    unclaimed = lost.keys() & draft.catalogue.tables.keys() - filled
    for table in steps.get(step, unclaimed):
        keys |= lost.get(table, set()) & stamps.keys()
    write_stamps(
        draft, step, {key: str(Stamp(LOST, LOST, Stamp.parse(stamps.get(key, LOST)).rows)) for key in keys}
    )
    return len(keys)


def _restore_run_numbers(draft: Draft, run_ids: set[str]) -> None:
    """The history of flags is ordered by them."""
    known = draft.query("SELECT run_id, number FROM runs")
    missing = sorted(run_ids - set(known["run_id"].to_pylist()))
    free = sorted(set(range(1, draft.manifest.run + 1)) - set(known["number"].to_pylist()))
    rows = [{"run_id": run_id, "number": number} for run_id, number in zip(missing, free, strict=False)]
    draft.replace(RUNS, missing, pa.Table.from_pylist(rows, RUNS.schema))
