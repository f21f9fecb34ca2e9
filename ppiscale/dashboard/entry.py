"""One entry: its assemblies, interfaces, residues and relatives."""

from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request

from ppiscale.dashboard.check import Check, source_of
from ppiscale.dashboard.context import csv_download, snapshot_index
from ppiscale.dashboard.facts import RELATIVES_SQL, facts_of, residues_of
from ppiscale.dashboard.flags import place_in_list
from ppiscale.dashboard.queue import Queue
from ppiscale.dashboard.review import standing_of
from ppiscale.dashboard.scenes import SCALES, assembly_scene, interface_scene
from ppiscale.store.declare import Record
from ppiscale.urls import is_url

ROWS_SHOWN = 200  # a ribosome has over 500 interfaces
CANDIDATES_SHOWN = 5

pages = Blueprint("entry", __name__)


@pages.get("/entry/<entry_id>")
def page(entry_id: str) -> str | Response:
    source, stored_id = source_of(entry_id)
    if not (facts := facts_of(source, stored_id)):
        abort(
            404,
            f"The store has no entry {entry_id!r}. It may be missing from the mirror, obsolete, or newer "
            "than the last run. The search box also takes UniProt ids and names.",
        )
    check = source if isinstance(source, Check) else None
    key = entry_id if check else stored_id
    entry, interfaces, candidates = facts.entry, facts.interfaces, facts.candidates
    worst = max(facts.assemblies, key=lambda row: (row["flagged"], row["suspicion"] or 0), default={})
    assembly = _chosen(facts.assemblies, "assembly", worst.get("assembly_id"))
    advised = facts.verdict and facts.verdict["candidate_id"]
    candidate = _chosen(candidates, "candidate", advised or (candidates and candidates[0]["candidate_id"]))
    interface = _chosen(interfaces, "interface", _interface_at_issue(assembly))
    residues, sites = residues_of(source, interface) if interface else ([], {})

    if name := request.args.get("csv"):
        tables = {
            "assemblies": facts.assemblies,
            "interfaces": interfaces,
            "residues": residues,
            "nucleic_interfaces": facts.nucleic_interfaces,
            "ligand_bridges": facts.bridges,
        }
        if name == "relatives":
            tables[name] = source.rows(RELATIVES_SQL, entry=stored_id)
        if name not in tables:
            abort(404, f"The tables are {', '.join(tables)} and relatives.")
        return csv_download(f"{stored_id}_{name}", tables[name])

    colour = "site" if request.args.get("colour") == "site" and sites else "b"
    return render_template(
        "entry.html",
        key=key,
        check=check,
        entry=entry,
        facts=facts,
        has_results=entry["status"] == "ok" or entry["stale"],
        file_is_missing=not is_url(entry["source"]) and not Path(entry["source"]).is_file(),
        standing=None if check else standing_of(snapshot_index(), stored_id),
        assembly=assembly,
        candidates=[
            row
            for row in candidates
            if row["rank"] <= CANDIDATES_SHOWN or row is candidate or row["candidate_id"] == advised
        ],
        candidate=candidate,
        is_advised=candidate
        and facts.verdict
        and facts.verdict["flagged"]
        and candidate["candidate_id"] == advised,
        interfaces=[row for row in interfaces if row["interface_id"] <= ROWS_SHOWN or row is interface],
        interface=interface,
        residues=residues,
        rows_shown=ROWS_SHOWN,
        has_sites=bool(sites),
        colour=colour,
        scale=SCALES[colour],
        scenes={
            "assembly": assembly and assembly_scene(key, "assembly", assembly["assembly_id"]),
            "candidate": candidate and assembly_scene(key, "candidate", candidate["candidate_id"]),
            "interface": interface and interface_scene(key, interface, residues, sites, colour),
        },
        density=snapshot_index().density,
        thresholds=snapshot_index().thresholds,
        from_list=Queue().chosen | place_in_list(),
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
