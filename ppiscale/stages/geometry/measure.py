"""One entry's geometry: a file's bytes to the rows of the geometry tables."""

import hashlib
from dataclasses import asdict

import numpy as np

from ppiscale.assemblies.analysis import Analysis, analyse_assemblies
from ppiscale.errors import StructureError
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.search import Interfaces, find_interfaces
from ppiscale.stages.geometry.assembly_rows import as_columns, assembly_tables
from ppiscale.stages.geometry.molecule_rows import molecule_tables
from ppiscale.store.declare import Columns
from ppiscale.structure.model import Structure
from ppiscale.structure.read import read_structure
from ppiscale.structure.read import warm_up as warm_up_reading

__all__ = ["GEOMETRY_VERSION", "GeometryParameters", "measure_entry", "measure_structure", "warm_up"]

# Raise this when a change alters the rows, so that stores measure their entries again.
GEOMETRY_VERSION = 2

_TINY_CRYSTAL = b"""\
REMARK 350 BIOMOLECULE: 1
REMARK 350 APPLY THE FOLLOWING TO CHAINS: A
REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000
REMARK 350   BIOMT2   1  0.000000  1.000000  0.000000        0.00000
REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000
CRYST1    9.000   10.000   10.000  90.00  95.00  90.00 P 1 2 1
ATOM      1  CA  GLY A   1       2.000   0.000   0.000  1.00 10.00           C
ATOM      2  CA  GLY A   2       2.000   3.800   0.000  1.00 20.00           C
TER
ATOM      3  P    DA B   1       2.000   0.000   4.500  1.00 10.00           P
ATOM      4  P    DT B   2       2.000   6.000   4.500  1.00 20.00           P
TER
HETATM    5 ZN    ZN A   3       2.000   1.900   2.500  1.00 20.00          ZN
"""


def warm_up() -> None:
    """Compile or load every kernel, so that workers find them in numba's cache."""
    warm_up_reading()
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
        return {"entries": as_columns([entry | {"status": "skipped", "message": "no protein chain"}])}
    found = find_interfaces(structure, parameters)
    analysis = analyse_assemblies(structure, found)
    entry |= {
        "no_lattice_reason": structure.no_lattice_reason,
        "no_b_reason": structure.no_b_reason,
        "search_cut_short": analysis.candidates.cut_short,
    }
    return {
        "entries": as_columns([entry]),
        "chains": _chain_rows(structure, found),
        "interfaces": _interface_rows(structure, found, analysis),
        "interface_residues": _residue_rows(structure, found),
        "interface_contacts": _contact_rows(analysis),
        **assembly_tables(structure, found, analysis),
        **molecule_tables(structure, found, analysis),
    }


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
    return {**as_columns(rows), "surface_area": found.partners.area}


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
        "operator": found.operator[found.proteins],
        "transform": found.transform[:, :3].reshape(-1, 12),
        "in_lattice": found.in_lattice[found.proteins],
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


def _chain_ids(structure: Structure, indices: np.ndarray) -> list[str]:
    return [structure.chains[index].id for index in indices.tolist()]
