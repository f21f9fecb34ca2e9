"""What every page uses."""

import io
import math
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlencode

from flask import Response, abort, current_app, g, request

from ppiscale.dashboard.live import LiveStore, SnapshotIndex
from ppiscale.store.declare import Record
from ppiscale.store.output import write_csv


def live_store() -> LiveStore:
    return current_app.config["STORE"]


def snapshot_index() -> SnapshotIndex:
    """One snapshot for the whole request."""
    if "snapshot_index" not in g:
        store = live_store()
        g.snapshot_index = store.snapshot_index or abort(503, store.problem)
    return g.snapshot_index


def number_argument(name: str) -> float | None:
    if not (text := request.args.get(name, "").strip()):
        return None
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        abort(400, f"{name} must be a number, not {text!r}.")
    return value


def this_page(**changes: Any) -> str:
    """The present URL with some arguments changed; None drops one."""
    arguments = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    path = quote(request.script_root + request.path)
    return f"{path}?{urlencode(arguments)}" if arguments else path


def csv_download(name: str, rows: Sequence[Record], header: Sequence[str] | None = None) -> Response:
    header = header or list(rows[0] if rows else ())
    return table_download(name, header, [[row[column] for column in header] for row in rows])


def table_download(name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Response:
    text = io.StringIO()
    text.write("\ufeff")  # without it, Excel garbles Å²
    write_csv(text, header, rows)
    return download(f"{name}.csv", text.getvalue(), "text/csv")


def download(name: str, content: str | bytes, mimetype: str) -> Response:
    response = Response(content, mimetype=mimetype)
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
