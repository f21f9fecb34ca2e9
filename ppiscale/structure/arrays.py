"""Classified residues to the arrays of `model`."""

from itertools import pairwise
from typing import cast

import numpy as np

from ppiscale.structure.chemistry import describe_atoms, lacks_side_chains
from ppiscale.structure.classify import Classified, Member
from ppiscale.structure.model import UNKNOWN_RESIDUE, Atoms, Chain, Molecule, MoleculeKind, Others, Residues
from ppiscale.structure.other_chemistry import NO_BASE, describe_other_atoms
from ppiscale.structure.records import ranges
from ppiscale.structure.residues import ResidueTable
from ppiscale.structure.scanning import word

# CHARMM's and GROMACS's names for the oxygens of the last residue.
TERMINAL_OXYGENS = {"OT1": "O", "OC1": "O", "O1": "O", "OT2": "OXT", "OC2": "OXT", "O2": "OXT"}


def protein_arrays(classified: Classified) -> tuple[Atoms, Residues, list[Chain], list[Member]]:
    """The chains are in the order of their ids, so that no result depends on their order in the file."""
    members = [member for member in classified.polymers if member.kind == "protein"]
    atoms, residues, slices = _gather(classified.table, members, is_protein=True)
    placed = sorted(zip(members, slices, strict=True), key=lambda pair: pair[0].id)
    entities: dict[str, int] = {}
    chains = [
        Chain(
            id=member.id,
            label_id=member.label_id,
            entity=entities.setdefault(member.sequence, len(entities) + 1),
            sequence=member.sequence,
            description=member.declared.description if member.declared else None,
            uniprot_id=member.declared.uniprot_id if member.declared else None,
            atoms=own_atoms,
            residues=own_residues,
            lacks_side_chains=lacks_side_chains(
                residues.code[own_residues], own_atoms.stop - own_atoms.start
            ),
        )
        for member, (own_atoms, own_residues) in placed
    ]
    return atoms, residues, chains, [member for member, _ in placed]


def other_arrays(classified: Classified, n_entities: int) -> tuple[Others, list[Member]]:
    """Entities are numbered on from the proteins'."""
    nucleic = [member for member in classified.polymers if member.kind != "protein"]
    members = sorted(nucleic, key=lambda m: m.id) + sorted(classified.ligands, key=lambda m: m.id)
    atoms, residues, slices = _gather(classified.table, members, is_protein=False)
    names = residues.name.astype(str).tolist()
    entities: dict[tuple[str, ...], int] = {}
    molecules = []
    for member, (own_atoms, own_residues) in zip(members, slices, strict=True):
        identity = (member.kind, member.sequence) if member.sequence else tuple(names[own_residues])
        molecules.append(
            Molecule(
                kind=cast(MoleculeKind, member.kind),
                id=member.id,
                label_id=member.label_id,
                name="" if member.sequence else names[own_residues.start],
                sequence=member.sequence,
                entity=entities.setdefault(identity, n_entities + len(entities) + 1),
                atoms=own_atoms,
                residues=own_residues,
            )
        )
    return Others(atoms, residues, molecules), members


def _gather(
    table: ResidueTable, members: list[Member], is_protein: bool
) -> tuple[Atoms, Residues, list[tuple[slice, slice]]]:
    """The members one after another, with each one's slices of the atoms and of the residues."""
    records, nothing = table.records, np.empty(0, np.int32)
    chosen = np.concatenate([nothing, *(member.residues for member in members)])
    sizes = table.first[chosen + 1] - table.first[chosen]
    rows, heads = table.rows[ranges(table.first[chosen], sizes)], table.head[chosen]
    first_atom = np.zeros(len(chosen) + 1, np.int32)
    sizes.cumsum(out=first_atom[1:])
    bounds = np.cumsum([0, *(len(member.residues) for member in members)])
    residues = Residues(
        name=records.residue_name[heads].view("S8"),
        code=table.code[chosen] if is_protein else np.full(len(chosen), UNKNOWN_RESIDUE, np.uint8),
        seq_num=table.number[chosen],
        icode=records.icode[heads].astype(np.uint8).view("S1"),
        position=np.concatenate([nothing, *(member.positions for member in members)]),
        first_atom=first_atom,
    )
    names, elements = records.name[rows], table.element[rows]
    if is_protein:
        for last in (bounds[1:] - 1)[table.standard[chosen[bounds[1:] - 1]]].tolist():
            own = slice(first_atom[last], first_atom[last + 1])
            names[own] = [_ARCHIVE_NAMES.get(name, name) for name in names[own].tolist()]
        radius, traits = describe_atoms(residues.code.repeat(sizes), names, elements)
    else:
        bases = table.base[chosen]
        bases[sum(len(member.residues) for member in members if member.sequence) :] = NO_BASE
        radius, traits = describe_other_atoms(bases.repeat(sizes), names, elements)
    atoms = Atoms(
        xyz=records.xyz.take(rows, axis=0),
        b=records.b[rows].astype(np.float32),
        occupancy=records.occupancy[rows].astype(np.float32),
        name=names.view("S8"),
        radius=radius,
        traits=traits,
        residue=np.arange(len(chosen), dtype=np.int32).repeat(sizes),
        element=elements,
    )
    edges = list(zip(first_atom[bounds].tolist(), bounds.tolist(), strict=True))
    return atoms, residues, [(slice(a, b), slice(r, s)) for (a, r), (b, s) in pairwise(edges)]


_ARCHIVE_NAMES = {word(theirs): word(ours) for theirs, ours in TERMINAL_OXYGENS.items()}
