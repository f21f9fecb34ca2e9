"""The page that lists the queue."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from ppiscale.dashboard.context import PAGE_SIZE, csv_download, snapshot_index
from ppiscale.dashboard.live import SnapshotIndex
from ppiscale.dashboard.queue import BOUNDS, CHOICES, COLUMNS, STATUSES, Queue

OTHER_MATCHES = 20

pages = Blueprint("flags", __name__)


@pages.get("/flags")
def page() -> str | Response:
    queue = Queue()
    if "csv" in request.args:
        return csv_download("flags", queue.rows(), COLUMNS)
    counts = queue.counts()
    if (offset := queue.offset()) >= counts["total"]:  # the rest has been reviewed meanwhile
        offset = max(0, counts["total"] - PAGE_SIZE)
    others, n_others = queue.others(OTHER_MATCHES) if queue.search else ([], 0)
    return render_template(
        "flags.html",
        queue=queue,
        rows=queue.rows(PAGE_SIZE, offset),
        counts=counts,
        offset=offset,
        place=place_in_list(),
        choices=choices_in(snapshot_index()),
        statuses=STATUSES,
        bounds=BOUNDS,
        others=others,
        n_others=n_others,
        unknown_ids=_unknown(queue.search.entry_ids) if queue.search else [],
    )


@pages.get("/flags/next")
def onward() -> Redirect:
    """Looked up on the click, so that decisions made since the entry's page was loaded count."""
    queue = Queue()
    if entry_id := queue.next_open(request.args.get("from", "")):
        return redirect(url_for("entry.page", entry_id=entry_id, **queue.chosen, **place_in_list()))
    return redirect(url_for("flags.page", **queue.chosen))


def place_in_list() -> dict:
    return {name: request.args[name] for name in ("after", "before") if request.args.get(name)}


def choices_in(source: SnapshotIndex) -> dict[str, list[str]]:
    lists = ", ".join(f"list(DISTINCT {name}) FILTER ({name} IS NOT NULL) AS {name}" for name in CHOICES)
    sql = f"SELECT {lists} FROM listing WHERE suspicion IS NOT NULL"
    (found,) = source.remember(sql, lambda: source.rows(sql))
    return {name: sorted(values or ()) for name, values in found.items()}


def _unknown(entry_ids: list[str]) -> list[str]:
    sql = "SELECT unnest($ids::VARCHAR[]) AS entry_id EXCEPT SELECT entry_id FROM listing ORDER BY 1"
    return [row["entry_id"] for row in snapshot_index().rows(sql, ids=entry_ids)] if entry_ids else []
