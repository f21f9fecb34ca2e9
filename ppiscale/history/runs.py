"""Records what a run changed, and reads that back for `status` and `changes`."""

import json
from collections.abc import Collection

import pyarrow as pa

from ppiscale.errors import PpiscaleError
from ppiscale.history.reviews import ANNOTATIONS_SQL, read_reviews, review_files
from ppiscale.history.settings import remembered_settings
from ppiscale.history.tables import ENTRY_CHANGES, FLAG_CHANGES, RUNS
from ppiscale.names import extended_id
from ppiscale.store.declare import Record
from ppiscale.store.draft import Draft
from ppiscale.store.integrity import DamageError, files_of, find_damage
from ppiscale.store.journal import pending_receipts
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.sqltext import literal

FAILURES_SQL = "SELECT entry_id, source, message, stale IS TRUE AS stale FROM entries WHERE status = 'failed'"

ENTRY_CHANGES_SQL = """
    SELECT {run_id} AS run_id, entry_id, status, message,
           CASE WHEN status IS NULL THEN 'removed' WHEN moved THEN 'moved' WHEN known THEN 'changed'
                ELSE 'new' END AS change
    FROM touched LEFT JOIN entries USING (entry_id)
    WHERE known OR status IS NOT NULL"""

# The flags as last published come from the history itself, so new SQL or models show up as changes too.
FLAG_CHANGES_SQL = """
    WITH old AS (
        FROM flag_changes JOIN runs USING (run_id)
        QUALIFY row_number() OVER (PARTITION BY entry_id, assembly_id ORDER BY number DESC) = 1
            AND change <> 'resolved')
    SELECT {run_id} AS run_id, entry_id, assembly_id,
           CASE WHEN old.entry_id IS NULL THEN 'new' WHEN new.entry_id IS NULL THEN 'resolved'
                ELSE 'changed' END AS change,
           coalesce(new.kind, old.kind) AS kind, coalesce(new.reason, old.reason) AS reason,
           coalesce(new.suspicion, old.suspicion) AS suspicion
    FROM raised new FULL JOIN old USING (entry_id, assembly_id)
    WHERE (new.entry_id, new.kind, new.reason) IS DISTINCT FROM (old.entry_id, old.kind, old.reason)"""

STATE_SQL = f"""
    SELECT entry_id, checksum, annotation
    FROM entries LEFT JOIN ({ANNOTATIONS_SQL.format(where="true")}) USING (entry_id)"""


def record_run(draft: Draft, touched: list[str], moved: Collection[str], run: Record) -> Record:
    """Add a run to the history, and return its `runs` row. `touched` are the entries that it measured,
    dropped, or found to have `moved`."""
    run_id = run["run_id"]
    known = set(draft.published.query("SELECT entry_id FROM entries", touched)[0].to_pylist())
    given = pa.table(
        {
            "entry_id": pa.array(touched, pa.string()),
            "known": pa.array([key in known for key in touched], pa.bool_()),
            "moved": pa.array([key in known and key in moved for key in touched], pa.bool_()),
        }
    )
    entries = draft.query(ENTRY_CHANGES_SQL.format(run_id=literal(run_id)), touched, {"touched": given})
    raised = draft.query("SELECT entry_id, assembly_id, kind, reason, suspicion FROM flags")
    flags = draft.query(FLAG_CHANGES_SQL.format(run_id=literal(run_id)), given={"raised": raised})
    causes = _causes(draft, set(flagged := flags["entry_id"].to_pylist()), run)
    flags = flags.append_column("cause", pa.array([causes[key] for key in flagged], pa.string()))
    changes = entries["change"].to_pylist()
    statuses = [
        s for s, change in zip(entries["status"].to_pylist(), changes, strict=True) if change != "moved"
    ]
    draft.manifest.run += 1
    row = {
        **run,
        "number": draft.manifest.run,
        **{f"n_{change}": changes.count(change) for change in ("new", "changed", "removed", "moved")},
        **{f"n_{status}": statuses.count(status) for status in ("failed", "skipped")},
        **draft.query(
            "SELECT count(*) AS n_entries, count(*) FILTER (stale) AS n_stale FROM entries"
        ).to_pylist()[0],
        "n_flags": len(raised),
    }
    for table, rows in (ENTRY_CHANGES, entries), (FLAG_CHANGES, flags), (RUNS, pa.Table.from_pylist([row])):
        if len(rows):
            draft.replace(table, [run_id], rows)
    return row


def _causes(draft: Draft, entries: set[str], run: Record) -> dict[str, str]:
    """For each entry, the likeliest reason why its flags changed."""
    if not entries:
        return {}
    before, after = (
        {row["entry_id"]: row for row in snapshot.query(STATE_SQL, entries).to_pylist()}
        for snapshot in (draft.published, draft)
    )
    last = draft.published.query(
        "SELECT version, parameters FROM runs ORDER BY number DESC LIMIT 1"
    ).to_pylist()
    judges_otherwise = (
        run["setting_changes"]
        or draft.manifest.caches != draft.published.manifest.caches
        or any(row["version"] != run["version"] or _thresholds(row) != _thresholds(run) for row in last)
    )

    def cause(old: Record | None, new: Record | None) -> str:
        if old is None or new is None:
            return "removed" if new is None else "added"
        if old["annotation"] != new["annotation"]:
            return "annotation"
        if judges_otherwise:
            return "settings"
        return "file" if old["checksum"] != new["checksum"] else "relatives"

    return {key: cause(before.get(key), after.get(key)) for key in entries}


def _thresholds(run: Record) -> object:
    return json.loads(run["parameters"] or "{}").get("thresholds")


def status(snapshot: Snapshot) -> Record:
    """Raises if a file of the snapshot is missing or has the wrong size."""
    location = snapshot.location
    if damage := find_damage(location, files_of(snapshot.manifest.layers()), sizes_only=True):
        raise DamageError(location, damage)
    counts = snapshot.query("SELECT status, count(*) AS n FROM entries GROUP BY 1").to_pylist()
    kinds = snapshot.query("SELECT kind, count(*) AS n FROM flags GROUP BY 1 ORDER BY 1").to_pylist()
    return {
        "store": location.url,
        "snapshot": snapshot.manifest.snapshot,
        "bytes": sum(layer.bytes for layer in snapshot.manifest.layers()),
        "entries": {"ok": 0, "skipped": 0, "failed": 0} | {row["status"]: row["n"] for row in counts},
        "stale": snapshot.query("SELECT count(*) FROM entries WHERE stale")[0][0].as_py(),
        "flags": {row["kind"]: row["n"] for row in kinds},
        "last_run": snapshot.query("FROM runs ORDER BY number DESC LIMIT 1").to_pylist()[0],
        "settings": remembered_settings(snapshot),
        "unpublished_batches": len(pending_receipts(snapshot)),
        "damaged_reviews": read_reviews(location, review_files(location))[1],
        "failures": snapshot.query(f"{FAILURES_SQL} ORDER BY 1").to_pylist(),
    }


def changes(
    snapshot: Snapshot, run: int | None = None, since: str | None = None, entries: tuple[str, ...] = ()
) -> Record:
    """What one run brought, or those `since` a date. By default: the last run, or all for named `entries`."""
    runs = snapshot.query(
        "SELECT run_id, number, n_new, n_changed, n_removed, n_moved, n_failed, setting_changes FROM runs "
        "ORDER BY number"
    ).to_pylist()
    if run is not None and not 1 <= run <= len(runs):
        raise PpiscaleError(f"the store {snapshot.location.url} has no run {run}; its last is {len(runs)}")
    if run is not None:
        runs = [runs[run - 1]]
    elif since is None and not entries:
        runs = runs[-1:]
    runs = [row for row in runs if row["run_id"] >= (since or "")]
    where = f"run_id IN (NULL{''.join(', ' + literal(row['run_id']) for row in runs)})"
    if entries:
        where += f" AND entry_id IN ({', '.join(literal(extended_id(entry)) for entry in entries)})"
    flags = snapshot.query(
        f"FROM flag_changes WHERE {where} ORDER BY run_id, entry_id, assembly_id"
    ).to_pylist()
    return {
        "runs": runs,
        **{
            kind: [flag for flag in flags if flag["change"] == kind]
            for kind in ("new", "changed", "resolved")
        },
        "failures": snapshot.query(
            f"SELECT run_id, entry_id, message FROM entry_changes "
            f"WHERE {where} AND status = 'failed' ORDER BY ALL"
        ).to_pylist(),
    }
