"""The rows of `assemblies`, `candidates` and `candidate_parts`."""

from typing import Any

import numpy as np

from ppiscale.assemblies.analysis import Analysis
from ppiscale.assemblies.complexes import Complex
from ppiscale.assemblies.deposited import Deposited
from ppiscale.interfaces.search import Interfaces
from ppiscale.store.declare import Columns, Record
from ppiscale.structure.model import Assembly, Structure


def as_columns(rows: list[Record]) -> Columns:
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}


def body_ids(structure: Structure) -> list[str]:
    """The author's chain id of each body of `Solids`."""
    return [chain.id for chain in structure.chains] + [molecule.id for molecule in structure.others.molecules]


def assembly_tables(structure: Structure, found: Interfaces, analysis: Analysis) -> dict[str, Columns]:
    ids, parts, n = body_ids(structure), analysis.parts, found.proteins.stop
    described = {part: _complex_row(ids, built) for part, built in parts.complexes.items()}
    weights = analysis.candidates.moebius.T
    return {
        "assemblies": as_columns(
            [
                _complex_row(ids, deposited.complex)
                | _deposited_row(assembly, deposited, n)
                | {"contested": any(map(deposited.rivals, analysis.deposited))}
                for assembly, deposited in zip(structure.assemblies, analysis.deposited, strict=True)
            ]
        ),
        "candidates": {
            **as_columns([described[row[0]] for row in parts.of_candidate]),
            "candidate_id": np.arange(1, len(weights) + 1),
            "uniform": parts.uniform,
            "type_ids": _nonzero_ids(analysis.candidates.types),
            "interface_ids": _nonzero_ids(parts.holds[:, :n]),
            "term_ids": _nonzero_ids(weights),
            "term_weights": [list(filter(None, row)) for row in weights.tolist()],
        },
        "candidate_parts": _part_rows(structure, analysis, described),
    }


def _part_rows(structure: Structure, analysis: Analysis, described: dict[int, Record]) -> Columns:
    parts, type_ids = analysis.parts, (analysis.type_of + 1).tolist()
    claims: dict[tuple[int, ...], list[tuple[str, set[int]]]] = {}
    for assembly, deposited in zip(structure.assemblies, analysis.deposited, strict=True):
        claim = (assembly.id, set(deposited.candidates.tolist()))
        claims.setdefault(_contents(deposited.complex), []).append(claim)
    rivals = {part: claims.get(_contents(built), []) for part, built in parts.complexes.items()}
    types = {
        part: sorted({type_ids[contact] for contact in contacts if contact < len(type_ids)})
        for part, contacts in parts.contacts.items()
    }
    rows = [
        (index, rank, part) for index, own in enumerate(parts.of_candidate) for rank, part in enumerate(own)
    ]
    return {
        **as_columns([described[part] for _, _, part in rows]),
        "candidate_id": [index + 1 for index, _, _ in rows],
        "part_id": [rank + 1 for _, rank, _ in rows],
        "type_ids": [types[part] for _, _, part in rows],
        "assembly_ids": [
            [name for name, within in rivals[part] if index in within] for index, _, part in rows
        ],
    }


def _contents(built: Complex) -> tuple[int, ...]:
    return tuple(sorted(built.chains.tolist()))


def _deposited_row(assembly: Assembly, deposited: Deposited, n_interfaces: int) -> Record:
    cohesion, contacts = deposited.cohesion, deposited.contacts.tolist()
    packing = cohesion.packing_contact
    return {
        "assembly_id": assembly.id,
        "details": assembly.details,
        "determined_by": _determined_by(assembly),
        "software": assembly.software,
        "evidence": assembly.evidence,
        "n_nucleic_acids": assembly.n_other_polymers,
        "problem": assembly.problem,
        "pieces": cohesion.pieces,
        "closed": deposited.closed,
        "off_lattice_operator": deposited.off_lattice_operator,
        "interface_ids": [contact + 1 for contact in contacts if contact < n_interfaces],
        "cuts": [(cut + 1).tolist() for cut in cohesion.cuts],
        "omitted_type_ids": (deposited.omitted_types + 1).tolist(),
        "unfinished_type_ids": (deposited.unfinished_types + 1).tolist(),
        "nucleic_interface_ids": [
            contact - n_interfaces + 1 for contact in contacts if contact >= n_interfaces
        ],
        "omitted_nucleic_ids": (deposited.omitted_nucleic - n_interfaces + 1).tolist(),
        "nucleic_packing_id": None if packing is None else packing - n_interfaces + 1,
        "candidate_ids": (deposited.candidates + 1).tolist(),
    }


def _complex_row(ids: list[str], built: Complex) -> dict[str, Any]:
    n, chains = built.subunits, [ids[body] for body in built.polymers.tolist()]
    numbers = built.placements[:, :3].astype(np.float32).ravel()
    return {
        "subunits": n,
        "stoichiometry": built.stoichiometry,
        "symmetry": built.symmetry,
        "chains": chains[:n],
        "transforms": numbers[: 12 * n],
        "operators": built.operators[:n],
        "nucleic_chains": chains[n:],
        "nucleic_transforms": numbers[12 * n :],
        "nucleic_operators": built.operators[n:],
        **(built.totals._asdict() if chains else dict.fromkeys(built.totals._fields)),
    }


def _nonzero_ids(matrix: np.ndarray) -> list[list[int]]:
    ids: list[list[int]] = [[] for _ in range(len(matrix))]
    rows, columns = np.nonzero(matrix)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        ids[row].append(column + 1)
    return ids


def _determined_by(assembly: Assembly) -> str:
    return " and ".join(["author"] * assembly.by_author + ["software"] * assembly.by_software) or "unknown"
