"""Sets of placed chains, and what is said of each: formula, symmetry, operators and totals."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ppiscale.assemblies.symmetry import chain_poses, point_group, stoichiometry
from ppiscale.interfaces.operators import name_transforms
from ppiscale.interfaces.search import Interfaces
from ppiscale.interfaces.solvation import solvation_parameters


class Totals(NamedTuple):
    """Sums over the pairs of molecules that touch, as PISA's are."""

    buried_area: float  # Å², all sides
    surface_area: float  # Å²
    solvation_energy: float  # kcal/mol


@dataclass(frozen=True)
class Complex:
    """Copies of polymers, the proteins first. Each brings its ligands along."""

    polymers: np.ndarray  # bodies of `Solids`
    placements: np.ndarray  # (polymers, 4, 4)
    operators: list[str | None]
    subunits: int
    stoichiometry: str | None
    symmetry: str | None  # of the proteins
    totals: Totals

    @property
    def chains(self) -> np.ndarray:
        return self.polymers[: self.subunits]

    @property
    def transforms(self) -> np.ndarray:
        return self.placements[: self.subunits]


class Describer:
    """What describing the complexes of one structure needs, worked out once."""

    def __init__(self, found: Interfaces) -> None:
        solids, features = found.solids, found.measured.features
        parameters, protein_factor = solvation_parameters()
        structure = solids.structure
        self.found, self.poses = found, chain_poses(structure)
        self.entity = np.array([chain.entity for chain in structure.chains])
        self.kinds = [""] * solids.n_proteins + [
            molecule.kind.upper() for molecule in structure.others.molecules
        ]
        self.contact_area, self.contact_energy = found.buried.sum(axis=1), found.buried @ parameters
        self.contact_area[found.proteins] += 2 * features["area"]
        self.contact_energy[found.proteins] += protein_factor * features["solvation_energy"]
        free = solids.area[: solids.n_polymers]
        if found.ligands:
            free = free + np.bincount(found.ligands.host, found.ligands.area, len(free))
        self.own = (found.own_buried.sum(axis=1), free, found.own_buried @ parameters)

    def describe(
        self,
        sizes: list[int],
        polymers: np.ndarray,
        placements: np.ndarray,
        contacts: tuple[np.ndarray, np.ndarray, np.ndarray],
    ) -> list[Complex]:
        """Consecutive runs of `polymers`, of these sizes. `contacts`: which run has which, how often."""
        solids, n = self.found.solids, len(sizes)
        run = np.repeat(np.arange(n), sizes)
        owner, contact, copies = contacts
        buried, free, energy = (np.bincount(run, values[polymers], n) for values in self.own)
        buried = buried + np.bincount(owner, copies * self.contact_area[contact], n)
        energy = energy + np.bincount(owner, copies * self.contact_energy[contact], n)
        # Area where three molecules meet counts twice, so copies that overlap can bury more than all.
        totals = map(
            Totals, buried.tolist(), (free - buried).clip(min=0).tolist(), energy.tolist(), strict=True
        )
        operators = name_transforms(self.found.contents.packing, placements, solids.bodies.centre[polymers])
        is_protein = polymers < solids.n_proteins
        proteins = polymers * is_protein
        entities, poses = self.entity[proteins], placements @ self.poses[proteins]
        subunits = np.bincount(run[is_protein], minlength=n).tolist()
        complexes = []
        for (a, b), count, total in zip(
            pairwise(np.cumsum([0, *sizes]).tolist()), subunits, totals, strict=True
        ):
            own = slice(a, a + count)
            strands = [self.kinds[body] for body in polymers[own.stop : b].tolist()]
            formula = stoichiometry(entities[own].tolist(), strands) or None
            symmetry = point_group(entities[own], poses[own]) if count else None
            complexes.append(
                Complex(polymers[a:b], placements[a:b], operators[a:b], count, formula, symmetry, total)
            )
        return complexes


def other_copies(found: Interfaces, built: Complex) -> tuple[np.ndarray, np.ndarray]:
    """Its nucleic acids, ligands and metals: indices into `Others.molecules`, and their transforms."""
    solids = found.solids
    bodies, transforms = built.polymers[built.subunits :], built.placements[built.subunits :]
    if found.ligands:
        member, ligand = np.nonzero(built.polymers[:, None] == found.ligands.host)
        bodies = np.concatenate([bodies, solids.n_polymers + ligand])
        transforms = np.concatenate([transforms, built.placements[member] @ found.ligands.transform[ligand]])
    return (bodies - solids.n_proteins).astype(np.int32), transforms
