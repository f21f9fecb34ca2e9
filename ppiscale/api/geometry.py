"""An audited file as arrays again, for what its tables do not hold: atoms, ligands and exact operators."""

from typing import NamedTuple

import numpy as np

from ppiscale.api.results import Audit, Part
from ppiscale.assemblies.analysis import analyse_assemblies
from ppiscale.assemblies.complexes import Complex, other_copies
from ppiscale.errors import PpiscaleError
from ppiscale.interfaces.lattice import Packing, Placements, first_equivalent, neighbours
from ppiscale.interfaces.operators import name_transforms
from ppiscale.interfaces.search import find_interfaces
from ppiscale.structure.model import Chain, Molecule
from ppiscale.structure.read import read_structure

UNMOVED = np.eye(4)


class Copy(NamedTuple):
    molecule: Chain | Molecule
    transform: np.ndarray  # (4, 4)
    operator: str | None  # None where it is not one of the crystal's


class Geometry:
    def __init__(self, result: Audit) -> None:
        if result.entry.status != "ok":
            raise PpiscaleError(f"{result.source}: {result.entry.message}")
        self.result, self.structure = result, read_structure(result.data, result.source)
        self.found = find_interfaces(self.structure, result.parameters)
        self.analysis = analyse_assemblies(self.structure, self.found)
        self.molecules: list[Chain | Molecule] = [*self.structure.chains, *self.structure.others.molecules]
        self.deposited = {
            assembly.id: deposited.complex
            for assembly, deposited in zip(self.structure.assemblies, self.analysis.deposited, strict=True)
        }

    def complex(self, part: Part) -> Complex:
        return self.analysis.parts_of(part.candidate_id)[part.part_id - 1]

    def copies(self, built: Complex) -> list[Copy]:
        """Its proteins and nucleic acids in their order, and then its ligands and metals."""
        others, moves = other_copies(self.found, built)
        bodies = np.concatenate([built.chains, others + len(self.structure.chains)])
        transforms = np.concatenate([built.transforms, moves])
        centres = self.found.solids.bodies.centre[bodies]
        operators = name_transforms(self.found.contents.packing, transforms, centres)
        return list(map(Copy, (self.molecules[body] for body in bodies), transforms, operators, strict=True))

    def xyz(self, molecule: Chain | Molecule, transform: np.ndarray = UNMOVED) -> np.ndarray:
        atoms = self.structure.atoms if isinstance(molecule, Chain) else self.structure.others.atoms
        return atoms.xyz[molecule.atoms] @ transform[:3, :3].T + transform[:3, 3]

    def contacts(self, built: Complex) -> np.ndarray:
        """(n, 3) rows: two of its polymers that touch, and which of `found`'s contacts they make."""
        known, bodies = self.found.contacts, self.found.solids.bodies
        packing = Packing.finite(built.polymers, built.placements)
        near = neighbours(packing, bodies, self.result.parameters.reach)
        both = Placements.join([known, packing.placements(near)])
        contact = first_equivalent(both, bodies)[len(known.first) :]
        return np.c_[near[:, :2], contact][contact < len(known.first)]
