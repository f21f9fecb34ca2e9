"""From interfaces to their types, the candidate assemblies, and how the deposited ones compare."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ppiscale.assemblies.avidity import avidities
from ppiscale.assemblies.candidates import Candidates, find_candidates
from ppiscale.assemblies.cuts import find_cuts
from ppiscale.assemblies.symmetry import chain_poses, point_group, screw_motions, stoichiometry
from ppiscale.assemblies.types import interface_types, protein_links
from ppiscale.assemblies.walk import make_links
from ppiscale.interfaces.search import Graph, Interfaces
from ppiscale.structure.model import Structure

# A smaller interface only comes along with others, unless it covers much of a short chain.
MIN_GENERATOR_AREA, MIN_GENERATOR_SHARE = 250.0, 0.1
# Two partly occupied chains are alternatives, not partners, if this many atoms and half the interface
# are in one another's place. One residue on a two-fold axis is not enough (3E8S).
MIN_OVERLAPS = 20
MIN_ANGLE, MIN_TWOFOLD_ANGLE, MAX_SCREW = 10.0, 165.0, 3.0  # degrees, degrees, Å


@dataclass(frozen=True)
class Complex:
    chains: np.ndarray  # for each subunit
    transforms: np.ndarray  # (subunits, 4, 4)
    stoichiometry: str
    symmetry: str


@dataclass(frozen=True)
class Deposited:
    """How a deposited assembly relates to the interfaces and the candidates. All are indices."""

    complex: Complex
    interfaces: np.ndarray
    pieces: int
    cuts: list[np.ndarray]  # of types
    omitted_types: np.ndarray  # touch its chains and could close, but are not in it
    candidates: np.ndarray  # those that have it as a part
    state: tuple[list[int], set[int]]  # its subunits' proteins, and its sizeable types

    def rivals(self, other: Deposited) -> bool:
        """Whether the two claim different states for one protein, and so cannot both be right."""
        (proteins, types), (other_proteins, other_types) = self.state, other.state
        if proteins == other_proteins:
            return types != other_types and types.isdisjoint(other_types)
        return not set(proteins).isdisjoint(other_proteins)


@dataclass(frozen=True)
class Analysis:
    contacts: list[tuple[np.ndarray, np.ndarray]]  # sequence positions of the touching residues
    type_of: np.ndarray
    alternatives: np.ndarray
    joins_proteins: np.ndarray
    avidity: np.ndarray
    builds_on: np.ndarray
    rotation: np.ndarray  # degrees between the two sides; NaN for different proteins
    screw: np.ndarray  # Å
    candidates: Candidates
    complexes: list[Complex]  # each candidate's largest part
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


def analyse_assemblies(structure: Structure, found: Interfaces) -> Analysis:
    features, n = found.measured.features, len(found.chain1)
    entity = np.array([chain.entity for chain in structure.chains])
    entity1, entity2 = entity[found.chain1], entity[found.chain2]
    position = structure.residues.position
    contacts = [(position[pairs >> 32], position[pairs & 0xFFFFFFFF]) for pairs in found.measured.contacts]
    entities = list(zip(entity1.tolist(), entity2.tolist(), strict=True))
    type_of = interface_types(entities, contacts)
    poses = chain_poses(structure)
    rotation, screw = screw_motions(poses[found.chain1], found.transform @ poses[found.chain2])
    rotation[entity1 != entity2] = screw[entity1 != entity2] = np.nan

    def describe(chains: np.ndarray, transforms: np.ndarray) -> Complex:
        proteins = entity[chains]
        symmetry = point_group(proteins, transforms @ poses[chains])
        return Complex(chains, transforms, stoichiometry(proteins.tolist()), symmetry)

    alternatives = features["n_overlaps"] >= np.maximum(MIN_OVERLAPS, features["n_buried_atoms"] / 2)
    large = (features["area"] >= MIN_GENERATOR_AREA) | (features["relative_area"] >= MIN_GENERATOR_SHARE)
    generates = large & ~alternatives & (type_of == np.arange(n))
    stated = np.zeros((len(found.assemblies), n), bool)
    for row, assembly in zip(stated, found.assemblies, strict=True):
        row[type_of[assembly.interface]] = True

    graph = _widest_graph(found)
    units = graph.packing.chain
    links, generators = make_links(graph, type_of), np.flatnonzero(generates)
    candidates = find_candidates(links, generators, stated, entity[units])
    avidity, builds_on = avidities(links, generators, features["area"])
    members, bounds = candidates.members, candidates.member_start.tolist()
    chains, transforms = (
        units[members[:, 0]],
        graph.packing.place(members[:, 0], members[:, 1], members[:, 2:]),
    )
    complexes = [describe(chains[a:b], transforms[a:b]) for a, b in pairwise(bounds)]

    deposited = []
    for assembly, types in zip(found.assemblies, stated, strict=True):
        own = assembly.packing.chain
        pieces, cuts = find_cuts(make_links(assembly, type_of), n)
        holds = np.zeros(len(entity), bool)
        holds[own] = True
        touching = np.zeros(n, bool)
        touching[type_of[holds[found.chain1] | holds[found.chain2]]] = True
        interfaces = np.flatnonzero(np.bincount(assembly.interface, minlength=n))
        same_size = (candidates.part_size[:, holds[units]] == len(own)).all(axis=1)
        matching = same_size & candidates.inside[:, interfaces].all(axis=1) & (pieces == 1)
        deposited.append(
            Deposited(
                describe(own, assembly.packing.transform),
                interfaces,
                pieces,
                [np.flatnonzero(cut) for cut in cuts],
                np.flatnonzero(generates & touching & candidates.builds_finite_parts & ~types),
                np.flatnonzero(matching),
                (sorted(entity[own].tolist()), set(np.flatnonzero(types & generates).tolist())),
            )
        )
    joins = protein_links(entities, generates & candidates.builds_finite_parts)
    by_type = (joins[type_of], avidity[type_of], builds_on[type_of])
    return Analysis(
        contacts, type_of, alternatives, *by_type, rotation, screw, candidates, complexes, deposited
    )


def _widest_graph(found: Interfaces) -> Graph:
    """The lattice; without one, the largest deposited assembly if it outgrows the file."""
    if found.contents.packing.periodic:
        return found.contents
    return max([found.contents, *found.assemblies], key=lambda graph: len(graph.packing.chain))
