"""The SQL box. A URL only fills it in: running takes a POST, which no other site can send."""

import time
from importlib.resources import files

from flask import Blueprint, Response, current_app, render_template, request

from ppiscale.catalogue.declared import TABLES, VIEWS
from ppiscale.dashboard.context import live_store, snapshot_index, table_download
from ppiscale.errors import PpiscaleError
from ppiscale.history.reviews import REVIEW_TABLES

ROWS_SHOWN, ROWS_DOWNLOADED = 500, 200_000

EXAMPLES = {
    title: query.strip()
    for block in files(__package__).joinpath("examples.sql").read_text(encoding="utf-8").split("-- ")[1:]
    for title, _, query in [block.partition("\n")]
}

pages = Blueprint("sql", __name__)


@pages.route("/sql", methods=["GET", "POST"])
def page() -> str | Response:
    snapshot, store = snapshot_index().snapshot, live_store()
    sql = request.values.get("sql", next(iter(EXAMPLES.values())))
    result = error = None
    started = time.monotonic()
    if request.method == "POST":
        as_csv = "csv" in request.form
        limit = ROWS_DOWNLOADED if as_csv else ROWS_SHOWN
        try:
            result = current_app.config["SANDBOX"].run(
                snapshot, store.thresholds, store.models_dir, sql, limit
            )
        except PpiscaleError as refusal:
            error = str(refusal)
        if result and as_csv:
            if not result.cut_short:
                return table_download("query", result.header, result.rows)
            result, error = None, f"The result has over {limit:,} rows. `ppiscale query` has no limit."
    return render_template(
        "sql.html",
        sql=sql,
        result=result,
        error=error,
        seconds=time.monotonic() - started,
        examples=EXAMPLES,
        tables=sorted([*TABLES.values(), *VIEWS.values(), *REVIEW_TABLES], key=lambda table: table.name),
    )
