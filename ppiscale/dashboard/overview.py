"""The first page: a run, the lists behind its counts, and the store's flag rates."""

from flask import Blueprint, Response, abort, render_template, request

from ppiscale.dashboard.context import (
    PAGE_SIZE,
    csv_download,
    number_argument,
    offset_argument,
    snapshot_index,
    this_page,
)
from ppiscale.dashboard.live import SnapshotIndex
from ppiscale.dashboard.queue import Queue
from ppiscale.export.summary import ROLLS, RUNS_SQL, read_roll, summarise
from ppiscale.store.declare import Record

ROWS_SHOWN = 5
ALL_ROWS = 2**31

pages = Blueprint("overview", __name__)


@pages.get("/")
def page() -> str | Response:
    number = number_argument("run")
    summary = summary_of(snapshot_index(), None if number is None else int(number))
    if table := request.args.get("csv"):
        return csv_download(table, _table(table, summary))
    if name := request.args.get("list"):
        roll = _roll(name, summary["run"], PAGE_SIZE, offset_argument())
        return render_template(
            "list.html",
            **roll,
            scope=None if name == "failures" else f"in run {summary['run']['number']}",
            offset=offset_argument(),
            csv_url=this_page(csv=name, list=None, offset=None),
        )
    return render_template("overview.html", **summary, n_open=Queue({}).counts()["total"])


def summary_of(source: SnapshotIndex, number: int | None = None) -> Record:
    def compute() -> Record:
        with source.cursor() as cursor:
            return summarise(cursor, number, ROWS_SHOWN)

    return source.remember(("summary", number), compute)


def _roll(name: str, run: Record, limit: int, offset: int = 0) -> Record:
    if name not in ROLLS:
        abort(404, f"A run's lists are {', '.join(ROLLS)}.")
    with snapshot_index().cursor() as cursor:
        return read_roll(cursor, name, run, limit, offset)


def _table(name: str, summary: Record) -> list[Record]:
    if name == "runs":
        return snapshot_index().rows(RUNS_SQL)
    if name == "rates":
        return [{"by": by, **group} for by, groups in summary["rates"].items() for group in groups]
    return _roll(name, summary["run"], ALL_ROWS)["rows"]
