"""The rows of `nucleic_interfaces` and `ligand_bridges`."""

import numpy as np

from ppiscale.assemblies.analysis import Analysis
from ppiscale.interfaces.search import Interfaces
from ppiscale.interfaces.solids import BASE_PAIRS, CLASHES
from ppiscale.interfaces.solvation import solvation_parameters
from ppiscale.stages.geometry.assembly_rows import as_columns, body_ids
from ppiscale.store.declare import Columns
from ppiscale.structure.model import Structure


def molecule_tables(structure: Structure, found: Interfaces, analysis: Analysis) -> dict[str, Columns]:
    return {
        "nucleic_interfaces": _nucleic_rows(structure, found, analysis) if analysis.nucleic_roles else {},
        "ligand_bridges": _bridge_rows(structure, found) if found.bridges else {},
    }


def _nucleic_rows(structure: Structure, found: Interfaces, analysis: Analysis) -> Columns:
    own, nucleic, ids = found.nucleics, found.nucleic, body_ids(structure)
    first, second = found.contacts.first[own].tolist(), found.contacts.second[own].tolist()
    kinds = ["protein"] * len(structure.chains) + [molecule.kind for molecule in structure.others.molecules]
    return {
        "nucleic_interface_id": np.arange(1, len(first) + 1),
        "chain1": [ids[body] for body in first],
        "chain2": [ids[body] for body in second],
        "operator": found.operator[own],
        "transform": found.contacts.transform[own, :3].reshape(-1, 12),
        "kind1": [kinds[body] for body in first],
        "kind2": [kinds[body] for body in second],
        "area": nucleic.area,
        "solvation_energy": nucleic.buried @ solvation_parameters()[0],
        "n_base_pairs": nucleic.counts[:, BASE_PAIRS],
        "n_clashes": nucleic.counts[:, CLASHES],
        "in_lattice": found.in_lattice[own],
        "holds": [role != "packing" for role in analysis.nucleic_roles],
        "role": analysis.nucleic_roles,
    }


def _bridge_rows(structure: Structure, found: Interfaces) -> Columns:
    others, rows = structure.others, []
    for bridge, contact in found.bridges:
        molecule = others.molecules[bridge.molecule]
        rows.append(
            {
                "interface_id": contact + 1 if contact < found.proteins.stop else None,
                "chain1": structure.chains[found.contacts.first[contact]].id,
                "chain2": structure.chains[found.contacts.second[contact]].id,
                "operator": found.operator[contact],
                "ligand": molecule.name,
                "ligand_chain": molecule.id,
                "seq_num": int(others.residues.seq_num[molecule.residues.start]),
                "icode": others.residues.icode[molecule.residues.start].decode(errors="replace"),
                "kind": bridge.kind,
                "n_atoms": molecule.atoms.stop - molecule.atoms.start,
                "area1": float(bridge.areas[0]),
                "area2": float(bridge.areas[1]),
                "n_bonded1": int(bridge.bonded[0]),
                "n_bonded2": int(bridge.bonded[1]),
                "n_site_residues": bridge.site_residues,
            }
        )
    return as_columns(rows)
