"""What other thresholds would flag and call. Nothing here changes the store."""

import re
from collections import Counter
from typing import NamedTuple

from flask import Blueprint, Response, abort, render_template, request, url_for

from ppiscale.catalogue.declared import CATALOGUE, VIEWS
from ppiscale.dashboard.context import (
    PAGE_SIZE,
    csv_download,
    number_argument,
    offset_argument,
    snapshot_index,
    this_page,
)
from ppiscale.dashboard.live import SnapshotIndex
from ppiscale.export.words import words
from ppiscale.store.declare import Column, Record
from ppiscale.verdicts.thresholds import load_thresholds

THRESHOLD_CALL = re.compile(r"threshold\('(\w+)'\)")
COMPARISON = re.compile(rf"(\w+) ([<>]=?) {THRESHOLD_CALL.pattern}")
PROBABILITY = re.compile(r"suspicion|probability|\bp_|share", re.IGNORECASE)
REFLAGGED_SQL = """(
    SELECT *, if(flagged, likeliest_fault, NULL) AS kind
    FROM (SELECT entry_id, suspicion, likeliest_fault, suspicion >= threshold('flag') AS flagged
        FROM listing))"""
IDS_SHOWN = 24
GROUPS = {
    "flagged": ("Flagged entries", "flagged"),
    "come": ("Entries that gain a flag", "flagged AND NOT was_flagged"),
    "go": ("Entries that lose their flag", "was_flagged AND NOT flagged"),
}

pages = Blueprint("thresholds", __name__)


class Rule(NamedTuple):
    """How a threshold calls an interface biological."""

    table: str
    column: Column
    comparison: str


@pages.get("/thresholds")
def page() -> str | Response:
    source, moved = snapshot_index(), _moved()
    if group := request.args.get("list"):
        return _list(source, moved, group)
    groups = source.rows(
        f"""SELECT was_flagged, flagged, old_kind, kind, count(*) AS n,
            min(entry_id, {IDS_SHOWN}) AS ids
        FROM ({_compared_sql(source, moved)}) GROUP BY ALL"""
    )
    before, after = Counter[str](), Counter[str]()
    for row in groups:
        before[row["old_kind"]] += row["n"] * row["was_flagged"]
        after[row["kind"]] += row["n"] * row["flagged"]
    flags = _side_by_side("flags", +before, +after)
    calls = _side_by_side("interfaces called biological", calls_in(source), calls_in(source, moved))
    if "csv" in request.args:
        return csv_download("thresholds", flags + calls)
    known = source.thresholds
    return render_template(
        "thresholds.html",
        sliders=[row | _slider(row) for row in known.values()],
        rules=_rules(source),
        flags=flags,
        calls=calls,
        come=_pooled([row for row in groups if not row["was_flagged"]]),
        go=_pooled([row for row in groups if not row["flagged"]]),
        moved=moved,
        overrides={name: row["value"] for name, row in known.items() if row["value"] != row["default_value"]}
        | moved,
    )


def calls_in(source: SnapshotIndex, moved: Record | None = None) -> dict[str, int]:
    """How many interfaces each rule calls biological."""

    def count(template: str) -> int:
        sql = _filled(template, source, moved or {})
        return source.remember(sql, lambda: source.rows(sql))[0]["n"]

    # `interface_calls` joins three tables of millions of rows, so each call is counted on its one column.
    return {
        name: count(f"SELECT count(*) AS n FROM {table} WHERE {column.name} {comparison} threshold('{name}')")
        for name, (table, column, comparison) in _rules(source).items()
    }


def _moved() -> dict[str, float]:
    source = snapshot_index()
    asked = {
        name: number_argument(name, *((0, 1) if _is_probability(row) else ()))
        for name, row in source.thresholds.items()
    }
    moved = {n: v for n, v in asked.items() if v is not None and v != source.thresholds[n]["value"]}
    with source.snapshot.models_folder(source.models_dir) as folder:
        load_thresholds(moved, folder)  # so that only what `ppiscale run` takes is offered to it
    return moved


def _list(source: SnapshotIndex, moved: Record, group: str) -> str | Response:
    """`group` is one of GROUPS, or a kind."""
    heading, condition = GROUPS.get(group, (f"Flagged entries: {words(group)}", "flagged AND kind = $kind"))
    values = {} if group in GROUPS else {"kind": group}
    offset, as_csv = offset_argument(), "csv" in request.args
    rows = source.rows(
        f"""SELECT shown.*, title, true AS in_store FROM (
            SELECT entry_id, if(flagged, kind, old_kind) AS kind, suspicion, count(*) OVER () AS total
            FROM ({_compared_sql(source, moved)}) WHERE {condition} ORDER BY suspicion DESC, entry_id
            {"" if as_csv else f"LIMIT {PAGE_SIZE} OFFSET {offset}"}
        ) shown JOIN listing USING (entry_id) ORDER BY shown.suspicion DESC, entry_id""",
        **values,
    )
    if as_csv:
        return csv_download("thresholds", rows, ("entry_id", "kind", "suspicion", "title"))
    if offset and not rows:
        abort(404, "The list is shorter than that.")
    return render_template(
        "list.html",
        heading=heading,
        scope=", ".join(f"at {name} = {value:.12g}" for name, value in moved.items()),
        rows=rows,
        total=rows[0]["total"] if rows else 0,
        offset=offset,
        csv_url=this_page(csv=1, offset=None),
        back_url=url_for(".page", **moved),
    )


def _compared_sql(source: SnapshotIndex, moved: Record) -> str:
    """The entries that are flagged now or would be, from the views' own SQL with other values in it."""
    with source.snapshot.models_folder(source.models_dir) as folder:
        views = [name for name in (*CATALOGUE.upstream("entry_verdicts"), "entry_verdicts") if name in VIEWS]
        sql = {name: CATALOGUE.view_sql(name, folder) for name in views if not VIEWS[name].cached}
    shadows = ", ".join(f"{name} AS NOT MATERIALIZED ({select})" for name, select in sql.items())
    affected = moved.keys() & set(THRESHOLD_CALL.findall(shadows))
    verdicts = f"(WITH {_filled(shadows, source, moved)} FROM entry_verdicts)" if affected else "listing"
    if affected == {"flag"}:  # the usual case needs no entry decided again
        verdicts = _filled(REFLAGGED_SQL, source, moved)
    return f"""
        SELECT entry_id, old.flagged AS was_flagged, coalesce(new.flagged, false) AS flagged,
            old.kind AS old_kind, new.kind, new.suspicion
        FROM listing old JOIN {verdicts} new USING (entry_id) WHERE old.flagged OR new.flagged"""


def _filled(sql: str, source: SnapshotIndex, moved: Record) -> str:
    values = {name: row["value"] for name, row in source.thresholds.items()} | moved
    return THRESHOLD_CALL.sub(lambda call: f"'{values[call[1]]!r}'::DOUBLE", sql)


def _rules(source: SnapshotIndex) -> dict[str, Rule]:
    def find() -> dict[str, Rule]:
        tables = [CATALOGUE.declared[name] for name in CATALOGUE.reads("interface_calls")]
        columns = {column.name: (table.name, column) for table in tables for column in table.columns}
        comparisons = COMPARISON.findall(CATALOGUE.view_sql("interface_calls", source.models_dir))
        return {name: Rule(*columns[column], sign) for column, sign, name in comparisons}

    return source.remember("rules", find)


def _side_by_side(count: str, before: Record, after: Record) -> list[Record]:
    return [
        {"count": count, "name": name, "before": before.get(name, 0), "after": after.get(name, 0)}
        for name in sorted(before | after, key=str)
    ]


def _pooled(groups: list[Record]) -> Record:
    ids = sorted(entry_id for row in groups for entry_id in row["ids"])
    return {"total": sum(row["n"] for row in groups), "ids": ids[:IDS_SHOWN]}


def _is_probability(threshold: Record) -> bool:
    return 0 <= threshold["default_value"] <= 1 and bool(PROBABILITY.search(threshold["meaning"]))


def _slider(threshold: Record) -> Record:
    """A probability runs from 0 to 1, and anything else from 0 to three times its value."""
    value = threshold["value"]
    end = 1 if _is_probability(threshold) else 3 * value or 1
    step = 0.01 if abs(end) <= 1 else 1 if (value.is_integer() and value > 1) or abs(end) > 100 else 0.1
    return {"low": min(0, end // 1), "high": max(0, end), "step": step}
