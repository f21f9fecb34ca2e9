"""Puts the pages together, and turns every error into a page that says what to do."""

from pathlib import Path

import duckdb
from flask import Flask, Response, render_template, send_from_directory
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import HTTPException

from ppiscale import export
from ppiscale.dashboard import check, corrections, entry, flags, overview, review, sql, structures, thresholds
from ppiscale.dashboard.child import Busy, Child
from ppiscale.dashboard.context import PAGE_SIZE, this_page
from ppiscale.dashboard.guard import protect
from ppiscale.dashboard.live import LiveStore
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.export.report import TERMS
from ppiscale.export.words import FILTERS, JINJA_OPTIONS
from ppiscale.verdicts.glossary import explain_formula

MAX_REQUEST_BYTES = 400_000
MOLSTAR = Path(__file__).parent / "static/molstar/molstar.js"  # put there by hatch_build.py
HEADINGS = {401: "Token needed", 404: "Not found", 413: "That is too large", 503: "Nothing to show yet"}


def create_app(store: LiveStore, token: str | None = None) -> Flask:
    app = Flask(__name__)
    app.config.update(
        STORE=store,
        QUERIES=Child("Another query is running. Try again in a few seconds."),
        CHECKS=check.Checks(),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
    )
    app.jinja_options = JINJA_OPTIONS
    app.jinja_env.loader = ChoiceLoader([PackageLoader(__package__), PackageLoader(export.__name__)])
    app.jinja_env.filters.update(FILTERS, explain_formula=explain_formula)
    app.jinja_env.globals.update(
        TERMS, PAGE_SIZE=PAGE_SIZE, this_page=this_page, store=store, has_molstar=MOLSTAR.is_file()
    )
    protect(app, token)
    for module in overview, flags, entry, structures, review, corrections, check, thresholds, sql:
        app.register_blueprint(module.pages)
    store.preparations = [overview.summary_of, flags.choices_in, thresholds.calls_in]

    @app.get("/health")
    def health() -> str:
        return "ok"

    @app.get("/style.css")
    def shared_style() -> Response:
        return send_from_directory(Path(export.__file__).with_name("templates"), "style.css")

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[str, int]:
        status = error.code or 500
        return _problem(status, HEADINGS.get(status, error.name), error.description)

    @app.errorhandler(PpiscaleError)
    def failed(error: PpiscaleError) -> tuple[str, int]:
        return _problem(429 if isinstance(error, Busy) else 422, "That did not work", str(error))

    @app.errorhandler(duckdb.IOException)
    def unreadable(error: duckdb.IOException) -> tuple[str, int]:
        advice = "If the store was just compacted, reload in a few seconds."
        return _problem(500, "The store cannot be read", f"{one_line(error)}. {advice}")

    return app


def close_app(app: Flask) -> None:
    """End its child processes, and delete the files that visitors had checked."""
    app.config["QUERIES"].close()
    app.config["CHECKS"].close()


def _problem(status: int, heading: str, message: str | None) -> tuple[str, int]:
    return render_template("problem.html", status=status, heading=heading, message=message), status
