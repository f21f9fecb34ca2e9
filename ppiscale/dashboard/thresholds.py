"""What other thresholds would flag and call. Nothing here changes the store."""

import re

from flask import Blueprint, Response, render_template, request

from ppiscale.dashboard.context import catalogue, csv_download, number_argument
from ppiscale.export.summary import Record
from ppiscale.store.views import view_sql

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
    known = catalogue().thresholds
    present = {name: row["value"] for name, row in known.items()}
    chosen = {
        name: value if (new := number_argument(name)) is None else new for name, value in present.items()
    }
    before, after = _flags_by_kind(present), _flags_by_kind(chosen)
    flags = [
        {"count": "flags", "name": kind, "before": before.get(kind, 0), "after": after.get(kind, 0)}
        for kind in sorted({*before, *after}, key=str)
    ]
    calls = [
        {
            "count": "interfaces called biological",
            "name": name,
            "before": _called(name, present[name]),
            "after": _called(name, chosen[name]),
        }
        for name in CALLS
    ]
    if "csv" in request.args:
        return csv_download("thresholds", flags + calls)
    sliders = {name: row | _slider(row["value"], chosen[name]) for name, row in known.items()}
    return render_template(
        "thresholds.html",
        flag_sliders=[sliders[name] for name in known if name not in CALLS],
        call_sliders=[sliders[name] for name in CALLS],
        flags=flags,
        calls=calls,
        moved={name: value for name, value in chosen.items() if value != present[name]},
    )


def _flags_by_kind(thresholds: dict[str, float]) -> dict[str, int]:
    verdicts = THRESHOLD_CALL.sub(
        lambda call: f"'{thresholds[call[1]]!r}'::DOUBLE",
        view_sql("assembly_verdicts", catalogue().models_dir),
    )
    sql = f"SELECT kind, count(*) AS n FROM ({verdicts}) WHERE flagged GROUP BY ALL"
    return {row["kind"]: row["n"] for row in catalogue().remember(sql, lambda: catalogue().rows(sql))}


def _called(name: str, value: float) -> int:
    table, comparison = CALLS[name]
    sql = f"SELECT count(*) AS n FROM {table} WHERE {comparison} $value"
    return catalogue().remember((sql, value), lambda: catalogue().rows(sql, value=value)[0]["n"])


def _slider(value: float, chosen: float) -> Record:
    """A probability runs from 0 to 1, and anything else from 0 to three times its value."""
    end = 1 if 0 <= value <= 1 else 3 * value
    step = 0.01 if end == 1 else 1 if value.is_integer() or abs(end) > 100 else 0.1
    return {"chosen": chosen, "low": min(0, end // 1), "high": max(0, end), "step": step}
