"""The figures of a run and of the whole store, for the report and the dashboard's overview."""

from itertools import pairwise
from typing import NamedTuple

from ppiscale.errors import PpiscaleError
from ppiscale.store.declare import Record
from ppiscale.store.views import Connection

RECENT_RUNS = 7
BREAKDOWNS = ("kind", "determined_by", "resolution_band", "year")
RESOLUTION_BANDS = {
    f"{low}-{high}" if high else f"{low} and up": (low, high)
    for low, high in pairwise((0, 1.5, 2.0, 2.5, 3.0, None))
}
"""From the first figure up to, but without, the second."""

_BAND_CASES = " ".join(
    f"WHEN resolution >= {low} THEN '{band}'" for band, (low, _) in reversed(RESOLUTION_BANDS.items())
)

# One row for each entry. It counts as annotated by whoever annotated its most suspicious assembly.
LISTING_SQL = f"""
    SELECT entry_id, status AS entry_status, message, title, suspicion, coalesce(flagged, false) AS flagged,
        kind, likeliest_fault, advice, candidate_id, drop_assembly_ids, determined_by,
        coalesce(assembly_ids, []) AS assembly_ids,
        coalesce(flagged_assembly_ids, []) AS flagged_assembly_ids,
        year(coalesce(released, deposited)) AS year, resolution, CASE {_BAND_CASES} END AS resolution_band
    FROM entries
    LEFT JOIN entry_verdicts USING (entry_id)
    LEFT JOIN (
        SELECT entry_id, list_sort(list(assembly_id)) AS assembly_ids,
            list_sort(list(assembly_id) FILTER (flagged)) AS flagged_assembly_ids,
            arg_max(determined_by, (coalesce(suspicion, -1), assembly_id)) AS determined_by
        FROM assembly_verdicts JOIN assemblies USING (entry_id, assembly_id) GROUP BY entry_id
    ) USING (entry_id)"""

RUNS_SQL = """
    SELECT * FROM runs LEFT JOIN (
        SELECT run_id, count(*) FILTER (change = 'new') AS flags_new,
            count(*) FILTER (change = 'changed') AS flags_changed,
            count(*) FILTER (change = 'resolved') AS flags_resolved
        FROM flag_changes GROUP BY ALL
    ) USING (run_id)
    ORDER BY number DESC"""

CAUSES = {
    "added": "The entry is new.",
    "removed": "The entry was removed from the sources.",
    "annotation": "The entry's deposited assemblies changed.",
    "settings": "A setting, a model or ppiscale itself changed.",
    "file": "The entry's file changed, though not its assemblies.",
    "relatives": "The entry's relatives or alignments changed.",
}


class Roll(NamedTuple):
    """A list behind one of a run's counts."""

    heading: str
    sql: str
    order: str = "entry_id"


def _flags(change: str) -> Roll:
    return Roll(
        f"{change.capitalize()} flags",
        "SELECT entry_id, assembly_id, change, kind, suspicion, reason, cause FROM flag_changes "
        f"WHERE run_id = $run_id AND change = '{change}'",
        "suspicion DESC, entry_id, assembly_id",
    )


def _entries(heading: str, condition: str) -> Roll:
    columns = "entry_id, change, status, message"
    return Roll(heading, f"SELECT {columns} FROM entry_changes WHERE run_id = $run_id AND {condition}")


ROLLS = {
    **{change: _flags(change) for change in ("new", "changed", "resolved")},
    **{
        f"{change}_entries": _entries(f"{change.capitalize()} entries", f"change = '{change}'")
        for change in ("new", "changed", "removed")
    },
    "failed": _entries("Entries that failed", "status = 'failed' AND change <> 'moved'"),
    "failures": Roll(
        "Entries that fail at present",
        "SELECT entry_id, message, source FROM entries WHERE status = 'failed'",
    ),
}
SUMMARISED = ("new", "changed", "resolved", "failed", "failures")


def records(connection: Connection, sql: str, parameters: Record | None = None) -> list[Record]:
    result = connection.execute(sql, parameters)
    header = [column[0] for column in result.description or ()]
    return [dict(zip(header, row, strict=True)) for row in result.fetchall()]


def find_run(runs: list[Record], number: int | None) -> Record:
    """Run `number`, or the last."""
    if run := next((run for run in runs if number in (None, run["number"])), None):
        return run
    raise PpiscaleError(f"the store has no run {number}; its last is {len(runs)}")


def read_roll(connection: Connection, name: str, run: Record, limit: int, offset: int = 0) -> Record:
    """Some rows of one of ROLLS, and their total. `in_store` says whether the store still has the entry."""
    heading, sql, order = ROLLS[name]
    values = {"run_id": run["run_id"]} if "$run_id" in sql else None
    rows = records(
        connection,
        f"""SELECT shown.*, title, listing.entry_id IS NOT NULL AS in_store, assembly_ids
        FROM ({sql} ORDER BY {order} LIMIT {limit} OFFSET {offset}) shown LEFT JOIN listing USING (entry_id)
        ORDER BY {order.replace("suspicion", "shown.suspicion")}""",
        values,
    )
    total = records(connection, f"SELECT count(*) AS n FROM ({sql})", values)[0]["n"]
    return {"heading": heading, "rows": rows, "total": total}


def summarise(connection: Connection, number: int | None, limit: int) -> Record:
    """Needs `listing` in the connection. Each list stops at `limit` rows."""
    runs = records(connection, RUNS_SQL)
    run = find_run(runs, number)
    (totals,) = records(
        connection,
        "SELECT count(*) AS entries, count(suspicion) AS judged, count(*) FILTER (flagged) AS flagged "
        "FROM listing",
    )
    newer = min(max(runs.index(run) - RECENT_RUNS // 2, 0), max(len(runs) - RECENT_RUNS, 0))
    return {
        "run": run,
        "last_run": runs[0],
        "recent_runs": runs[newer : newer + RECENT_RUNS],
        "totals": totals,
        "rolls": {name: read_roll(connection, name, run, limit) for name in SUMMARISED},
        "rates": {name: _rates(connection, name, totals["judged"]) for name in BREAKDOWNS},
    }


def _rates(connection: Connection, column: str, all_judged: int) -> list[Record]:
    """Flagged among the judged entries of each group. A kind's rate is among all that were judged."""
    groups = records(
        connection,
        f"SELECT {column} AS value, count(*) AS judged, count(*) FILTER (flagged) AS flagged FROM listing "
        "WHERE suspicion IS NOT NULL GROUP BY ALL ORDER BY value",
    )
    if column == "kind":
        groups = [group | {"judged": all_judged} for group in groups if group["flagged"]]
        groups.sort(key=lambda group: -group["flagged"])
    return [group | {"rate": group["flagged"] / group["judged"]} for group in groups]
