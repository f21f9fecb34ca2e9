"""The dashboard's only write."""

from flask import Blueprint, abort, redirect, request
from werkzeug import Response

from ppiscale.dashboard.context import live_store, snapshot_index, this_page
from ppiscale.names import extended_id

pages = Blueprint("review", __name__)


@pages.post("/entry/<entry_id>")
def decide(entry_id: str) -> Response:
    form = request.form
    key = {"entry_id": extended_id(entry_id), "assembly_id": form.get("assembly", "")}
    found = snapshot_index().rows(
        "SELECT annotation FROM listing JOIN annotations USING (entry_id) "
        "WHERE entry_id = $entry_id AND assembly_id = $assembly_id",
        **key,
    )
    if not found:
        abort(404, f"The store has no assembly {key['assembly_id']!r} of {entry_id!r}.")
    if form.get("annotation") != found[0]["annotation"]:
        abort(
            409,
            "A run has changed this entry's assemblies since the page was loaded. Reload, and look again.",
        )
    live_store().review(
        **key, **{name: form.get(name, "") for name in ("annotation", "decision", "note", "reviewer")}
    )
    return redirect(this_page(assembly=key["assembly_id"]), 303)
