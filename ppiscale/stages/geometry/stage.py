"""The first stage: list the sources, measure new and changed files, and drop the entries that left."""

from collections.abc import Collection, Mapping
from functools import partial

from ppiscale.engine.steps import Run, Step
from ppiscale.errors import StructureError, as_text
from ppiscale.mirror.contents import Contents, checksum, describe
from ppiscale.mirror.layouts import in_archive_tree
from ppiscale.mirror.listing import Listing
from ppiscale.mirror.read import read_file
from ppiscale.mirror.sources import File
from ppiscale.stages.geometry import measure
from ppiscale.stages.geometry.guard import MOST_LOSSES, check_losses
from ppiscale.stages.geometry.identity import Identities, Measured
from ppiscale.stages.geometry.marks import mark_kept, mark_outdated
from ppiscale.stages.geometry.tables import ENTRIES, GEOMETRY_TABLES
from ppiscale.store.declare import Columns, Record, TableRows
from ppiscale.store.journal import read_stamps, stamps_table
from ppiscale.store.snapshot import Snapshot

SECONDS_PER_ENTRY, SECONDS_PER_GZIPPED_BYTE, GZIP_RATIO = 0.005, 1.5e-7, 4
LOOKING_COST = 0.1  # of measuring
CONTENTS = stamps_table("contents")


def run_stage(run: Run, parameters: measure.GeometryParameters) -> None:
    listing = Listing(run.job.sources, run.draft.location.url)
    sources = stored_sources(run)
    found = Identities(listing, sources, partial(_look_at, run), partial(_recall, run))
    files, max_bytes = found.files, run.job.max_file_mb * 1e6
    run.counts.update(n_inputs=len(files), n_passed_over=listing.n_files - len(files))
    departed, missing = _departed(listing, sources, files)
    check_losses(listing, sources, missing, {}, run.job.max_removed)
    wanted = {
        key: f"{file.path} {file.size} {file.version} {file.size > max_bytes}" for key, file in files.items()
    }
    signature = (measure.GEOMETRY_VERSION, parameters)
    with run.step("geometry", GEOMETRY_TABLES, signature, wanted, departed, run.job.remeasure) as step:
        movable = _entries_where(run.draft, "status <> 'failed'", () if run.job.remeasure else found.moved)
        step.keep(moved := {key for key in movable.intersection(step.stale) if not step.is_outdated(key)})
        step.compute(
            partial(measure_file, parameters=parameters, max_bytes=max_bytes),
            payloads=lambda keys: {key: files[key] for key in keys},
            failed=failed_rows,
            seconds=lambda key: _rough_seconds(files[key]),
            setup=measure.warm_up,
            keys=(measured := set(step.stale) - moved),
            keep=_entries_where(run.draft, "status = 'ok' OR stale", measured),
        )
        check_losses(listing, sources, missing, _newly_unreadable(run, step, files), run.job.max_removed)
    kept: dict[str, Record] = {key: {"source": as_text(files[key].path)} for key in (*moved, *step.kept)}
    for key, failure in step.kept.items():
        kept[key] |= {"status": "failed", "message": failure.message}
    mark_kept(run, kept)
    mark_outdated(run, lambda key: key not in measured and step.is_outdated(key))
    run.moved = moved
    _note_conflicts(run, found)


def drop_entries(run: Run, keys: Collection[str]) -> None:
    """In place of the stage, for a run that only forgets."""
    with run.step("geometry", GEOMETRY_TABLES, None, {}, keys):
        run.counts.update(n_inputs=0, n_passed_over=0)
    del run.versions["geometry"]


def stored_sources(run: Run) -> dict[str, str]:
    """With the entries that an interrupted attempt has dropped, so that they keep their ids on returning."""
    sources: dict[str, str] = {}
    for snapshot in (run.draft.published, run.draft) if run.journal.resumed_batches else (run.draft,):
        rows = snapshot.query("SELECT entry_id, source FROM entries")
        sources.update(zip(rows["entry_id"].to_pylist(), rows["source"].to_pylist(), strict=True))
    return sources


def measure_file(file: File, parameters: measure.GeometryParameters, max_bytes: float) -> TableRows:
    data = _read_within(file, max_bytes)
    rows = measure.measure_entry(data, as_text(file.path.rpartition("/")[2]), parameters)
    of_file: Columns = {"source": [as_text(file.path)], "stale": [False], "checksum": [checksum(data)]}
    return {**rows, ENTRIES.name: {**rows[ENTRIES.name], **of_file}}


def failed_rows(file: File, message: str) -> TableRows:
    row = {"source": as_text(file.path), "status": "failed", "message": message, "stale": False}
    return {ENTRIES.name: {name: [value] for name, value in row.items()}}


def describe_file(file: File, max_bytes: float) -> TableRows:
    return {CONTENTS.name: {"stamp": [" ".join(describe(_read_within(file, max_bytes)))]}}


def _read_within(file: File, max_bytes: float) -> bytes:
    if file.size > max_bytes:
        raise StructureError(
            f"the file has {file.size / 1e6:,.1f} MB; the limit (max_file_mb) is {max_bytes / 1e6:g}"
        )
    return read_file(file.path)


def _look_at(run: Run, files: list[File]) -> dict[str, Contents]:
    """The contents of those that can be read. The store remembers them for as long as they are asked for."""
    if not files and not run.draft.layers(CONTENTS.name):
        return {}
    by_key, max_bytes = {as_text(file.path): file for file in files}, run.job.max_file_mb * 1e6
    wanted = {key: f"{file.size} {file.version} {file.size > max_bytes}" for key, file in by_key.items()}
    with run.step("comparison", (CONTENTS,), Contents._fields, wanted, afresh=run.job.remeasure) as step:
        step.compute(
            partial(describe_file, max_bytes=max_bytes),
            payloads=lambda keys: {key: by_key[key] for key in keys},
            seconds=lambda key: LOOKING_COST * _rough_seconds(by_key[key]),
        )
    described = read_stamps(run.draft, "contents")
    return {
        file.path: Contents(*described[key].split(" ")) for key, file in by_key.items() if key in described
    }


def _recall(run: Run, keys: Collection[str]) -> dict[str, Measured]:
    sql = "SELECT entry_id, checksum, coalesce(revised::VARCHAR, '') AS revised FROM entries"
    return {
        row["entry_id"]: Measured(row["checksum"], row["revised"])
        for snapshot in ((run.draft.published, run.draft) if keys else ())
        for row in snapshot.query(sql, keys).to_pylist()
    }


def _entries_where(snapshot: Snapshot, condition: str, keys: Collection[str]) -> set[str]:
    sql = f"SELECT entry_id FROM entries WHERE {condition}"
    return set(snapshot.query(sql, keys)[0].to_pylist()) if keys else set()


def _departed(
    listing: Listing, sources: Mapping[str, str], files: Mapping[str, File]
) -> tuple[list[str], list[str]]:
    """The stored entries that these sources no longer hold, and those of them that nothing explains."""
    absent = sources.keys() - files.keys()
    obsolete = {
        key
        for key in absent & listing.obsolete
        if in_archive_tree(sources[key]) or listing.covers(sources[key])
    }
    left = [key for key in absent - obsolete if listing.covers(sources[key])]
    # A file that now counts as an edition of another entry is still there.
    listed = (
        {as_text(f.path) for group in (*listing.editions.values(), files.values()) for f in group}
        if left
        else ()
    )
    missing = [key for key in left if sources[key] not in listed]
    return sorted({*obsolete, *left}), missing + [*obsolete] * (len(obsolete) > MOST_LOSSES)


def _newly_unreadable(run: Run, step: Step, files: Mapping[str, File]) -> dict[str, str]:
    """Why each entry fails that did not when the store was last published."""
    failures = {key: failure.message for key, failure in step.failures.items()}
    if run.journal.resumed_batches:
        earlier = run.query("SELECT entry_id, message FROM entries WHERE status = 'failed'").to_pylist()
        settled = files.keys() - step.stale
        failures |= {row["entry_id"]: row["message"] for row in earlier if row["entry_id"] in settled}
    return {key: failures[key] for key in _entries_where(run.draft.published, "status <> 'failed'", failures)}


def _note_conflicts(run: Run, found: Identities) -> None:
    if found.set_apart:
        run.notes.append(
            f"{len(found.set_apart):,} files are named as entries of another source, and got ids from their "
            f"paths, such as {as_text(found.set_apart[0])}."
        )
    if found.passed_over:
        run.notes.append(
            f"Another source holds the same or a later revision of {len(found.passed_over):,} files, such as "
            f"{as_text(found.passed_over[0])}. To hand the entries over, name both sources in one run."
        )


def _rough_seconds(file: File) -> float:
    gzipped_bytes = file.size if file.path.endswith(".gz") else file.size / GZIP_RATIO
    return SECONDS_PER_ENTRY + gzipped_bytes * SECONDS_PER_GZIPPED_BYTE
