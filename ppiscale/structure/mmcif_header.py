"""What an mmCIF block says of its experiment, its polymers and its assemblies."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import date

import gemmi
import numpy as np

from ppiscale.structure.deposited import MATRIX_TAGS, PART_OR_FRAME, expand_expression
from ppiscale.structure.model import Metadata
from ppiscale.structure.origin import is_predicted
from ppiscale.structure.records import Claim, Declared, Header

CRYSTAL_UNIT = "crystal asymmetric unit, crystal frame"
POLYMER_KINDS = {
    gemmi.PolymerType.PeptideL: "protein",
    gemmi.PolymerType.PeptideD: "protein",
    gemmi.PolymerType.Dna: "dna",
    gemmi.PolymerType.DnaRnaHybrid: "dna",
    gemmi.PolymerType.Rna: "rna",
}


def cif_rows(block: gemmi.cif.Block, category: str, *tags: str) -> list[list[str]]:
    """Unquoted values, with an empty string for a missing one. Only the first tag must exist."""
    table = block.find(f"_{category}.", [tags[0], *(f"?{tag}" for tag in tags[1:])])
    rows = (table[index] for index in range(len(table)))  # gemmi's iterators end with a slow C++ exception
    return [[row.str(i).strip() if row.has(i) else "" for i in range(len(tags))] for row in rows]


def cif_values(block: gemmi.cif.Block, category: str, tag: str) -> list[str]:
    column = block.find_values(f"_{category}.{tag}")
    return [value for index in range(len(column)) if (value := column.str(index).strip())]


def _cif_mapping(block: gemmi.cif.Block, category: str, tag: str) -> dict[str, str]:
    return {row[0]: row[1] for row in cif_rows(block, category, "id", tag)}


def read_mmcif_header(
    block: gemmi.cif.Block, entities_by_label: Callable[[], dict[str, str]], as_released: bool
) -> Header:
    """`entities_by_label` reads them from the atoms, and is called only where `_struct_asym` is absent."""
    stated = gemmi.make_structure_from_block(block)
    if not stated.spacegroup_hm:
        stated.spacegroup_hm = "".join(cif_values(block, "space_group", "name_H-M_alt")[:1])
    metadata = _metadata(block, stated.resolution)
    labels = _cif_mapping(block, "struct_asym", "entity_id")
    polymers, non_polymers = _entities(
        block, stated, labels or (entities_by_label() if len(stated.entities) else {})
    )
    claims = _claims(block)
    units = [c.generators for c in claims if (c.details or "").lower() == CRYSTAL_UNIT]
    refinement = cif_rows(block, "refine", "entry_id", "pdbx_TLS_residual_ADP_flag", "details")
    programs = " ".join([metadata.title or "", *cif_values(block, "software", "name")])
    return Header(
        legacy=False,
        metadata=metadata,
        stated=stated,
        polymers=polymers,
        non_polymers=non_polymers,
        claims=[claim for claim in claims if not PART_OR_FRAME.search(claim.details or "")],
        crystal_unit=np.concatenate([moved for _, moved in units[0]]) if units and units[0] else None,
        as_released=as_released,
        predicted=bool(
            block.find_values("_ma_qa_metric.type") or block.find_values("_ma_model_list.ordinal_id")
        )
        or is_predicted(metadata.method, programs),
        residual_b=any(
            "RESIDUAL" in flag.upper() or "RESIDUAL ONLY" in text.upper() for _, flag, text in refinement
        ),
    )


def _metadata(block: gemmi.cif.Block, resolution: float) -> Metadata:
    deposited = _dates(
        cif_values(block, "pdbx_database_status", "recvd_initial_deposition_date")
        or cif_values(block, "database_PDB_rev", "date_original")
    )
    revisions = _dates(
        cif_values(block, "pdbx_audit_revision_history", "revision_date")
        or cif_values(block, "database_PDB_rev", "date")
    )
    if not resolution and (of_map := cif_values(block, "em_3d_reconstruction", "resolution")):
        resolution = gemmi.cif.as_number(of_map[0])
    return Metadata(
        title=" ".join(" ".join(cif_values(block, "struct", "title")).split()) or None,
        method="; ".join(cif_values(block, "exptl", "method")).upper() or None,
        resolution=resolution if resolution > 0 else None,
        deposited=min(deposited, default=None),
        released=min(revisions, default=None),
        revised=max(revisions, default=None),
    )


def _dates(texts: list[str]) -> list[date]:
    dates = []
    for text in texts:
        with suppress(ValueError):
            dates.append(date.fromisoformat(text[:10]))
    return dates


def _entities(
    block: gemmi.cif.Block, stated: gemmi.Structure, labels: dict[str, str]
) -> tuple[dict[str, Declared], set[str]]:
    """The polymers by label, and the labels of everything else that the header lists."""
    descriptions = _cif_mapping(block, "entity", "pdbx_description")
    references = cif_rows(block, "struct_ref", "entity_id", "db_name", "pdbx_db_accession")
    accessions = {key: code for key, database, code in reversed(references) if database == "UNP"}
    polymers, others = {}, set()
    for index in range(len(stated.entities)):
        entity = stated.entities[index]
        if entity.entity_type == gemmi.EntityType.Polymer:
            polymers[entity.name] = Declared(
                entity.full_sequence,
                POLYMER_KINDS.get(entity.polymer_type),
                descriptions.get(entity.name) or None,
                accessions.get(entity.name) or None,
            )
        elif entity.entity_type != gemmi.EntityType.Unknown:
            others.add(entity.name)
    return (
        {label: polymers[entity] for label, entity in labels.items() if entity in polymers},
        {label for label, entity in labels.items() if entity in others},
    )


def _claims(block: gemmi.cif.Block) -> list[Claim]:
    """Read here because gemmi ignores operator products and drops unknown `details`."""
    operators = {
        row[0]: np.array([*map(gemmi.cif.as_number, row[1:]), 0, 0, 0, 1]).reshape(4, 4)
        for row in cif_rows(block, "pdbx_struct_oper_list", "id", *MATRIX_TAGS)
    }
    expressions: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
    evidence: dict[str, list[str]] = defaultdict(list)
    for key, expression, chains in cif_rows(
        block, "pdbx_struct_assembly_gen", "assembly_id", "oper_expression", "asym_id_list"
    ):
        expressions[key].append((re.findall(r"[^,\s]+", chains), expression))
    for key, support in cif_rows(
        block, "pdbx_struct_assembly_auth_evidence", "assembly_id", "experimental_support"
    ):
        if support.lower() not in ("", "none", *evidence[key]):
            evidence[key].append(support.lower())
    claims = {}
    for key, details, software, count in cif_rows(
        block, "pdbx_struct_assembly", "id", "details", "method_details", "oligomeric_count"
    ):
        try:
            generators = [(chains, expand_expression(text, operators)) for chains, text in expressions[key]]
            problem = None
        except ValueError as error:
            generators, problem = [], str(error)
        claims[key] = Claim(
            id=key,
            details=details or None,
            by_author="author" in details.lower(),
            by_software="software" in details.lower(),
            software=software or None,
            evidence=tuple(evidence[key]),
            n_polymers=int(count) if count.isdecimal() else None,
            generators=generators,
            problem=problem,
        )
    return list(claims.values())
