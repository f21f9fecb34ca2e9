"""What every page uses."""

import io
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlencode

from flask import Response, abort, current_app, g, request

from ppiscale.dashboard.live import LiveStore, SnapshotIndex
from ppiscale.store.declare import Record
from ppiscale.store.output import write_csv

PAGE_SIZE = 50
LARGEST_NUMBER = 1e12
MINUS_SIGNS = str.maketrans("−–—", "---")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def live_store() -> LiveStore:
    return current_app.config["STORE"]


def snapshot_index() -> SnapshotIndex:
    """One snapshot for the whole request."""
    if "snapshot_index" not in g:
        store = live_store()
        g.snapshot_index = store.snapshot_index or abort(503, store.problem)
    return g.snapshot_index


def number_argument(
    name: str, low: float = -LARGEST_NUMBER, high: float = LARGEST_NUMBER, label: str | None = None
) -> float | None:
    """As typed with a decimal comma or point, or as pasted from a page."""
    if not (typed := request.args.get(name, "").strip()):
        return None
    label, text = label or name, typed.translate(MINUS_SIGNS)
    if THOUSANDS.fullmatch(text):
        if "." not in text and text.count(",") == 1:
            abort(400, f"{label}: write {typed} as {text.replace(',', '')} or as {text.replace(',', '.')}.")
        text = text.replace(",", "")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        abort(400, f"{label} must be a number, not {typed!r}.")
    if not low <= value <= high:
        abort(400, f"{label} must lie between {low:g} and {high:g}, and {typed} does not.")
    return value


def offset_argument() -> int:
    """Where the page starts, in a list that no review can shift."""
    return int(number_argument("offset", 0) or 0)


def this_page(**changes: Any) -> str:
    """The present URL with some arguments changed; None drops one."""
    arguments = request.args.to_dict(flat=False) | changes
    query = urlencode({name: value for name, value in arguments.items() if value not in (None, [""])}, True)
    path = quote(request.script_root + request.path)
    return f"{path}?{query}" if query else path


def csv_text(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without it, Excel garbles Å²
    write_csv(text, header, rows)
    return text.getvalue()


def csv_download(name: str, rows: Sequence[Record], header: Sequence[str] | None = None) -> Response:
    header = header or list(rows[0] if rows else ())
    return table_download(name, header, [[row[column] for column in header] for row in rows])


def table_download(name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Response:
    return download(f"{name}.csv", csv_text(header, rows), "text/csv")


def download(name: str, content: Any, mimetype: str) -> Response:
    response = Response(content, mimetype=mimetype)
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
