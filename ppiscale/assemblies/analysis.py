"""From interfaces to their types, the candidate assemblies, and how the deposited ones compare."""

from dataclasses import dataclass

import numpy as np

from ppiscale.assemblies.avidity import avidities
from ppiscale.assemblies.candidates import Candidates, find_candidates
from ppiscale.assemblies.complexes import Complex, Describer
from ppiscale.assemblies.deposited import (
    Cohesion,
    Deposited,
    cohesion,
    contacts_by_type,
    is_closed,
    off_lattice_operator,
)
from ppiscale.assemblies.nucleic import Role, nucleic_roles
from ppiscale.assemblies.parts import Parts, find_parts
from ppiscale.assemblies.symmetry import screw_motions
from ppiscale.assemblies.types import interface_types, protein_links
from ppiscale.assemblies.walk import Links, make_links
from ppiscale.interfaces.lattice import Packing
from ppiscale.interfaces.search import Graph, Interfaces
from ppiscale.structure.model import Structure

# A smaller interface only comes along with others, unless it covers much of a short chain or a ligand
# or a metal site lies across it.
MIN_GENERATOR_AREA, MIN_GENERATOR_SHARE = 250.0, 0.1
MIN_BRIDGE_AREA = 60.0  # Å² per side between that ligand and each chain
# Two partly occupied chains are alternatives, not partners, if much of the shorter one is in the other's
# place; a whole chain gives about 20 pairs a residue. One helix on a two-fold axis is not enough (1LU1).
MIN_OVERLAPS_PER_RESIDUE = 8
MIN_ANGLE, MIN_TWOFOLD_ANGLE, MAX_SCREW = 10.0, 165.0, 3.0  # degrees, degrees, Å


@dataclass(frozen=True)
class Analysis:
    """The arrays have a row for each protein interface."""

    contacts: list[tuple[np.ndarray, np.ndarray]]  # sequence positions of the touching residues
    type_of: np.ndarray
    alternatives: np.ndarray
    joins_proteins: np.ndarray
    avidity: np.ndarray
    builds_on: np.ndarray
    rotation: np.ndarray  # degrees between the two sides; NaN for different proteins
    screw: np.ndarray  # Å
    nucleic_roles: list[Role]
    candidates: Candidates
    parts: Parts
    deposited: list[Deposited]

    @property
    def twofold(self) -> np.ndarray:
        return (self.rotation > MIN_TWOFOLD_ANGLE) & (self.screw < MAX_SCREW)

    @property
    def builds_finite_parts(self) -> np.ndarray:
        return self.candidates.builds_finite_parts[self.type_of]

    @property
    def symmetric(self) -> np.ndarray:
        return self.builds_finite_parts & (self.rotation > MIN_ANGLE) & (self.screw < MAX_SCREW)

    def parts_of(self, candidate_id: int) -> list[Complex]:
        """In the order of their `part_id`."""
        return [self.parts.complexes[part] for part in self.parts.of_candidate[candidate_id - 1]]


def analyse_assemblies(structure: Structure, found: Interfaces) -> Analysis:
    features, n = found.measured.features, found.proteins.stop
    describer = Describer(found)
    entity1, entity2 = describer.entity[found.chain1], describer.entity[found.chain2]
    position = structure.residues.position
    contacts = [(position[pairs >> 32], position[pairs & 0xFFFFFFFF]) for pairs in found.measured.contacts]
    entities = list(zip(entity1.tolist(), entity2.tolist(), strict=True))
    type_of = interface_types(entities, contacts)
    poses = describer.poses
    rotation, screw = screw_motions(poses[found.chain1], found.transform @ poses[found.chain2])
    rotation[entity1 != entity2] = screw[entity1 != entity2] = np.nan

    alternatives = features["n_overlaps"] >= MIN_OVERLAPS_PER_RESIDUE * features["shorter_chain"]
    large = (features["area"] >= MIN_GENERATOR_AREA) | (features["relative_area"] >= MIN_GENERATOR_SHARE)
    for bridge, contact in found.bridges:
        firm = bridge.kind == "metal" or (bridge.kind == "ligand" and min(bridge.areas) >= MIN_BRIDGE_AREA)
        if firm and contact < n:
            large[type_of[contact]] = True
    generates = large & ~alternatives & (type_of == np.arange(n))
    generators = np.flatnonzero(generates)

    # Each nucleic interface is a type of its own. The contacts through ligands share one, which never holds.
    n_types = found.nucleics.stop + 1
    types = np.concatenate([type_of, np.arange(n, len(found.in_lattice)).clip(max=n_types - 1)])
    graph = _widest_graph(found)
    links = make_links(graph, types)
    roles = nucleic_roles(found, graph, links, generators, n_types)
    held = np.zeros(n_types, bool)
    held[found.nucleics] = [role != "packing" for role in roles]

    cohesions = [cohesion(found, assembly, types, held) for assembly in found.assemblies]
    stated = np.array([*(own.tree for own in cohesions), held])
    stated[-1] = stated.any(axis=0)
    candidates = find_candidates(links, generators, held, stated, n)
    parts = find_parts(describer, graph.packing, links, candidates)
    area = np.zeros(max(len(types), n_types))
    area[:n] = features["area"]
    avidity, builds_on = avidities(links, generators, area)

    joinable = generates & candidates.builds_finite_parts
    binding = np.concatenate([np.flatnonzero(joinable), np.flatnonzero(held)])
    deposited = _compare(describer, graph, links, types, generates, binding, cohesions, parts)
    by_type = (protein_links(entities, joinable)[type_of], avidity[type_of], builds_on[type_of])
    return Analysis(
        contacts, type_of, alternatives, *by_type, rotation, screw, roles, candidates, parts, deposited
    )


def _compare(
    describer: Describer,
    graph: Graph,
    links: Links,
    types: np.ndarray,
    generates: np.ndarray,
    binding: np.ndarray,
    cohesions: list[Cohesion],
    parts: Parts,
) -> list[Deposited]:
    """`binding` are the types that could enlarge an assembly: sizeable ones that close, and nucleic ones."""
    found, units, n = describer.found, graph.packing.chain, len(generates)
    if not cohesions:
        return []
    solids, assemblies = found.solids, found.assemblies
    contact = np.concatenate([assembly.interface for assembly in assemblies])
    owner = np.repeat(np.arange(len(assemblies)), [len(assembly.interface) for assembly in assemblies])
    complexes = describer.describe(
        [len(assembly.packing.chain) for assembly in assemblies],
        np.concatenate([assembly.packing.chain for assembly in assemblies]),
        np.concatenate([assembly.packing.transform for assembly in assemblies]),
        (owner, contact, np.ones(len(contact))),
    )
    available = contacts_by_type(links, binding)
    if len(units) > solids.n_polymers:
        # Copies of a chain can have different neighbours, as in a giant virus (1M4X): ask for what all have.
        order = np.argsort(units)
        available = np.minimum.reduceat(
            available[order], np.searchsorted(units[order], np.arange(solids.n_polymers))
        )
    else:
        available = available[np.argsort(units)]
    sizeable = np.flatnonzero(generates[types[:n]])
    deposited = []
    for assembly, built, own in zip(assemblies, complexes, cohesions, strict=True):
        contacts = np.flatnonzero(
            np.bincount(assembly.interface, minlength=len(types))[: found.nucleics.stop]
        )
        stated = np.zeros(len(types) + 1, bool)
        stated[types[contacts]] = True
        leading_out = binding[
            (contacts_by_type(own.links, binding) < available[built.polymers] - 0.25).any(axis=0)
        ]
        of_proteins = leading_out[leading_out < n]
        has_chain = np.zeros(solids.n_polymers, bool)
        has_chain[built.chains] = True
        needed = contacts if own.packing_contact is not None else contacts[contacts < n]
        same_size = (parts.subunits[:, has_chain[units]] == built.subunits).all(axis=1)
        matching = same_size & parts.holds[:, needed].all(axis=1) & (own.pieces == 1)
        deposited.append(
            Deposited(
                built,
                own,
                contacts,
                of_proteins[~stated[of_proteins]],
                of_proteins[stated[of_proteins]],
                leading_out[leading_out >= n],
                np.flatnonzero(matching),
                is_closed(built, solids.bodies.centre),
                off_lattice_operator(found, built, sizeable),
                (
                    sorted(describer.entity[built.chains].tolist()),
                    set(np.flatnonzero(stated[:n] & generates).tolist()),
                ),
            )
        )
    return deposited


def _widest_graph(found: Interfaces) -> Graph:
    """The lattice. Without one: the assemblies that outgrow the file, and the rest of its chains."""
    contents = found.contents
    if contents.packing.periodic:
        return contents
    graphs, left = [], np.ones(len(contents.packing.chain), bool)
    for assembly in sorted(found.assemblies, key=lambda graph: -len(graph.packing.chain)):
        chains = assembly.packing.chain
        has = np.bincount(chains, minlength=len(left)) > 0
        apart = (has[contents.edges[:, 0]] == has[contents.edges[:, 1]]).all()
        if len(chains) > has.sum() and left[chains].all() and (apart or len(chains) > len(left)):
            graphs.append(assembly)
            left[chains] = False
    if not graphs:
        return contents
    kept = left[contents.edges[:, 0]] & left[contents.edges[:, 1]]
    edges = contents.edges[kept]
    edges[:, :2] = np.cumsum(left)[edges[:, :2]] - 1
    rest = Packing.finite(contents.packing.chain[left], contents.packing.transform[left])
    graphs.append(Graph(rest, edges, contents.interface[kept]))
    offsets = np.cumsum([0, *(len(graph.packing.chain) for graph in graphs[:-1])])
    return Graph(
        Packing.finite(
            np.concatenate([graph.packing.chain for graph in graphs]),
            np.concatenate([graph.packing.transform for graph in graphs]),
        ),
        np.concatenate(
            [g.edges + offset * (np.arange(6) < 2) for g, offset in zip(graphs, offsets, strict=True)]
        ),
        np.concatenate([graph.interface for graph in graphs]),
    )
