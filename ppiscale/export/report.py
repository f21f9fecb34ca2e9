"""One night as one HTML file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader

from ppiscale.export.summary import CAUSES, LISTING_SQL, RESOLUTION_BANDS, summarise
from ppiscale.export.words import FILTERS, JINJA_OPTIONS
from ppiscale.store.views import Connection
from ppiscale.verdicts.glossary import KINDS

ROWS_LISTED = 200  # a first run raises tens of thousands of flags, and the file should fit in a mail
TERMS = {"KINDS": KINDS, "CAUSES": CAUSES, "RESOLUTION_BANDS": RESOLUTION_BANDS}
"""What summary.html needs besides the figures."""


def render_report(connection: Connection, store: str, run: int | None = None) -> str:
    connection.execute(
        f"CREATE OR REPLACE TEMP TABLE listing AS SELECT * EXCLUDE (advice) FROM ({LISTING_SQL})"
    ).fetchall()
    environment = Environment(loader=PackageLoader("ppiscale.export"), autoescape=True, **JINJA_OPTIONS)
    environment.filters.update(FILTERS)
    environment.globals.update(TERMS)
    return environment.get_template("report.html").render(
        summarise(connection, run, ROWS_LISTED), store=store
    )
