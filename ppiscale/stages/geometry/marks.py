"""Rewrites the `entries` rows of those that keep their results: moved, failing or outdated entries."""

from collections.abc import Callable, Mapping

import pyarrow as pa

from ppiscale.engine.steps import Run
from ppiscale.stages.geometry.tables import ENTRIES
from ppiscale.store.declare import TEXT, Record

OUTDATED = "measured by another version of ppiscale or with other parameters; run its source again"
AMENDMENTS = pa.schema([ENTRIES.schema.field(name) for name in ("entry_id", "source", "status", "message")])


def mark_kept(run: Run, amendments: Mapping[str, Record]) -> None:
    """Set each entry's `source`, and for one that failed its `status` and `message`."""
    if amendments:
        given = pa.Table.from_pylist([{"entry_id": key} | row for key, row in amendments.items()], AMENDMENTS)
        rows = run.query(
            """SELECT entries.* REPLACE (
                   given.source AS source, coalesce(given.status, entries.status) AS status,
                   if(entries.status = 'skipped', entries.message, given.message) AS message,
                   given.status IS NOT NULL AS stale)
               FROM entries JOIN given USING (entry_id)""",
            amendments,
            {"given": given},
        )
        run.draft.replace(ENTRIES, amendments, rows)


def mark_outdated(run: Run, is_outdated: Callable[[str], bool]) -> None:
    """Entries of sources that this run leaves out are not measured again when the algorithm changes."""
    rows = run.query("SELECT entry_id, stale FROM entries WHERE status = 'ok' OR stale IS NULL")
    marks = zip(rows["entry_id"].to_pylist(), rows["stale"].to_pylist(), strict=True)
    if wrong := {key: outdated for key, stale in marks if (outdated := is_outdated(key)) != stale}:
        given = pa.table({"entry_id": pa.array(wrong, TEXT), "outdated": [*wrong.values()]})
        rows = run.query(
            f"""SELECT entries.* REPLACE (
                    outdated AND status = 'ok' AS stale,
                    CASE WHEN status <> 'ok' THEN message WHEN outdated THEN '{OUTDATED}' END AS message)
                FROM entries JOIN given USING (entry_id)""",
            wrong,
            {"given": given},
        )
        run.draft.replace(ENTRIES, wrong, rows)
