"""Check a file: a visitor's structure, compared with the store and never added to it."""

import re
import secrets
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from flask import Blueprint, Response, abort, current_app, redirect, render_template, request, url_for
from werkzeug import Response as Redirect
from werkzeug.exceptions import RequestEntityTooLarge

from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.dashboard import file_work
from ppiscale.dashboard.child import WAIT_SECONDS, Child
from ppiscale.dashboard.context import download, live_store, snapshot_index
from ppiscale.dashboard.live import Source
from ppiscale.engine.options import Options
from ppiscale.engine.protocol import Limits
from ppiscale.errors import PpiscaleError
from ppiscale.names import extended_id
from ppiscale.store.views import Connection

MAX_UPLOAD_BYTES = 250_000_000
TOO_LARGE = (
    f"The file is over {MAX_UPLOAD_BYTES // 10**6} MB. Compress it with gzip, or use `ppiscale report FILE`."
)
KEPT = 20
PREFIX = "check~"  # no entry's id has a tilde

pages = Blueprint("check", __name__)


class Check(Source):
    """A checked file's tables. The file lasts as long as they do."""

    def __init__(
        self, name: str, folder: tempfile.TemporaryDirectory[str], connection: Connection, compared: bool
    ) -> None:
        super().__init__(connection)
        self.name, self.folder, self.compared = name, folder, compared
        self._lock = threading.Lock()
        self.entry_id = self.rows("SELECT entry_id FROM entries")[0]["entry_id"]

    @contextmanager
    def cursor(self) -> Iterator[Connection]:
        with self._lock:  # another cursor would not see the Arrow tables
            yield self.connection


class Checks:
    """The latest checked files, and the child process for all work on files."""

    def __init__(self) -> None:
        self.child = Child("Another file is being checked. Try again in a minute.")
        self._kept: OrderedDict[str, Check] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, check: Check) -> str:
        with self._lock:
            self._kept[key := PREFIX + secrets.token_hex(12)] = check
            if len(self._kept) > KEPT:
                self._kept.popitem(last=False)[1].folder.cleanup()
        return key

    def find(self, key: str) -> Check:
        return self._kept.get(key) or abort(
            404, f"Only the last {KEPT} checked files are kept, until the dashboard stops. Check it again."
        )

    def close(self) -> None:
        self.child.close()
        with self._lock:
            for check in self._kept.values():
                check.folder.cleanup()


def source_of(key: str) -> tuple[Source, str]:
    """The tables and the entry that an address names: the store's, or a checked file's."""
    if not key.startswith(PREFIX):
        return snapshot_index(), extended_id(key)
    check = current_app.config["CHECKS"].find(key)
    return check, check.entry_id


def within_limits[Result](function: Callable[[], Result], wait: float = WAIT_SECONDS) -> Result:
    return current_app.config["CHECKS"].child.call(function, _limits(), wait=wait)


@pages.get("/check")
def page() -> str:
    return render_template(
        "check.html", max_bytes=MAX_UPLOAD_BYTES, too_large=TOO_LARGE, limits=_limits(), kept=KEPT
    )


@pages.post("/check")
def upload() -> Redirect:
    source, store = snapshot_index(), live_store()
    request.max_content_length = MAX_UPLOAD_BYTES + 100_000  # with the form around it
    try:
        file = request.files.get("file")
    except RequestEntityTooLarge:
        abort(413, TOO_LARGE)
    if not file or not file.filename:
        abort(400, "Choose a structure file: mmCIF or PDB, gzipped or not.")
    folder = tempfile.TemporaryDirectory(prefix="ppiscale-check-")
    path = Path(folder.name, _safe_name(file.filename))
    has_families = bool(source.snapshot.layers("family_entries"))
    thresholds = {name: row["value"] for name, row in source.thresholds.items()}
    try:
        file.save(path)
        with source.snapshot.models_folder(store.models_dir) as models:
            compared_with = store.location.url if has_families else None
            tables = within_limits(
                partial(file_work.audit_file, path, source.job, thresholds, models, compared_with)
            )
            check = Check(file.filename, folder, connect_in_memory(tables, thresholds, models), has_families)
    except PpiscaleError as error:
        folder.cleanup()
        cause = str(error).replace(f"{path}: ", "").replace(f"{path.name}: ", "")
        raise type(error)(f"{file.filename}: {cause}") from None
    return redirect(url_for("entry.page", entry_id=current_app.config["CHECKS"].keep(check)), 303)


@pages.get("/check/<key>/report.html")
def report(key: str) -> Response:
    check = current_app.config["CHECKS"].find(key)
    page = within_limits(partial(file_work.report_of, Path(check.folder.name)))
    return download(f"{_stem(check)}_report.html", page, "text/html")


@pages.get("/check/<key>/annotated")
def annotated(key: str) -> Response:
    check = current_app.config["CHECKS"].find(key)
    suffix, content = within_limits(partial(file_work.annotated_copy, Path(check.folder.name)))
    return download(f"{_stem(check)}_annotated{suffix}", content, "text/plain")


def _safe_name(name: str) -> str:
    """With its endings, and an archive file's id: the store's copy of that entry is then no evidence."""
    return re.sub(r"[^A-Za-z0-9_.-]|^\.", "_", name[-120:])


def _stem(check: Check) -> str:
    return _safe_name(check.name).partition(".")[0]


def _limits() -> Limits:
    """Those that the store's last run set for one entry."""
    job = snapshot_index().job
    names = "entry_timeout", "entry_memory_gb"
    return Limits(*(job.get(name, Options.model_fields[name].default) for name in names))
