"""Totals of any set of placed chains, and what each pair of them adds."""

from dataclasses import dataclass, replace

import numpy as np

from ppiscale.assemblies.complexes import Complex, Describer
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.search import find_interfaces
from ppiscale.structure.model import Assembly, Structure


@dataclass(frozen=True)
class Placed:
    """A complex, with a row for each pair of its members that touch, directly or through their ligands.

    What a cut between two sets of members buries is the sum over the pairs that cross it.
    """

    complex: Complex
    pairs: np.ndarray  # (n, 2), indices into `complex.polymers`
    buried_area: np.ndarray  # Å², both sides
    solvation_energy: np.ndarray  # kcal/mol
    features: dict[str, np.ndarray]  # of each pair's protein interface; zero where it has none


def measure_placed(structure: Structure, assembly: Assembly, parameters: GeometryParameters) -> Placed:
    """`assembly` need not be one of the structure's. Its ligands are those that belong to its chains."""
    found = find_interfaces(replace(structure, assemblies=[assembly]), parameters)
    describer, (packing, edges, contact) = Describer(found), found.assemblies[0]
    each_once = (np.zeros(len(contact), int), contact, np.ones(len(contact)))
    (built,) = describer.describe([len(packing.chain)], packing.chain, packing.transform, each_once)
    row = contact.clip(max=found.proteins.stop)
    features = {
        name: np.concatenate([values, np.zeros((1, *values.shape[1:]), values.dtype)])[row]
        for name, values in found.measured.features.items()
    }
    return Placed(
        built, edges[:, :2], describer.contact_area[contact], describer.contact_energy[contact], features
    )
