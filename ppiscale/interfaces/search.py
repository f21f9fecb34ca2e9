"""Find every unique interface of a structure: in its lattice, and in its deposited assemblies."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.lattice import Packing, Placements, first_equivalent, is_identity, neighbours
from ppiscale.interfaces.ligands import Bridge, Ligands, place_ligands
from ppiscale.interfaces.measure import Measured, Partners
from ppiscale.interfaces.operators import name_transforms
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.solids import Solids, Touching
from ppiscale.interfaces.solvation import CLASSES
from ppiscale.structure.model import Assembly, Structure


class Graph(NamedTuple):
    """A packing of protein and nucleic-acid chains, and the contacts between its units."""

    packing: Packing
    edges: np.ndarray  # (n, 6): unit, other unit, and the operator and cell shift that move the other
    interface: np.ndarray  # (n,), index into the contacts of `Interfaces`


@dataclass(frozen=True)
class Interfaces:
    """A structure's unique contacts between polymers, which are numbered as the bodies of `Solids`.

    The protein interfaces come first, then those of nucleic acids, each largest first. Last come the pairs
    that touch only through their ligands.
    """

    partners: Partners
    solids: Solids
    measured: Measured  # the protein interfaces
    nucleic: Touching
    contacts: Placements
    in_lattice: np.ndarray
    operator: list[str]
    buried: np.ndarray  # (contacts, classes), Å² that nucleic acids and ligands add to each
    own_buried: np.ndarray  # (polymers, classes), Å² between each and its own ligands
    ligands: Ligands | None
    bridges: list[tuple[Bridge, int]]  # each with its contact
    contents: Graph  # the lattice or, without one, the chains in the file
    assemblies: list[Graph]  # one for each deposited assembly

    @property
    def proteins(self) -> slice:
        """The contacts that are protein interfaces."""
        return slice(0, len(self.measured.placement))

    @property
    def nucleics(self) -> slice:
        return slice(self.proteins.stop, self.proteins.stop + len(self.nucleic.placement))

    @property
    def chain1(self) -> np.ndarray:
        return self.contacts.first[self.proteins]

    @property
    def chain2(self) -> np.ndarray:
        return self.contacts.second[self.proteins]

    @property
    def transform(self) -> np.ndarray:
        return self.contacts.transform[self.proteins]


def find_interfaces(structure: Structure, parameters: GeometryParameters) -> Interfaces:
    """Pairs related by strict NCS or by an assembly's operators are measured, and listed, once."""
    partners = Partners(structure, [[chain] for chain in structure.chains], parameters)
    solids = Solids(structure, partners)
    bodies = solids.bodies
    packings = [_contents(solids), *(_assembly(solids, assembly) for assembly in structure.assemblies)]
    near = [neighbours(packing, bodies, parameters.reach) for packing in packings]
    pieces = [packing.placements(rows) for packing, rows in zip(packings, near, strict=True)]
    ligands = None
    if len(solids.area) > solids.n_polymers:
        ligands = place_ligands(solids, _surroundings(solids, packings))
        pieces += [ligands.contacts, ligands.bridged]
    placements = Placements.join(pieces)
    equivalent = first_equivalent(placements, bodies)
    bounds = np.cumsum([0, *(len(piece.first) for piece in pieces)]).tolist()
    listed = bounds[len(packings)]

    unique = np.flatnonzero(equivalent[:listed] == np.arange(listed))
    is_protein = placements.second[unique] < solids.n_proteins
    of_proteins, of_nucleics = unique[is_protein], unique[~is_protein]
    measured = partners.measure(*placements.take(of_proteins))
    nucleic = solids.measure(*placements.take(of_nucleics))
    order = np.argsort(-nucleic.area.round(6), kind="stable")
    nucleic = nucleic.take(order[: np.count_nonzero(nucleic.area > parameters.min_area)])
    chosen = np.concatenate([of_proteins[measured.placement], of_nucleics[nucleic.placement]])
    n_interfaces = len(chosen)

    if ligands:
        own = (ligands.contacts.first == ligands.contacts.second) & is_identity(
            ligands.contacts.transform, bodies.centre[ligands.contacts.first]
        )
        through_ligands = np.zeros(len(equivalent), bool)
        through_ligands[equivalent[listed : bounds[-2]][~own]] = True
        through_ligands[equivalent[bounds[-2] :]] = True
        through_ligands[chosen] = False
        chosen = np.concatenate([chosen, np.flatnonzero(through_ligands)])
    contact_of = np.full(len(equivalent), -1)
    contact_of[chosen] = np.arange(len(chosen))
    by_piece = np.split(contact_of[equivalent], bounds[1:-1])

    buried, own_buried = np.zeros((len(chosen), len(CLASSES))), np.zeros((solids.n_polymers, len(CLASSES)))
    buried[len(measured.placement) : n_interfaces] = nucleic.buried
    bridges: dict[tuple[int, int], tuple[Bridge, int]] = {}
    if ligands:
        np.add.at(buried, by_piece[-2][~own], ligands.buried[~own])
        np.add.at(own_buried, ligands.contacts.first[own], ligands.buried[own])
        # A metal on a three-fold axis bridges three copies of one interface.
        for bridge, contact in zip(ligands.bridges, by_piece[-1].tolist(), strict=True):
            bridges.setdefault((contact, bridge.molecule), (bridge, contact))
    graphs = [
        Graph(packing, rows[found >= 0], found[found >= 0])
        for packing, rows, found in zip(packings, near, by_piece, strict=False)
    ]
    contacts = placements.take(chosen)
    in_lattice = ((chosen < bounds[1]) | (chosen >= listed)) & packings[0].periodic
    names = name_transforms(packings[0], contacts.transform, bodies.centre[contacts.second])
    operators = [
        name or ("ncs" if periodic else "assembly")
        for name, periodic in zip(names, in_lattice.tolist(), strict=True)
    ]
    return Interfaces(
        partners,
        solids,
        measured,
        nucleic,
        contacts,
        in_lattice,
        operators,
        buried,
        own_buried,
        ligands,
        [bridges[key] for key in sorted(bridges)],
        graphs[0],
        graphs[1:],
    )


def _contents(solids: Solids) -> Packing:
    chains, crystal = np.arange(solids.n_polymers, dtype=np.int32), solids.structure.crystal
    if crystal is None:
        return Packing.finite(chains, np.tile(np.eye(4), (len(chains), 1, 1)))
    units = np.tile(chains, len(crystal.ncs))
    return Packing(
        units, crystal.ncs.repeat(len(chains), axis=0), crystal.operators, crystal.to_fractional, True
    )


def _assembly(solids: Solids, assembly: Assembly) -> Packing:
    """Its protein chains, then its nucleic acids."""
    if solids.n_polymers == solids.n_proteins:
        return Packing.finite(assembly.chains, assembly.transforms)
    bodies = assembly.other_molecules + np.int32(solids.n_proteins)
    nucleic = bodies < solids.n_polymers
    return Packing.finite(
        np.concatenate([assembly.chains, bodies[nucleic]]),
        np.concatenate([assembly.transforms, assembly.other_transforms[nucleic]]),
    )


def _surroundings(solids: Solids, packings: list[Packing]) -> Packing:
    """The polymers around the file's ligands: the lattice, or else the file within its largest assembly."""
    contents, largest = packings[0], max(packings, key=lambda packing: len(packing.chain))
    if contents.periodic or largest is contents:
        return contents
    transforms = np.linalg.inv(largest.transform[0]) @ largest.transform
    moved = ~is_identity(transforms, solids.bodies.centre[largest.chain])
    return Packing.finite(
        np.concatenate([contents.chain, largest.chain[moved]]),
        np.concatenate([contents.transform, transforms[moved]]),
    )
