"""One entry's geometry: a file's bytes to the rows of the geometry tables."""

import hashlib
from dataclasses import asdict
from typing import Any

import numpy as np

from ppiscale.assemblies.analysis import Analysis, Complex, analyse_assemblies
from ppiscale.errors import StructureError
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.search import Interfaces, find_interfaces
from ppiscale.store.declare import Columns
from ppiscale.structure.model import Assembly, Structure
from ppiscale.structure.read import read_structure

__all__ = ["GEOMETRY_VERSION", "GeometryParameters", "measure_entry", "measure_structure", "warm_up"]

# Raise this when a change alters the rows, so that stores measure their entries again.
GEOMETRY_VERSION = 1

_TINY_CRYSTAL = b"""\
REMARK 350 BIOMOLECULE: 1
REMARK 350 APPLY THE FOLLOWING TO CHAINS: A
REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000
REMARK 350   BIOMT2   1  0.000000  1.000000  0.000000        0.00000
REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000
CRYST1    9.000    8.000    8.000  90.00  95.00  90.00 P 1 2 1
ATOM      1  CA  GLY A   1       2.000   0.000   0.000  1.00 10.00           C
ATOM      2  CA  GLY A   2       2.000   3.800   0.000  1.00 20.00           C
TER
"""


def warm_up() -> None:
    """Compile or load every kernel, so that workers find them in numba's cache."""
    measure_entry(_TINY_CRYSTAL, "warm-up", GeometryParameters(min_area=1))


def sequence_id(sequence: str) -> str:
    return hashlib.blake2b(sequence.encode(), digest_size=12).hexdigest()


def measure_entry(data: bytes, name: str, parameters: GeometryParameters) -> dict[str, Columns]:
    """Rows by table, without `entry_id` and `source`. Raises StructureError for a bad file."""
    structure = read_structure(data, name)
    try:
        return measure_structure(structure, parameters)
    except ValueError as error:
        raise StructureError(f"{name}: {error}") from error


def measure_structure(structure: Structure, parameters: GeometryParameters) -> dict[str, Columns]:
    crystal = structure.crystal
    entry = asdict(structure.metadata) | {
        "status": "ok",
        "space_group": crystal and crystal.space_group,
        "cell": crystal and crystal.cell,
        "n_chains": len(structure.chains),
        "n_atoms": len(structure.atoms.b),
        "n_models": structure.n_models,
    }
    if not structure.chains:
        return {"entries": _columns([entry | {"status": "skipped", "message": "no protein chain"}])}
    found = find_interfaces(structure, parameters)
    analysis = analyse_assemblies(structure, found)
    entry |= {
        "no_lattice_reason": structure.no_lattice_reason,
        "no_b_reason": structure.no_b_reason,
        "search_cut_short": analysis.candidates.cut_short,
    }
    return {
        "entries": _columns([entry]),
        "chains": _chain_rows(structure, found),
        "interfaces": _interface_rows(structure, found, analysis),
        "interface_residues": _residue_rows(structure, found),
        "interface_contacts": _contact_rows(analysis),
        "assemblies": _assembly_rows(structure, analysis),
        "candidates": _candidate_rows(structure, analysis),
    }


def _columns(rows: list[dict[str, Any]]) -> Columns:
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}


def _chain_rows(structure: Structure, found: Interfaces) -> Columns:
    rows = [
        {
            "chain": chain.id,
            "label_id": chain.label_id,
            "entity": chain.entity,
            "description": chain.description,
            "uniprot_id": chain.uniprot_id,
            "sequence": chain.sequence,
            "sequence_id": sequence_id(chain.sequence),
            "lacks_side_chains": chain.lacks_side_chains,
            "n_residues": chain.residues.stop - chain.residues.start,
        }
        for chain in structure.chains
    ]
    return {**_columns(rows), "surface_area": found.partners.area}


def _interface_rows(structure: Structure, found: Interfaces, analysis: Analysis) -> Columns:
    features = found.measured.features
    bare = np.array([chain.lacks_side_chains for chain in structure.chains])
    no_b_reason = structure.no_b_reason or "one chain's B-factors are all equal"
    return {
        **features,
        "interface_id": np.arange(1, len(found.chain1) + 1),
        "type_id": analysis.type_of + 1,
        "chain1": _chain_ids(structure, found.chain1),
        "chain2": _chain_ids(structure, found.chain2),
        "operator": found.operator,
        "transform": found.transform[:, :3].reshape(-1, 12),
        "in_lattice": found.in_lattice,
        "homomeric": ~np.isnan(analysis.rotation),
        "twofold": analysis.twofold,
        "rotation": analysis.rotation,
        "screw": analysis.screw,
        "closes": analysis.builds_finite_parts,
        "symmetric": analysis.symmetric,
        "joins_proteins": analysis.joins_proteins,
        "avidity": analysis.avidity,
        "builds_on": np.where(analysis.builds_on < 0, np.nan, analysis.builds_on + 1),
        "lacks_side_chains": bare[found.chain1] | bare[found.chain2],
        "alternatives": analysis.alternatives,
        "no_b_reason": [no_b_reason if missing else None for missing in np.isnan(features["sum_b"]).tolist()],
    }


def _residue_rows(structure: Structure, found: Interfaces) -> Columns:
    sides = [side for both in found.measured.residues for side in (both[:2], both[2:])]
    if not sides:
        return {}
    index, buried = (np.concatenate(column) for column in zip(*sides, strict=True))
    side = np.repeat(np.arange(len(sides), dtype=np.int32), [len(residues) for residues, _ in sides])
    residues = structure.residues
    return {
        "interface_id": side // 2 + 1,
        "side": side % 2 + 1,
        "seq_num": residues.seq_num[index],
        "icode": residues.icode[index],
        "residue_name": residues.name[index],
        "position": residues.position[index],
        "buried_area": buried,
        "free_area": found.partners.residue_area[index],
        "b_norm": found.partners.residue_b[index],
    }


def _contact_rows(analysis: Analysis) -> Columns:
    leaders = np.flatnonzero(analysis.type_of == np.arange(len(analysis.type_of)))
    return {
        "interface_id": leaders + 1,
        "positions1": [analysis.contacts[leader][0] for leader in leaders],
        "positions2": [analysis.contacts[leader][1] for leader in leaders],
    }


def _assembly_rows(structure: Structure, analysis: Analysis) -> Columns:
    return _columns(
        [
            _complex_row(structure, deposited.complex)
            | {
                "assembly_id": assembly.id,
                "details": assembly.details,
                "determined_by": _determined_by(assembly),
                "software": assembly.software,
                "evidence": assembly.evidence,
                "n_nucleic_acids": assembly.n_other_polymers,
                "problem": assembly.problem,
                "contested": any(map(deposited.rivals, analysis.deposited)),
                "pieces": deposited.pieces,
                "interface_ids": (deposited.interfaces + 1).tolist(),
                "cuts": [(cut + 1).tolist() for cut in deposited.cuts],
                "omitted_type_ids": (deposited.omitted_types + 1).tolist(),
                "candidate_ids": (deposited.candidates + 1).tolist(),
            }
            for assembly, deposited in zip(structure.assemblies, analysis.deposited, strict=True)
        ]
    )


def _candidate_rows(structure: Structure, analysis: Analysis) -> Columns:
    candidates = analysis.candidates
    weights = candidates.moebius.T.tolist()
    return {
        **_columns([_complex_row(structure, largest) for largest in analysis.complexes]),
        "candidate_id": np.arange(1, len(weights) + 1),
        "uniform": candidates.uniform,
        "type_ids": [_nonzero_ids(row) for row in candidates.types.tolist()],
        "term_ids": [_nonzero_ids(row) for row in weights],
        "term_weights": [list(filter(None, row)) for row in weights],
    }


def _complex_row(structure: Structure, built: Complex) -> dict[str, Any]:
    exists = len(built.chains) > 0
    return {
        "subunits": len(built.chains),
        "stoichiometry": built.stoichiometry if exists else None,
        "symmetry": built.symmetry if exists else None,
        "chains": _chain_ids(structure, built.chains),
        "transforms": built.transforms[:, :3].astype(np.float32).ravel(),
    }


def _nonzero_ids(values: list[int]) -> list[int]:
    return [number for number, value in enumerate(values, 1) if value]


def _chain_ids(structure: Structure, indices: np.ndarray) -> list[str]:
    return [structure.chains[index].id for index in indices.tolist()]


def _determined_by(assembly: Assembly) -> str:
    return " and ".join(["author"] * assembly.by_author + ["software"] * assembly.by_software) or "unknown"
