"""The figures of a run and of the whole store, for the report and the dashboard's overview."""

from ppiscale.errors import PpiscaleError
from ppiscale.store.declare import Record
from ppiscale.store.views import Connection

RECENT_RUNS = 7
CHANGES = ("new", "changed", "resolved")
BREAKDOWNS = ("kind", "determined_by", "resolution_band", "year")

# One row for each deposited assembly, and one for each entry that has none.
LISTING_SQL = """
    SELECT entry_id, assembly_id, suspicion, coalesce(flagged, false) AS flagged, kind, reason,
        assembly_verdicts.stoichiometry || ' (' || symmetry || ')' AS deposited_as, suggested, title,
        determined_by, year(coalesce(released, deposited))::VARCHAR AS year, resolution,
        CASE
            WHEN resolution < 1.5 THEN '0-1.5' WHEN resolution < 2 THEN '1.5-2.0'
            WHEN resolution < 2.5 THEN '2.0-2.5' WHEN resolution < 3 THEN '2.5-3.0'
            WHEN resolution >= 3 THEN '3.0 and up'
        END AS resolution_band
    FROM entries
    LEFT JOIN assembly_verdicts USING (entry_id)
    LEFT JOIN assemblies USING (entry_id, assembly_id)"""

RUNS_SQL = """
    SELECT * FROM runs LEFT JOIN (
        SELECT run_id, count(*) FILTER (change = 'new') AS flags_new,
            count(*) FILTER (change = 'changed') AS flags_changed,
            count(*) FILTER (change = 'resolved') AS flags_resolved
        FROM flag_changes GROUP BY ALL
    ) USING (run_id)
    ORDER BY number DESC"""

FLAG_CHANGES_SQL = """
    SELECT entry_id, assembly_id, change, kind, suspicion, reason, title
    FROM (
        FROM flag_changes WHERE run_id = $run_id
        QUALIFY $limit >= row_number() OVER (
            PARTITION BY change ORDER BY suspicion DESC, entry_id, assembly_id)
    )
    LEFT JOIN entries USING (entry_id)
    ORDER BY suspicion DESC, entry_id, assembly_id"""

FAILURES_SQL = """
    SELECT entry_id, fresh.entry_id IS NOT NULL AS in_this_run,
        coalesce(fresh.message, failed.message) AS message, source
    FROM (FROM entry_changes WHERE run_id = $run_id AND status = 'failed') fresh
    FULL JOIN (FROM entries WHERE status = 'failed') failed USING (entry_id)
    ORDER BY in_this_run DESC, entry_id"""


def records(connection: Connection, sql: str, parameters: Record | None = None) -> list[Record]:
    result = connection.execute(sql, parameters)
    header = [column[0] for column in result.description or ()]
    return [dict(zip(header, row, strict=True)) for row in result.fetchall()]


def find_run(runs: list[Record], number: int | None) -> Record:
    """Run `number`, or the last."""
    if run := next((run for run in runs if number in (None, run["number"])), None):
        return run
    raise PpiscaleError(f"the store has no run {number}; its last is {len(runs)}")


def summarise(connection: Connection, number: int | None, limit: int) -> Record:
    """Needs `listing` in the connection. Each list of flags stops at `limit` rows."""
    runs = records(connection, RUNS_SQL)
    run = find_run(runs, number)
    changes = records(connection, FLAG_CHANGES_SQL, {"run_id": run["run_id"], "limit": limit})
    (totals,) = records(
        connection,
        "SELECT count(assembly_id) AS assemblies, count(suspicion) AS judged, "
        "count(*) FILTER (flagged) AS flagged FROM listing",
    )
    return {
        "run": run,
        "recent_runs": runs[:RECENT_RUNS],
        "totals": totals | {"entries": runs[0]["n_entries"]},
        "changes": {change: [row for row in changes if row["change"] == change] for change in CHANGES},
        "failures": records(connection, FAILURES_SQL, {"run_id": run["run_id"]}),
        "rates": {name: _rates(connection, name, totals["judged"]) for name in BREAKDOWNS},
        "limit": limit,
    }


def _rates(connection: Connection, column: str, all_judged: int) -> list[Record]:
    """Flagged among the judged assemblies of each group. A kind's rate is among all that were judged."""
    groups = records(
        connection,
        f"SELECT {column} AS value, count(*) AS judged, count(*) FILTER (flagged) AS flagged FROM listing "
        "WHERE suspicion IS NOT NULL GROUP BY ALL ORDER BY value",
    )
    if column == "kind":
        groups = [group | {"judged": all_judged} for group in groups if group["flagged"]]
        groups.sort(key=lambda group: -group["flagged"])
    return [group | {"rate": group["flagged"] / group["judged"]} for group in groups]
