"""What other thresholds would flag and call. Nothing here changes the store."""

import re

from flask import Blueprint, Response, render_template, request

from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.dashboard.context import csv_download, number_argument, snapshot_index
from ppiscale.dashboard.live import SnapshotIndex
from ppiscale.store.declare import Record

THRESHOLD_CALL = re.compile(r"threshold\('(\w+)'\)")

# `interface_calls` joins three tables of millions of rows, so each call is counted on its one column.
CALLS = {
    "biological": ("interface_scores", "p_biological >="),
    "area": ("interfaces", "area >="),
    "avg_area": ("interfaces", "avg_area >="),
    "sum_b": ("interfaces", "sum_b <="),
    "avg_sum_b": ("interfaces", "avg_sum_b <="),
    "avg_no_b": ("interfaces", "avg_no_b >="),
    "avg_sum_b_no_b": ("interfaces", "avg_sum_b_no_b <="),
}

pages = Blueprint("thresholds", __name__)


@pages.get("/thresholds")
def page() -> str | Response:
    known = snapshot_index().thresholds
    asked = {name: number_argument(name) for name in known}
    moved = {name: value for name, value in asked.items() if value not in (None, known[name]["value"])}
    before, after = counts_in(snapshot_index()), counts_in(snapshot_index(), moved)
    flags, calls = (
        [
            {"count": count, "name": name, "before": old.get(name, 0), "after": new.get(name, 0)}
            for name in old | new
        ]
        for count, old, new in zip(("flags", "interfaces called biological"), before, after, strict=True)
    )
    if "csv" in request.args:
        return csv_download("thresholds", flags + calls)
    sliders = {name: row | _slider(row["value"]) for name, row in known.items()}
    return render_template(
        "thresholds.html",
        flag_sliders=[sliders[name] for name in known if name not in CALLS],
        call_sliders=[sliders[name] for name in CALLS],
        flags=flags,
        calls=calls,
        moved=moved,
        overrides={name: row["value"] for name, row in known.items() if row["value"] != row["default_value"]}
        | moved,
    )


def counts_in(source: SnapshotIndex, moved: Record | None = None) -> tuple[dict[str, int], dict[str, int]]:
    """Flags by kind, and interfaces that each rule calls biological."""
    values = {name: row["value"] for name, row in source.thresholds.items()} | (moved or {})

    def counted(template: str) -> list[Record]:
        sql = THRESHOLD_CALL.sub(lambda call: f"'{values[call[1]]!r}'::DOUBLE", template)
        return source.remember(sql, lambda: source.rows(sql))

    verdicts = CATALOGUE.view_sql("assembly_verdicts", source.models_dir)
    kinds = counted(f"SELECT kind, count(*) AS n FROM ({verdicts}) WHERE flagged GROUP BY ALL ORDER BY kind")
    calls = {
        name: counted(f"SELECT count(*) AS n FROM {table} WHERE {comparison} threshold('{name}')")[0]["n"]
        for name, (table, comparison) in CALLS.items()
    }
    return {row["kind"]: row["n"] for row in kinds}, calls


def _slider(value: float) -> Record:
    """A probability runs from 0 to 1, and anything else from 0 to three times its value."""
    end = 1 if 0 <= value <= 1 else 3 * value
    step = 0.01 if end == 1 else 1 if value.is_integer() or abs(end) > 100 else 0.1
    return {"low": min(0, end // 1), "high": max(0, end), "step": step}
