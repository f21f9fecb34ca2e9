"""The dashboard's only write: one decision for an entry."""

import threading

from flask import Blueprint, abort, redirect, request
from werkzeug import Response

from ppiscale.dashboard.context import live_store, snapshot_index, this_page
from ppiscale.dashboard.live import SnapshotIndex
from ppiscale.history.reviews import write_review
from ppiscale.names import extended_id
from ppiscale.store.declare import Record

STANDING_SQL = """
    SELECT entry_id, assembly_ids, if(flagged, advice, NULL) AS advice, annotation,
        if(len(drop_assembly_ids) > 0, drop_assembly_ids, flagged_assembly_ids) AS at_fault,
        md5(concat_ws('|', annotation, at_fault, if(flagged, advice, NULL))) AS shown,
        coalesce(status, 'open') AS status
    FROM listing JOIN annotations USING (entry_id) LEFT JOIN decisions USING (entry_id)
    WHERE entry_id = $entry AND annotations.entry_id = $entry"""
HISTORY_SQL = """
    SELECT decided, decision, scope, note, reviewer, list_sort(list(assembly_id)) AS assembly_ids
    FROM review_log WHERE entry_id = $entry GROUP BY ALL ORDER BY decided DESC"""

pages = Blueprint("review", __name__)
_one_at_a_time = threading.Lock()


def standing_of(source: SnapshotIndex, entry_id: str) -> Record | None:
    """What a decision would be about, and those made so far. None for an entry without assemblies."""
    found = source.rows(STANDING_SQL, entry=entry_id)
    return found[0] | {"history": source.rows(HISTORY_SQL, entry=entry_id)} if found else None


@pages.post("/entry/<entry_id>")
def decide(entry_id: str) -> Response:
    form, store, source = request.form, live_store(), snapshot_index()
    decision, note, reviewer = (form.get(name, "") for name in ("decision", "note", "reviewer"))
    with _one_at_a_time:
        store.take_reviews()  # another dashboard may have written one since the last look
        if not (standing := standing_of(source, extended_id(entry_id))):
            abort(404, f"The store has no assembly of {entry_id!r}.")
        if form.get("shown") != standing["shown"]:
            abort(409, "A run has changed this entry or its advice since the page was loaded. Look again.")
        if form.get("decisions_seen") != str(len(standing["history"])):
            _refuse_unless_repeated(standing["history"], decision, note, reviewer)
        else:
            ids = _assemblies_meant(standing, decision, form.get("assembly", ""))
            claim = standing["entry_id"], ids, standing["annotation"]
            store.take_reviews(
                [write_review(store.location, *claim, decision, note, reviewer, standing["advice"])]
            )
    return redirect(this_page(), 303)


def _assemblies_meant(standing: Record, decision: str, shown: str) -> list[str]:
    """Accepting finds wrong what the advice drops or doubts, or without a flag the assembly on the page."""
    if decision != "accepted":
        return standing["assembly_ids"]
    if not standing["at_fault"] and shown not in standing["assembly_ids"]:
        abort(404, f"This entry has no assembly {shown!r}.")
    return standing["at_fault"] or [shown]


def _refuse_unless_repeated(history: list[Record], decision: str, note: str, reviewer: str) -> None:
    if not history:
        abort(409, "This entry's decisions have changed since the page was loaded. Look again.")
    last = history[0]
    made = last["decision"], (last["note"] or "").split(), last["reviewer"] or ""
    if made != (decision, note.split(), reviewer.strip()):
        did = "undid the decision on" if last["decision"] == "open" else last["decision"]
        abort(
            409,
            f"{last['reviewer'] or 'Someone'} {did} this entry at {last['decided']:%H:%M} UTC, after this "
            "page was loaded. Your decision was not recorded.",
        )
