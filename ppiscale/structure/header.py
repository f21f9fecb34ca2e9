"""What a file says about its experiment and its proteins."""

import re
from contextlib import suppress
from datetime import date, datetime

import gemmi

from ppiscale.structure.model import Metadata
from ppiscale.structure.parse import Parsed


def cif_rows(block: gemmi.cif.Block, category: str, *tags: str) -> list[list[str]]:
    """Unquoted values, with an empty string for a missing one. Only the first tag must exist."""
    table = block.find(f"_{category}.", [tags[0], *(f"?{tag}" for tag in tags[1:])])
    try:
        return [[row.str(i).strip() if row.has(i) else "" for i in range(len(tags))] for row in table]
    except UnicodeDecodeError:
        return []


def read_metadata(parsed: Parsed) -> Metadata:
    structure, block = parsed.structure, parsed.block
    resolution = structure.resolution
    if block is None:
        title = _continued(parsed.header, "TITLE ")
        method = _continued(parsed.header, "EXPDTA")
        deposited = _dates(re.findall(r"^HEADER.{44}(\S{9})", parsed.header, re.MULTILINE))
        revisions = _dates(re.findall(r"^REVDAT.{7}(\S{9})", parsed.header, re.MULTILINE))
    else:
        title = " ".join(" ".join(_values(block, "struct", "title")).split())
        method = "; ".join(_values(block, "exptl", "method"))
        deposited = _dates(
            _values(block, "pdbx_database_status", "recvd_initial_deposition_date")
            or _values(block, "database_PDB_rev", "date_original")
        )
        revisions = _dates(
            _values(block, "pdbx_audit_revision_history", "revision_date")
            or _values(block, "database_PDB_rev", "date")
        )
        if not resolution:
            stated = _values(block, "em_3d_reconstruction", "resolution")
            resolution = gemmi.cif.as_number(stated[0]) if stated else 0
    return Metadata(
        title=title or None,
        method=method.upper() or None,
        resolution=resolution if resolution > 0 else None,
        deposited=min(deposited, default=None),
        released=min(revisions, default=None),
        revised=max(revisions, default=None),
    )


def read_protein_names(parsed: Parsed) -> tuple[dict[str, str], dict[str, str]]:
    """Descriptions and UniProt accessions, by entity id (mmCIF) or by chain id (legacy)."""
    if parsed.block is not None:
        references = cif_rows(parsed.block, "struct_ref", "entity_id", "db_name", "pdbx_db_accession")
        return (
            {row[0]: row[1] for row in cif_rows(parsed.block, "entity", "id", "pdbx_description")},
            {entity: code for entity, database, code in reversed(references) if database == "UNP"},
        )
    molecules = re.findall(r"MOLECULE: *([^;]*);.*?CHAIN: *([^;]*)", _continued(parsed.header, "COMPND"))
    references = re.findall(r"^DBREF  .{5}(.).{13}UNP {4}(\w+)", parsed.header, re.MULTILINE)
    return (
        {chain.strip(): name for name, chains in molecules for chain in chains.split(",")},
        dict(reversed(references)),
    )


def is_predicted(parsed: Parsed, metadata: Metadata) -> bool:
    if parsed.block is not None and _values(parsed.block, "ma_qa_metric", "type"):
        return True
    if metadata.method is None:
        return bool(re.search(r"ALPHAFOLD.*PREDICTION|ESMFOLD", metadata.title or "", re.IGNORECASE))
    return "THEORETICAL" in metadata.method


def has_residual_b(parsed: Parsed) -> bool:
    """Whether the B column holds only what is left after TLS refinement."""
    if parsed.block is None:
        return bool(re.search(r"LIKELY RESIDUAL|RESIDUAL (B FACTORS )?ONLY", parsed.header))
    rows = cif_rows(parsed.block, "refine", "entry_id", "pdbx_TLS_residual_ADP_flag", "details")
    return any("RESIDUAL" in flag.upper() or "RESIDUAL ONLY" in text.upper() for _, flag, text in rows)


def _values(block: gemmi.cif.Block, category: str, tag: str) -> list[str]:
    return [value for (value,) in cif_rows(block, category, tag) if value]


def _continued(header: str, record: str) -> str:
    return " ".join(" ".join(re.findall(rf"^{record}.{{4}}(.*)", header, re.MULTILINE)).split())


def _dates(texts: list[str]) -> list[date]:
    dates = []
    for text in texts:
        with suppress(ValueError):
            legacy = text[2:3] == "-"
            dates.append(
                datetime.strptime(text, "%d-%b-%y").date() if legacy else date.fromisoformat(text[:10])
            )
    return dates
