"""Which residues are joined along a backbone."""

import numpy as np

from ppiscale.structure.chemistry import find_names, name_keys
from ppiscale.structure.components import AMINO_ACID, NUCLEOTIDE, OTHER
from ppiscale.structure.other_chemistry import IS_METAL
from ppiscale.structure.residues import ResidueTable

LONGEST_BOND = 2.1  # Å; a stretched peptide or phosphate bond, and shorter than any contact
LONGEST_STEP = {AMINO_ACID: 4.3, NUCLEOTIDE: 7.5}  # Å from Cα to Cα or P to P, in a trace
N, CA, C, P, O3, C1, O2, OXT = range(8)
_ROLES = {"N": N, "CA": CA, "C": C, "P": P, "O3'": O3, "O3*": O3, "C1'": C1, "C1*": C1, "O2'": O2, "O2*": O2}
_ROLES |= dict.fromkeys(("OXT", "OT2", "OC2"), OXT)
_KEYS = name_keys(_ROLES)
_ROLE_OF_KEY = np.array([*(_ROLES[name.decode()] for name in _KEYS.view("S8")), OXT + 1])


class Backbone:
    """The atoms by which residues join."""

    def __init__(self, table: ResidueTable) -> None:
        self.table, self.xyz = table, table.records.xyz
        self.sizes = np.diff(table.first)
        self.atom = np.full((OXT + 2, len(table)), -1)  # the record with each role; the last row is spare
        role = _ROLE_OF_KEY[find_names(_KEYS, table.records.name[table.rows])]
        self.atom[role, np.arange(len(table)).repeat(self.sizes)] = table.rows
        self.has = self.atom >= 0
        # A residue of unknown name is what its atoms make it.
        self.family = table.family.copy()
        unknown = self.family == OTHER
        self.family[unknown & self.has[P] & self.has[O3] & self.has[C1]] = NUCLEOTIDE
        self.family[unknown & self.has[N] & self.has[CA] & self.has[C]] = AMINO_ACID

    def linked(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Whether each residue of `before` is bonded to its partner in `after`, as the next of a chain."""
        nucleic = self.family[after] == NUCLEOTIDE
        tail, head = self.atom[np.where(nucleic, O3, C), before], self.atom[np.where(nucleic, P, N), after]
        step = self.xyz.take(tail, axis=0) - self.xyz.take(head, axis=0)
        measurable = (tail >= 0) & (head >= 0)
        linked = measurable & (np.einsum("ij,ij->i", step, step) < LONGEST_BOND**2)
        unusual = ~(measurable & self.table.standard[before] & self.table.standard[after])
        for pair in np.flatnonzero(~linked & unusual).tolist():
            linked[pair] = self.linked_somehow(before[pair], after[pair])
        return linked

    def linked_somehow(self, before: int, after: int) -> bool:
        """The same for caps, chromophores and traces, which lack the usual atoms."""
        family = int(self.family[after])
        if family == self.family[before] != OTHER and min(self.sizes[before], self.sizes[after]) <= 2:
            role = CA if family == AMINO_ACID else P
            if self.has[role, before] and self.has[role, after]:
                return self.distance(before, after) < LONGEST_STEP[family]
        one, two = self._linking_atoms(before, C, O3), self._linking_atoms(after, N, P)
        return bool((((one[:, None] - two) ** 2).sum(axis=2) < LONGEST_BOND**2).any())

    def distance(self, before: int, after: int) -> float:
        """Between the residues' Cα or P atoms, or else their first."""
        one, two = (
            self.xyz[
                next(row for row in (*self.atom[[CA, P], residue], self.table.head[residue]) if row >= 0)
            ]
            for residue in (before, after)
        )
        return float(np.linalg.norm(one - two))

    def _linking_atoms(self, residue: int, *roles: int) -> np.ndarray:
        """A bond to a metal, or to a standard side chain (a glycan), does not continue the chain."""
        rows = self.atom[roles, residue]
        if self.table.standard[residue] and (rows >= 0).any():
            return self.xyz[rows[rows >= 0]]
        rows = self.table.rows_of(residue)
        return self.xyz[rows[~IS_METAL[self.table.element[rows]]]]
