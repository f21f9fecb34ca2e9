"""The SQL box. A URL only fills it in: running takes a POST, which no other site can send."""

import time
from functools import partial
from importlib.resources import files
from typing import Any

from flask import Blueprint, Response, current_app, render_template, request, url_for

from ppiscale.catalogue.declared import TABLES, VIEWS
from ppiscale.dashboard.child import Busy
from ppiscale.dashboard.context import live_store, snapshot_index, table_download
from ppiscale.dashboard.lockdown import Result, run_locked_down
from ppiscale.engine.protocol import Limits
from ppiscale.errors import PpiscaleError
from ppiscale.history.reviews import REVIEW_TABLES

ROWS_SHOWN, ROWS_DOWNLOADED = 500, 200_000
LIMITS = Limits(seconds=15, gigabytes=3)

EXAMPLES = {
    title: query.strip()
    for block in files(__package__).joinpath("examples.sql").read_text(encoding="utf-8").split("-- ")[1:]
    for title, _, query in [block.partition("\n")]
}

pages = Blueprint("sql", __name__)


@pages.route("/sql", methods=["GET", "POST"])
def page() -> tuple[str, int] | Response:
    snapshot_index()
    sql = request.values.get("sql", next(iter(EXAMPLES.values())))
    result, error, status = None, None, 200
    started = time.monotonic()
    try:
        if "csv" in request.form:
            return _download(sql)
        if request.method == "POST":
            result = _run(sql, ROWS_SHOWN)
    except PpiscaleError as refusal:
        error, status = str(refusal), 429 if isinstance(refusal, Busy) else 400
        if "csv" in request.form:
            return Response(f"{error}\n", status, mimetype="text/plain")
    return render_template(
        "sql.html",
        sql=sql,
        result=result,
        error=error,
        seconds=time.monotonic() - started,
        limits=LIMITS,
        link_of=_link_of,
        examples=EXAMPLES,
        tables=sorted([*TABLES.values(), *VIEWS.values(), *REVIEW_TABLES], key=lambda table: table.name),
    ), status


@pages.post("/sql/cancel")
def cancel() -> tuple[str, int]:
    current_app.config["QUERIES"].cancel(request.form["ticket"])
    return "", 204


def _run(sql: str, limit: int) -> Result:
    snapshot, store = snapshot_index().snapshot, live_store()
    query = partial(run_locked_down, snapshot.location, snapshot.manifest, store.thresholds, store.models_dir)
    try:
        return current_app.config["QUERIES"].call(
            partial(query, sql, limit), LIMITS, request.form.get("ticket")
        )
    except PpiscaleError as error:
        if str(error).startswith(("timed out", "needed more")):
            raise PpiscaleError(f"The query {error}. `ppiscale query` has no limit.") from None
        raise


def _download(sql: str) -> Response:
    result = _run(sql, ROWS_DOWNLOADED)
    if result.cut_short:
        raise PpiscaleError(f"The result has over {ROWS_DOWNLOADED:,} rows. `ppiscale query` has no limit.")
    return table_download("query", result.header, result.rows)


def _link_of(header: list[str], row: tuple[Any, ...], column: int) -> str | None:
    """An entry's id leads to its page, at the assembly, candidate or interface that the row is about."""
    if (
        header[column] not in ("entry_id", "relative_id")
        or not isinstance(row[column], str)
        or not row[column]
    ):
        return None
    cells = dict(zip(header, row, strict=True)) if header[column] == "entry_id" else {}
    chosen: Any = {kind: cells.get(f"{kind}_id") for kind in ("assembly", "candidate", "interface")}
    return url_for("entry.page", entry_id=row[column], **chosen)
