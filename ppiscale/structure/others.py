"""Nucleic acids, ligands, metals and waters as arrays."""

import gemmi
import numpy as np

from ppiscale.structure.model import UNKNOWN_RESIDUE, Atoms, Chain, Molecule, MoleculeKind, Others, Residues
from ppiscale.structure.other_chemistry import BASES, NO_BASE, base_letter, describe_other_atoms

NUCLEIC: dict[gemmi.PolymerType, MoleculeKind] = {
    gemmi.PolymerType.Dna: "dna",
    gemmi.PolymerType.DnaRnaHybrid: "dna",
    gemmi.PolymerType.Rna: "rna",
}


def read_others(structure: gemmi.Structure, chains: list[Chain]) -> tuple[Others, np.ndarray]:
    proteins = {chain.label_id for chain in chains}
    found, waters = [], []
    for chain in structure[0]:
        for span in chain.subchains():
            if span[0].is_water():
                waters += [residue[0].pos.tolist() for residue in span.first_conformer() if len(residue)]
            elif span.subchain_id() not in proteins and (kept := list(filter(len, span.first_conformer()))):
                kind: MoleculeKind = (
                    "metal" if len(kept[0]) == 1 and kept[0][0].element.is_metal else "ligand"
                )
                if kept[0].entity_type == gemmi.EntityType.Polymer:
                    kind = NUCLEIC.get(span.check_polymer_type(), kind)
                found.append((kind, chain.name, span.subchain_id(), kept))
    found.sort(key=lambda item: (item[0] not in NUCLEIC.values(), item[1]))
    molecules, residues, atoms, bases = [], [], [], []
    entities: dict[tuple[str, ...], int] = {}
    for kind, chain_id, label, kept in found:
        nucleic, first_atom, first_residue = kind in NUCLEIC.values(), len(atoms), len(residues)
        for position, residue in enumerate(kept, 1):
            bases.append(BASES.index(base_letter(residue.name)) if nucleic else NO_BASE)
            residues.append((residue, position, len(atoms)))
            atoms += [(atom, len(residues) - 1) for atom in residue.first_conformer()]
        entity = entities.setdefault(tuple(r.name for r in kept), len(chains) + len(entities) + 1)
        sequence = "".join(base_letter(residue.name) for residue in kept) if nucleic else ""
        slices = slice(first_atom, len(atoms)), slice(first_residue, len(residues))
        molecules.append(
            Molecule(kind, chain_id, label, "" if nucleic else kept[0].name, sequence, entity, *slices)
        )
    names = np.array([atom.name for atom, _ in atoms], "S8")
    elements = np.array([atom.element.atomic_number for atom, _ in atoms], np.uint8)
    index = np.array([index for _, index in atoms], np.int32)
    others = Others(
        Atoms(
            np.array([atom.pos.tolist() for atom, _ in atoms]).reshape(-1, 3),
            np.array([atom.b_iso for atom, _ in atoms], np.float32),
            np.array([atom.occ for atom, _ in atoms], np.float32),
            names,
            *describe_other_atoms(np.array(bases, np.uint8)[index], names, elements),
            index,
            elements,
        ),
        Residues(
            np.array([residue.name for residue, _, _ in residues], "S8"),
            np.full(len(residues), UNKNOWN_RESIDUE, np.uint8),
            np.array([residue.seqid.num for residue, _, _ in residues], np.int32),
            np.array([residue.seqid.icode.strip() for residue, _, _ in residues], "S1"),
            np.array([position for _, position, _ in residues], np.int32),
            np.array([*(first for _, _, first in residues), len(atoms)], np.int32),
        ),
        molecules,
    )
    return others, np.array(waters).reshape(-1, 3)
