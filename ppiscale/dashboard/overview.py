"""The first page: a run, and the store's flag rates."""

from flask import Blueprint, Response, abort, render_template, request

from ppiscale.dashboard.context import catalogue, csv_download, number_argument
from ppiscale.dashboard.flags import Filters
from ppiscale.export.summary import RUNS_SQL, Record, summarise

ROWS_SHOWN = 5
ALL_ROWS = 2**31

pages = Blueprint("overview", __name__)


@pages.get("/")
def page() -> str | Response:
    run = number_argument("run")
    number = None if run is None else int(run)
    if table := request.args.get("csv"):
        return csv_download(table, _table(table, number))
    summary = catalogue().remember(("summary", number), lambda: _summarise(number, ROWS_SHOWN))
    return render_template("overview.html", **summary, n_open=Filters({}).count())


def _summarise(number: int | None, limit: int) -> Record:
    with catalogue().connection.cursor() as cursor:
        return summarise(cursor, number, limit)


def _table(name: str, number: int | None) -> list[Record]:
    if name == "runs":
        return catalogue().rows(RUNS_SQL)
    summary = _summarise(number, ALL_ROWS)
    rates = [{"by": by, **group} for by, groups in summary["rates"].items() for group in groups]
    tables = {**summary["changes"], "failures": summary["failures"], "rates": rates}
    return tables[name] if name in tables else abort(404, f"The tables are {', '.join(tables)} and runs.")
