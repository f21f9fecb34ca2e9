"""What a snapshot holds about one entry. It is remembered, so that clicks within a page cost little."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ppiscale.dashboard.live import Source
from ppiscale.store.declare import Record

RELATIVES_SHOWN = 30

Sites = dict[tuple[int, int, str], Record]
"""BindML scores by side, residue number and insertion code."""

RELATIVES_SQL = """
    SELECT * EXCLUDE (entry_id),
        row_number() OVER (PARTITION BY crystal_form ORDER BY relative_id) AS nth_of_form
    FROM relatives WHERE entry_id = $entry"""
# Each crystal form gets a row before any gets a second, so that 300 soaks do not crowd out the rest.
RELATIVES_DIGEST_SQL = f"""
    WITH found AS MATERIALIZED ({RELATIVES_SQL}),
    annotations AS (
        SELECT annotated_as, count(DISTINCT crystal_form) AS forms FROM found
        WHERE NOT same_crystal_form AND crystal_form IS NOT NULL AND annotated_as IS NOT NULL GROUP BY ALL)
    SELECT count(*) AS n,
        arg_min(found, (nth_of_form, same_crystal_form, NOT same_protein, relative_id),
            {RELATIVES_SHOWN}) AS first,
        (SELECT list(annotations ORDER BY forms DESC, annotated_as) FROM annotations) AS annotations
    FROM found"""
RESIDUES_SQL = """
    SELECT side, seq_num, icode, residue_name, buried_area, free_area, b_norm FROM interface_residues
    WHERE entry_id = $entry AND interface_id = $interface ORDER BY side, position, seq_num, icode"""
SITES_SQL = """
    SELECT chain, seq_num, icode, p_site, dl_z, tl_z FROM bindml_residues
    WHERE entry_id = $entry AND chain IN ($chain1, $chain2)"""

# Read one by one and joined in Python: under an outer join, the entry's id would not reach every scan.
COLUMNS = {
    "interfaces": "*",
    "interface_calls": "*",
    "interface_support": "*",
    "assembly_verdicts": "*",
    "assemblies": "* EXCLUDE (transforms, nucleic_transforms, cuts)",
    "entry_verdicts": "*",
    "nucleic_interfaces": "*",
    "ligand_bridges": "*",
    "predicted_assemblies": "*",
    "candidates": "candidate_id, type_ids, chains, operators, nucleic_chains, nucleic_operators, buried_area",
    "chains": "entity, chain, description, uniprot_id",
}


class Facts(NamedTuple):
    entry: Record
    verdict: Record | None
    proteins: list[Record]
    assemblies: list[Record]
    candidates: list[Record]
    interfaces: list[Record]
    nucleic_interfaces: list[Record]
    bridges: list[Record]
    relatives: Record


def rows_of(source: Source, table: str, entry_id: str, columns: str = "*") -> list[Record]:
    return source.rows(f"SELECT {columns} FROM {table} WHERE entry_id = $entry", entry=entry_id)


def facts_of(source: Source, entry_id: str) -> Facts | None:
    return source.remember(("entry", entry_id), lambda: _read_facts(source, entry_id))


def residues_of(source: Source, interface: Record) -> tuple[list[Record], Sites]:
    """The interface's residues, and the scores of its two chains' whole surfaces."""
    key = ("residues", interface["entry_id"], interface["interface_id"])
    return source.remember(key, lambda: _read_residues(source, interface))


def _read_facts(source: Source, entry_id: str) -> Facts | None:
    if not (entries := rows_of(source, "entries", entry_id)):
        return None
    with ThreadPoolExecutor(4) as threads:
        relatives = threads.submit(source.rows, RELATIVES_DIGEST_SQL, entry=entry_id)
        found = threads.map(lambda table: rows_of(source, table, entry_id, COLUMNS[table]), COLUMNS)
        rows = dict(zip(COLUMNS, found, strict=True))

    def joined(key: str, table: str, *others: str) -> list[Record]:
        by_key = {row[key]: row for row in rows[table]}
        for row in (row for other in others for row in rows[other] if row[key] in by_key):
            by_key[row[key]] |= row
        return list(by_key.values())

    proteins: dict[int, Record] = {}
    for row in rows["chains"]:
        proteins.setdefault(row["entity"], row | {"chains": []})["chains"].append(row["chain"])
    assemblies = joined("assembly_id", "assemblies", "assembly_verdicts")
    candidates = joined("candidate_id", "predicted_assemblies", "candidates")
    interfaces = joined("interface_id", "interfaces", "interface_calls", "interface_support")
    assemblies.sort(key=lambda row: (len(row["assembly_id"]), row["assembly_id"]))
    return Facts(
        entries[0],
        next(iter(rows["entry_verdicts"]), None),
        list(proteins.values()),
        assemblies,
        sorted(candidates, key=lambda row: row["rank"]),
        sorted(interfaces, key=lambda row: row["interface_id"]),
        sorted(rows["nucleic_interfaces"], key=lambda row: row["nucleic_interface_id"]),
        sorted(
            rows["ligand_bridges"],
            key=lambda row: (row["kind"] == "buffer", -min(row["area1"], row["area2"])),
        ),
        relatives.result()[0],
    )


def _read_residues(source: Source, interface: Record) -> tuple[list[Record], Sites]:
    entry_id = interface["entry_id"]
    chains = {"chain1": interface["chain1"], "chain2": interface["chain2"]}
    sites = {
        (side, row["seq_num"], row["icode"]): row
        for row in source.rows(SITES_SQL, entry=entry_id, **chains)
        for side, chain in enumerate(chains.values(), 1)
        if row["chain"] == chain
    }
    unscored = dict.fromkeys(("p_site", "dl_z", "tl_z"))
    residues = [
        {"chain": chains[f"chain{row['side']}"], **row, **unscored}
        | sites.get((row["side"], row["seq_num"], row["icode"]), {})
        for row in source.rows(RESIDUES_SQL, entry=entry_id, interface=interface["interface_id"])
    ]
    return residues, sites
