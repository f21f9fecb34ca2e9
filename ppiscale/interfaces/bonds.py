"""Hydrogen bonds, salt bridges and disulfides between two chains, atom by atom.

Computed on demand, never in a sweep. The limits are PISA's, and wider than those of the counts in
`interfaces`, which feed the models.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppiscale.structure.chemistry import Trait
from ppiscale.structure.model import AMINO_ACIDS, Atoms, Residues, Structure

HYDROGEN_BOND, SALT_BRIDGE, DISULFIDE = "hydrogen_bond", "salt_bridge", "disulfide"
LONGEST = {HYDROGEN_BOND: 3.9, SALT_BRIDGE: 4.0, DISULFIDE: 2.5}  # Å between heavy atoms
CLASH = 2.0  # Å; polar atoms any closer are in each other's place
COVALENT = 1.9  # Å; reaches C-S and P-O, but no atom two bonds away


@dataclass(frozen=True)
class Bond:
    kind: str
    chain1: str
    residue_name1: str
    seq_num1: int
    icode1: str
    atom1: str
    chain2: str
    residue_name2: str
    seq_num2: int
    icode2: str
    atom2: str
    distance: float  # Å


class Polymer(NamedTuple):
    """A protein or nucleic acid chain, as it lies in the file."""

    id: str
    atoms: Atoms
    residues: Residues
    span: slice  # of `atoms`
    traits: np.ndarray  # of the span's atoms

    @property
    def xyz(self) -> np.ndarray:
        return self.atoms.xyz[self.span]

    def describe(self, index: int) -> tuple[str, str, int, str, str]:
        atom = self.span.start + index
        residue, known = self.atoms.residue[atom], self.residues
        return (
            self.id,
            known.name[residue].decode(),
            int(known.seq_num[residue]),
            known.icode[residue].decode(),
            self.atoms.name[atom].decode(),
        )


def polymers(structure: Structure) -> dict[str, Polymer]:
    """Every protein and nucleic acid chain, by author id."""
    atoms, residues = structure.atoms, structure.residues
    # A histidine beside an acid is taken to be charged.
    ring = (residues.code[atoms.residue] == AMINO_ACIDS.index("H")) & np.isin(atoms.name, [b"ND1", b"NE2"])
    traits = np.where(ring, atoms.traits | np.uint8(Trait.POSITIVE), atoms.traits)
    found = {c.id: Polymer(c.id, atoms, residues, c.atoms, traits[c.atoms]) for c in structure.chains}
    others = structure.others
    # As in PISA, a phosphate's bonds are hydrogen bonds, whatever the partner's charge.
    uncharged = others.atoms.traits & ~np.uint8(Trait.NEGATIVE)
    return found | {
        chain.id: Polymer(chain.id, others.atoms, others.residues, chain.atoms, uncharged[chain.atoms])
        for chain in others.molecules
        if chain.is_nucleic
    }


def find_bonds(first: Polymer, second: Polymer, transform: np.ndarray) -> list[Bond]:
    """The bonds with `second` moved by the (3, 4) or (4, 4) `transform`, by kind and along `first`.

    Each pair of atoms is listed once: a salt bridge is not also a hydrogen bond.
    """
    from scipy.spatial import KDTree  # slow to import

    xyz1, xyz2 = first.xyz, second.xyz @ transform[:3, :3].T + transform[:3, 3]
    reach = max(LONGEST.values())
    pairs = np.sort(KDTree(xyz1).sparse_distance_matrix(KDTree(xyz2), reach, output_type="ndarray"))
    i, j, distance = pairs["i"], pairs["j"], pairs["v"]
    a, b = first.traits[i], second.traits[j]

    def between(one: Trait, other: Trait) -> np.ndarray:
        return ((a & one > 0) & (b & other > 0)) | ((a & other > 0) & (b & one > 0))

    salt = between(Trait.POSITIVE, Trait.NEGATIVE) & (distance > CLASH)
    polar = between(Trait.DONOR, Trait.ACCEPTOR) & (distance > CLASH) & ~salt
    for k in np.flatnonzero(polar):
        polar[k] = _faces(first, xyz1, i[k], xyz2[j[k]]) and _faces(second, xyz2, j[k], xyz1[i[k]])
    kinds = {HYDROGEN_BOND: polar, SALT_BRIDGE: salt, DISULFIDE: between(Trait.THIOL, Trait.THIOL)}
    return [
        Bond(kind, *first.describe(i[k]), *second.describe(j[k]), round(float(distance[k]), 2))
        for kind, found in kinds.items()
        for k in np.flatnonzero(found & (distance <= LONGEST[kind]))
    ]


def _faces(chain: Polymer, xyz: np.ndarray, index: int, partner: np.ndarray) -> bool:
    """Whether the partner lies at 90° or more from each bond that the atom has within its residue."""
    residue = chain.atoms.residue[chain.span.start + index]
    start, stop = chain.residues.first_atom[residue : residue + 2] - chain.span.start
    offsets = xyz[start:stop] - xyz[index]
    bonded = offsets[np.linalg.norm(offsets, axis=1) < COVALENT]
    return bool((bonded @ (partner - xyz[index]) <= 0).all())
