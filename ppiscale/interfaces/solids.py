"""Contacts in which a nucleic acid or a ligand takes part.

Every molecule is a body: the protein chains first, then `Others.molecules` in their order. So the polymers
come before the ligands.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ppiscale.interfaces.bodies import Bodies
from ppiscale.interfaces.caps import visible_table
from ppiscale.interfaces.measure import MAX_PAIRS, Partners
from ppiscale.interfaces.pairs import buried_areas, find_pairs, make_side
from ppiscale.interfaces.solvation import CLASSES, other_classes, protein_classes
from ppiscale.interfaces.surface import Surfaces, prepare
from ppiscale.jit import jit
from ppiscale.structure.model import Others, Structure
from ppiscale.structure.other_chemistry import IS_METAL

# Distances between heavy atoms, in Å. Stacked bases are 3.4 apart, so they never count as a pair.
BASE_PAIR, COORDINATION, COVALENT = 3.25, 2.9, 2.0
METAL, LONE_PAIR, PURINE_N1, PYRIMIDINE_N3 = 1, 2, 4, 8
BASE_PAIRS, BONDED_RESIDUES, CLASHES, OVERLAPS = range(4)

# The tabulated radii of these elements are those of neutral atoms. As ions they bury PISA's areas with these.
ION_RADII = {11: 1.4, 12: 1.5, 19: 1.4, 20: 1.2, 25: 1.5, 26: 1.7}  # Na, Mg, K, Ca, Mn, Fe

_ION_RADIUS = np.array([ION_RADII.get(number, 0) for number in range(len(IS_METAL))], np.float32)
_ROLE_OF_ELEMENT = IS_METAL.astype(np.uint8) * METAL
_ROLE_OF_ELEMENT[[7, 8, 16]] = LONE_PAIR


class Touching(NamedTuple):
    """Placements that bury some area. Every array has one row for each."""

    placement: np.ndarray  # index into the placements given
    buried: np.ndarray  # (n, classes), Å² on both sides by class of atom
    counts: np.ndarray  # (n, 4): base pairs, the first side's bonded residues, clashes, overlaps

    @property
    def area(self) -> np.ndarray:
        """Per side."""
        return self.buried.sum(axis=1) / 2

    def take(self, rows: np.ndarray) -> Touching:
        return Touching(self.placement[rows], self.buried[rows], self.counts[rows])


class Solids:
    """All of a structure's molecules, each measured alone once."""

    def __init__(self, structure: Structure, proteins: Partners) -> None:
        others = structure.others
        self.structure, self.reach = structure, float(proteins.parameters.reach)
        self.n_proteins = len(structure.chains)
        self.n_polymers = self.n_proteins + sum(molecule.is_nucleic for molecule in others.molecules)
        self.bodies, self.surfaces, self.area = proteins.bodies, proteins.surfaces, proteins.area
        if not others.molecules:
            return
        groups: list[Any] = [[molecule] for molecule in others.molecules]
        ionic = _ION_RADIUS[others.atoms.element]
        atoms = replace(others.atoms, radius=np.where(ionic > 0, ionic, others.atoms.radius))
        alone = replace(structure, atoms=atoms, residues=others.residues, chains=[])
        bodies, surfaces = prepare(alone, groups, self.reach)
        self.bodies = _join(proteins.bodies, bodies)
        self.surfaces = Surfaces(*map(np.concatenate, zip(proteins.surfaces, surfaces, strict=True)))
        self.area = np.concatenate([proteins.area, np.add.reduceat(surfaces.area, bodies.first_slot[:-1])])
        self.classes = np.concatenate(
            [protein_classes(proteins.surfaces.traits), other_classes(others)[bodies.atom]]
        )
        self.roles = np.concatenate(
            [_ROLE_OF_ELEMENT[structure.atoms.element[proteins.bodies.atom]], _roles(others)[bodies.atom]]
        )

    def measure(self, first: np.ndarray, second: np.ndarray, transforms: np.ndarray) -> Touching:
        """Measure body `first[k]` against body `second[k]` moved by `transforms[k]`."""
        found = Touching(
            np.zeros(len(first), np.int64),
            np.zeros((len(first), len(CLASSES))),
            np.zeros((len(first), 4), np.int64),
        )
        if not len(first):
            return found
        count = _measure_all(
            self.bodies,
            self.surfaces,
            visible_table(),
            self.classes,
            self.roles,
            np.array([first, second], np.int64),
            self._placements(first, second, transforms),
            self.reach,
            *found,
        )
        return Touching(*(column[:count] for column in found))

    def buried_residues(
        self, first: int, second: int, transform: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each side of one contact: the residues that lose area, how much, and how much they have alone.

        They index `Structure.residues` for a protein, and `Others.residues` for anything else.
        """
        placement = self._placements(np.array([first]), np.array([second]), transform[None])[0]
        slots, offsets = np.empty((2, 1 << 13), np.int64), np.empty((1 << 13, 3))
        while (count := find_pairs(self.bodies, first, second, placement, self.reach, slots, offsets)) < 0:
            slots, offsets = np.empty((2, 4 * len(offsets)), np.int64), np.empty((4 * len(offsets), 3))
        reverse = np.zeros((4, 4))
        reverse[:3, :3] = -placement[:3, :3].T
        sides, residue = [], self.surfaces.residue
        for index, (body, turn) in enumerate(((first, np.eye(4)), (second, reverse))):
            own = slice(*self.bodies.first_slot[body : body + 2])
            free = np.bincount(residue[own], self.surfaces.area[own])
            lost = np.zeros(len(free))
            if count:
                side = make_side(slots[index, :count])
                areas, _ = buried_areas(
                    self.surfaces, visible_table(), side, slots[1 - index], offsets[:count], turn
                )
                np.add.at(lost, residue[side.slot], areas)
            listed = np.flatnonzero(lost)
            sides.append((listed, lost[listed], free[listed]))
        return sides

    def _placements(self, first: np.ndarray, second: np.ndarray, transforms: np.ndarray) -> np.ndarray:
        frame = self.bodies.frame
        return frame[first] @ transforms @ np.linalg.inv(frame)[second]


def _join(one: Bodies, two: Bodies) -> Bodies:
    slots, cells = len(one.atom), int(one.first_cell[-1])
    starts = {"first_slot": slots, "first_cell": cells, "cell_start": slots}
    return Bodies(
        *(
            np.concatenate([a[:-1], b + starts[name]])
            if name in starts
            else np.concatenate([a, b], axis=int(name == "xyz"))
            for name, a, b in zip(Bodies._fields, one, two, strict=True)
        )
    )


def _roles(others: Others) -> np.ndarray:
    atoms = others.atoms
    roles = _ROLE_OF_ELEMENT[atoms.element]
    if others.molecules[0].is_nucleic:
        purine = np.isin(atoms.residue, atoms.residue[atoms.name == b"N9"])
        roles[purine & (atoms.name == b"N1")] |= PURINE_N1
        roles[~purine & (atoms.name == b"N3")] |= PYRIMIDINE_N3
    return roles


@jit
def _measure_all(
    bodies: Bodies,
    surfaces: Surfaces,
    table: np.ndarray,
    classes: np.ndarray,
    roles: np.ndarray,
    partners: np.ndarray,
    placements: np.ndarray,
    reach: float,
    touching: np.ndarray,
    buried: np.ndarray,
    counts: np.ndarray,
) -> int:
    slots, offsets = np.empty((2, 1 << 13), np.int64), np.empty((1 << 13, 3))
    bonded_in = np.zeros(len(roles), np.int32)  # for each residue, the latest contact that counted it
    turn, kept = np.zeros((4, 4)), 0
    for index in range(len(placements)):
        placement = placements[index]
        while True:
            count = find_pairs(
                bodies, partners[0, index], partners[1, index], placement, reach, slots, offsets
            )
            if count >= 0:
                break
            if len(offsets) > MAX_PAIRS:
                raise ValueError("two molecules lie on top of each other, with too many atoms in one place")
            slots, offsets = np.empty((2, 4 * len(offsets)), np.int64), np.empty((4 * len(offsets), 3))
        if count == 0:
            continue
        total = 0.0
        for which in range(2):
            for row in range(3):
                for column in range(3):
                    turn[row, column] = -placement[column, row] if which else 1.0 * (row == column)
            side = make_side(slots[which, :count])
            lost, _ = buried_areas(surfaces, table, side, slots[1 - which], offsets[:count], turn)
            for member in range(len(lost)):
                buried[kept, classes[side.slot[member]]] += lost[member]
                total += lost[member]
        if total == 0:
            continue
        for pair in range(count):
            squared = offsets[pair, 0] ** 2 + offsets[pair, 1] ** 2 + offsets[pair, 2] ** 2
            if squared >= BASE_PAIR**2:
                continue
            i, j = slots[0, pair], slots[1, pair]
            either = roles[i] | roles[j]
            bonded = squared < COORDINATION**2 and either & (METAL | LONE_PAIR) == METAL | LONE_PAIR
            if squared < COVALENT**2 and not bonded:
                bonded = surfaces.occupancy[i] + surfaces.occupancy[j] >= 1.01
                counts[kept, CLASHES if bonded else OVERLAPS] += 1
            elif either & (PURINE_N1 | PYRIMIDINE_N3) == PURINE_N1 | PYRIMIDINE_N3:
                counts[kept, BASE_PAIRS] += 1
            if bonded and bonded_in[surfaces.residue[i]] <= kept:
                bonded_in[surfaces.residue[i]] = kept + 1
                counts[kept, BONDED_RESIDUES] += 1
        touching[kept] = index
        kept += 1
    return kept
