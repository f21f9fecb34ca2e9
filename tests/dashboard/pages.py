"""Reading the dashboard's answers."""

import csv
import html
import io
import re

from dashboard.stores import WRONG


def text(response):
    """What a reader sees."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def table(response):
    assert response.status_code == 200, text(response)
    assert response.mimetype == "text/csv"
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"), newline="")))


def listed(client, query=""):
    return [row["entry_id"] for row in table(client.get(f"/flags?csv=1&{query}"))]


def decide(client, decision, entry=WRONG, headers=None, **fields):
    annotation = re.search(r'name="annotation" value="(\w+)"', client.get(f"/entry/{entry}").text)[1]
    form = {"assembly": "1", "annotation": annotation, "decision": decision} | fields
    return client.post(f"/entry/{entry}", data=form, headers=headers)
