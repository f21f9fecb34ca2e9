"""One entry: its assemblies, interfaces, residues and relatives."""

from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request, url_for

from ppiscale.dashboard.context import catalogue, csv_download
from ppiscale.dashboard.flags import Filters
from ppiscale.dashboard.scenes import SCALES, assembly_scene, interface_scene
from ppiscale.export.summary import Record
from ppiscale.store.ids import extended_id
from ppiscale.store.location import is_url

RELATIVES_SHOWN = 30
INTERFACES_SHOWN = 200  # a ribosome has over 500
CANDIDATES_SHOWN = 5

RESIDUES_SQL = """
    SELECT side, seq_num, icode, residue_name, buried_area, free_area, b_norm FROM interface_residues
    WHERE entry_id = $entry AND interface_id = $interface ORDER BY side, position, seq_num, icode"""
SITES_SQL = """
    SELECT chain, seq_num, icode, p_site, dl_z, tl_z FROM bindml_residues
    WHERE entry_id = $entry AND chain IN ($chain1, $chain2)"""
RELATIVES_SQL = """
    SELECT * EXCLUDE (entry_id) FROM relatives WHERE entry_id = $entry
    ORDER BY same_crystal_form, row_number() OVER (PARTITION BY crystal_form ORDER BY relative_id),
        same_protein DESC, relative_id"""

pages = Blueprint("entry", __name__)


@pages.get("/entry/<entry_id>")
def page(entry_id: str) -> str | Response:
    entry = _entry(entry_id)
    entry_id = entry["entry_id"]
    listed = _rows("listing", entry_id, "place, assembly_id")
    verdicts = _joined(
        _rows("assemblies", entry_id, "* EXCLUDE (transforms)"), "assembly_id", "assembly_verdicts"
    )
    places = {row["assembly_id"]: row["place"] for row in listed}
    statuses = {row["assembly_id"]: row["status"] for row in _rows("reviews", entry_id)}
    assemblies = [row | {"status": statuses.get(row["assembly_id"], "open")} for row in verdicts]
    assemblies.sort(key=lambda row: (len(row["assembly_id"]), row["assembly_id"]))
    assembly = _chosen(assemblies, "assembly", min(places, key=places.__getitem__))

    interfaces = _joined(
        _rows("interfaces", entry_id), "interface_id", "interface_calls", "interface_support"
    )
    interfaces.sort(key=lambda row: row["interface_id"])
    interface = _chosen(interfaces, "interface", _interface_at_issue(assembly))
    sites = _sites(interface) if interface else {}
    residues = _residues(interface, sites) if interface else []
    relatives = catalogue().rows(RELATIVES_SQL, entry=entry_id)

    if table := request.args.get("csv"):
        tables = {
            "assemblies": assemblies,
            "interfaces": interfaces,
            "residues": residues,
            "relatives": relatives,
        }
        if table not in tables:
            abort(404, f"The tables are {', '.join(tables)}.")
        return csv_download(f"{entry_id}_{table}", tables[table])

    candidates = _joined(_rows("predicted_assemblies", entry_id), "candidate_id", "candidates")
    candidates.sort(key=lambda row: row["rank"])
    candidate = _chosen(candidates, "candidate", _candidate_to_compare(assembly, candidates))
    colour = "site" if request.args.get("colour") == "site" and sites else "b"
    filters = Filters(request.args)
    return render_template(
        "entry.html",
        entry=entry,
        file_is_missing=not is_url(entry["source"]) and not Path(entry["source"]).is_file(),
        proteins=_proteins(entry_id),
        assemblies=assemblies,
        assembly=assembly,
        annotation=next((row["annotation"] for row in _rows("annotations", entry_id)), None),
        decisions=sorted(_rows("review_log", entry_id), key=lambda row: row["decided"], reverse=True),
        candidates=[row for row in candidates if row["rank"] <= CANDIDATES_SHOWN or row is candidate],
        candidate=candidate,
        interfaces=[row for row in interfaces if row["interface_id"] <= INTERFACES_SHOWN or row is interface],
        n_interfaces=len(interfaces),
        interface=interface,
        residues=residues,
        has_sites=bool(sites),
        colour=colour,
        scale=SCALES[colour],
        relatives=relatives[:RELATIVES_SHOWN],
        n_relatives=len(relatives),
        relative_annotations=_forms_by_annotation(relatives),
        scenes={
            "assembly": assembly and assembly_scene(entry_id, "assembly", assembly["assembly_id"]),
            "candidate": candidate and assembly_scene(entry_id, "candidate", candidate["candidate_id"]),
            "interface": interface and interface_scene(interface, residues, sites, colour),
        },
        density=catalogue().density,
        thresholds=catalogue().thresholds,
        list_url=url_for("flags.page", **filters.chosen),  # type: ignore[arg-type]
        filters=filters.chosen,
        next_flag=filters.next_open(places[assembly["assembly_id"]] if assembly else 0),
    )


def _entry(typed: str) -> Record:
    for found in _rows("entries", extended_id(typed)):
        return found
    abort(
        404,
        f"The store has no entry {typed!r}. It may be missing from the mirror, obsolete, or newer than the "
        "last run. The search box also takes UniProt ids and names.",
    )


def _rows(table: str, entry_id: str, columns: str = "*") -> list[Record]:
    return catalogue().rows(f"SELECT {columns} FROM {table} WHERE entry_id = $entry", entry=entry_id)


def _joined(rows: list[Record], key: str, *tables: str) -> list[Record]:
    """Joined here because in SQL the entry's id would not reach every scan under an outer join."""
    for table in tables if rows else ():
        others = {other[key]: other for other in _rows(table, rows[0]["entry_id"])}
        rows = [others.get(row[key], {}) | row for row in rows]
    return rows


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


def _sites(interface: Record) -> dict[tuple[int, int, str], Record]:
    """BindML scores by side, number and insertion code."""
    chains = {"chain1": interface["chain1"], "chain2": interface["chain2"]}
    return {
        (side, row["seq_num"], row["icode"]): row
        for row in catalogue().rows(SITES_SQL, entry=interface["entry_id"], **chains)
        for side, chain in enumerate(chains.values(), 1)
        if row["chain"] == chain
    }


def _residues(interface: Record, sites: dict[tuple[int, int, str], Record]) -> list[Record]:
    rows = catalogue().rows(RESIDUES_SQL, entry=interface["entry_id"], interface=interface["interface_id"])
    unscored = dict.fromkeys(("p_site", "dl_z", "tl_z"))
    return [
        {"chain": interface[f"chain{row['side']}"], **row, **unscored}
        | sites.get((row["side"], row["seq_num"], row["icode"]), {})
        for row in rows
    ]


def _proteins(entry_id: str) -> list[Record]:
    proteins: dict[int, Record] = {}
    for row in _rows("chains", entry_id, "entity, chain, description, uniprot_id"):
        proteins.setdefault(row["entity"], row | {"chains": []})["chains"].append(row["chain"])
    return list(proteins.values())


def _forms_by_annotation(relatives: list[Record]) -> list[tuple[str, int]]:
    """How many other crystal forms carry each annotation, the commonest first."""
    forms: dict[str, set[str]] = {}
    for row in relatives:
        if row["crystal_form"] and row["annotated_as"] and not row["same_crystal_form"]:
            forms.setdefault(row["annotated_as"], set()).add(row["crystal_form"])
    return sorted(((name, len(found)) for name, found in forms.items()), key=lambda pair: (-pair[1], pair[0]))
