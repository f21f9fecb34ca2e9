"""One entry: its assemblies, interfaces, residues and relatives."""

from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request, url_for

from ppiscale.dashboard.context import csv_download, snapshot_index
from ppiscale.dashboard.facts import RELATIVES_SQL, facts_of, residues_of, rows_of
from ppiscale.dashboard.flags import Filters
from ppiscale.dashboard.scenes import SCALES, assembly_scene, interface_scene
from ppiscale.names import extended_id
from ppiscale.store.declare import Record
from ppiscale.urls import is_url

INTERFACES_SHOWN = 200  # a ribosome has over 500
CANDIDATES_SHOWN = 5

pages = Blueprint("entry", __name__)


@pages.get("/entry/<entry_id>")
def page(entry_id: str) -> str | Response:
    source = snapshot_index()
    if not (facts := facts_of(source, extended_id(entry_id))):
        abort(
            404,
            f"The store has no entry {entry_id!r}. It may be missing from the mirror, obsolete, or newer "
            "than the last run. The search box also takes UniProt ids and names.",
        )
    entry, interfaces, candidates = facts.entry, facts.interfaces, facts.candidates
    entry_id = entry["entry_id"]
    statuses = {row["assembly_id"]: row["status"] for row in rows_of(source, "reviews", entry_id)}
    assemblies = [row | {"status": statuses.get(row["assembly_id"], "open")} for row in facts.assemblies]
    worst = min(assemblies, key=lambda row: row["place"], default={})
    assembly = _chosen(assemblies, "assembly", worst.get("assembly_id"))
    candidate = _chosen(candidates, "candidate", _candidate_to_compare(assembly, candidates))
    interface = _chosen(interfaces, "interface", _interface_at_issue(assembly))
    residues, sites = residues_of(source, interface) if interface else ([], {})

    if name := request.args.get("csv"):
        tables = {"assemblies": assemblies, "interfaces": interfaces, "residues": residues}
        if name == "relatives":
            tables[name] = source.rows(RELATIVES_SQL, entry=entry_id)
        if name not in tables:
            abort(404, f"The tables are {', '.join(tables)} and relatives.")
        return csv_download(f"{entry_id}_{name}", tables[name])

    colour = "site" if request.args.get("colour") == "site" and sites else "b"
    filters = Filters(request.args)
    return render_template(
        "entry.html",
        entry=entry,
        facts=facts,
        file_is_missing=not is_url(entry["source"]) and not Path(entry["source"]).is_file(),
        assemblies=assemblies,
        assembly=assembly,
        decisions=rows_of(source, "review_log", entry_id),
        candidates=[row for row in candidates if row["rank"] <= CANDIDATES_SHOWN or row is candidate],
        candidate=candidate,
        interfaces=[row for row in interfaces if row["interface_id"] <= INTERFACES_SHOWN or row is interface],
        interface=interface,
        residues=residues,
        has_sites=bool(sites),
        colour=colour,
        scale=SCALES[colour],
        scenes={
            "assembly": assembly and assembly_scene(entry_id, "assembly", assembly["assembly_id"]),
            "candidate": candidate and assembly_scene(entry_id, "candidate", candidate["candidate_id"]),
            "interface": interface and interface_scene(interface, residues, sites, colour),
        },
        density=source.density,
        thresholds=source.thresholds,
        list_url=url_for("flags.page", **filters.chosen),  # type: ignore[arg-type]
        filters=filters.chosen,
        next_flag=filters.next_open(assembly["place"] if assembly else 0),
    )


def _chosen(rows: list[Record], kind: str, default: object) -> Record | None:
    """The row that the URL names, else the default one."""
    by_id = {str(row[f"{kind}_id"]): row for row in rows}
    if (asked := request.args.get(kind)) and asked not in by_id:
        abort(404, f"This entry has no {kind} {asked!r}; it has {', '.join(list(by_id)[:30]) or 'none'}.")
    return by_id.get(asked or str(default))


def _interface_at_issue(assembly: Record | None) -> int:
    if assembly is None:
        return 1
    ids = [assembly["weakest_interface_id"], assembly["omitted_interface_id"]]
    return next(filter(None, ids[::-1] if assembly["kind"] == "missed_interface" else ids), 1)


def _candidate_to_compare(assembly: Record | None, candidates: list[Record]) -> int | None:
    """The suggestion for a flagged assembly, and otherwise the likeliest candidate."""
    suggested = assembly and assembly["flagged"] and assembly["suggested_candidate_id"]
    return suggested or next((row["candidate_id"] for row in candidates), None)
