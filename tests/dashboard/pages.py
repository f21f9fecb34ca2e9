"""Reading the dashboard's answers."""

import csv
import html
import io
import re

from dashboard.stores import WRONG

from ppiscale import open_store
from ppiscale.dashboard import app, flags, overview, queue, thresholds

ENDLESS = "SELECT sum(sin(range)) FROM range(1e15::BIGINT)"


def text(response):
    """What a reader sees."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def table(response):
    assert response.status_code == 200, text(response)
    assert response.mimetype == "text/csv"
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"), newline="")))


def listed(client, query=""):
    return [row["entry_id"] for row in table(client.get(f"/flags?csv=1&{query}"))]


def review_form(client, entry=WRONG):
    """The hidden fields of an entry's page."""
    form = re.search(r'id="review".*?</form>', client.get(f"/entry/{entry}").text, re.DOTALL)[0]
    return dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form))


def decide(client, decision, entry=WRONG, headers=None, **fields):
    form = review_form(client, entry) | {"decision": decision} | fields
    return client.post(f"/entry/{entry}", data=form, headers=headers)


def links(response, pattern=""):
    found = re.findall(r'(?:href|src|data-load)="([^"#]+)[^"]*"', response.text)
    return [html.unescape(link) for link in found if link != "data:," and re.search(pattern, link)]


def column(store, sql, **options):
    with open_store(store, **options) as connection:
        return [row[0] for row in connection.execute(sql).fetchall()]


def page_size(monkeypatch, rows):
    for module in app, flags, overview, queue, thresholds:
        monkeypatch.setattr(module, "PAGE_SIZE", rows)
