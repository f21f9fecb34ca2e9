"""The first page: a run, and the store's flag rates."""

from flask import Blueprint, Response, abort, render_template, request

from ppiscale.dashboard.context import csv_download, number_argument, snapshot_index
from ppiscale.dashboard.flags import Filters
from ppiscale.dashboard.live import SnapshotIndex
from ppiscale.export.summary import CHANGES, RUNS_SQL, summarise
from ppiscale.store.declare import Record

ROWS_SHOWN = 5
ALL_ROWS = 2**31

pages = Blueprint("overview", __name__)


@pages.get("/")
def page() -> str | Response:
    run = number_argument("run")
    number = None if run is None else int(run)
    if table := request.args.get("csv"):
        return csv_download(table, _table(table, number))
    return render_template(
        "overview.html", **summary_of(snapshot_index(), number), n_open=Filters({}).count()
    )


def summary_of(source: SnapshotIndex, number: int | None = None) -> Record:
    return source.remember(("summary", number), lambda: _summarise(source, number, ROWS_SHOWN))


def _summarise(source: SnapshotIndex, number: int | None, limit: int) -> Record:
    with source.connection.cursor() as cursor:
        return summarise(cursor, number, limit)


def _table(name: str, number: int | None) -> list[Record]:
    if name == "runs":
        return snapshot_index().rows(RUNS_SQL)
    summary = _summarise(snapshot_index(), number, ALL_ROWS if name in CHANGES else 0)
    rates = [{"by": by, **group} for by, groups in summary["rates"].items() for group in groups]
    tables = {**summary["changes"], "failures": summary["failures"], "rates": rates}
    return tables[name] if name in tables else abort(404, f"The tables are {', '.join(tables)} and runs.")
