"""How a deposited assembly relates to the interfaces, the lattice and the candidates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppiscale.assemblies.complexes import Complex
from ppiscale.assemblies.cuts import find_cuts
from ppiscale.assemblies.symmetry import forms_groups
from ppiscale.assemblies.walk import TYPE, UNIT, Links, link_shares, make_links, walk
from ppiscale.interfaces.lattice import is_identity
from ppiscale.interfaces.operators import nearest_operators, triplets
from ppiscale.interfaces.search import Graph, Interfaces


class Cohesion(NamedTuple):
    """What keeps an assembly in one piece."""

    links: Links
    pieces: int  # groups of protein chains that touch no other, not even through a nucleic acid
    tree: np.ndarray  # (types,) bool, the largest types that connect it
    cuts: list[np.ndarray]  # of protein types
    packing_contact: int | None  # a nucleic contact that does not hold, yet is all that joins two groups


@dataclass(frozen=True)
class Deposited:
    """All are indices."""

    complex: Complex
    cohesion: Cohesion
    contacts: np.ndarray
    omitted_types: np.ndarray  # touch its chains and could close, but are not in it
    unfinished_types: np.ndarray  # are in it and could close, but also lead out of it
    omitted_nucleic: np.ndarray  # contacts that hold, and lead out of it
    candidates: np.ndarray  # those that have it as a part
    closed: bool | None  # its operators form a whole group
    off_lattice_operator: str | None
    state: tuple[list[int], set[int]]  # its subunits' proteins, and its sizeable types

    def rivals(self, other: Deposited) -> bool:
        """Whether the two claim different states for one protein, and so cannot both be right."""
        (proteins, types), (other_proteins, other_types) = self.state, other.state
        if proteins == other_proteins:
            return types != other_types and types.isdisjoint(other_types)
        return not set(proteins).isdisjoint(other_proteins)


def cohesion(found: Interfaces, assembly: Graph, type_of: np.ndarray, held: np.ndarray) -> Cohesion:
    links, is_protein = make_links(assembly, type_of), assembly.packing.chain < found.solids.n_proteins
    piece, tree, cuts = find_cuts(links, held, found.proteins.stop)
    pieces, packing_contact = len(set(piece[is_protein].tolist())), None
    if pieces > 1:
        engaged, nucleics = tree.copy(), found.nucleics
        for contact in sorted(
            set(assembly.interface.tolist()).intersection(range(nucleics.start, nucleics.stop))
        ):
            engaged[contact] = True
            fewer = len(set(walk(links, engaged).component[is_protein].tolist()))
            if fewer < pieces:
                pieces, packing_contact = fewer, contact
    return Cohesion(links, pieces, tree, [np.flatnonzero(cut) for cut in cuts], packing_contact)


def contacts_by_type(links: Links, types: np.ndarray) -> np.ndarray:
    """(units, `types`): how many neighbours each unit meets through each of these sorted types."""
    n_units, rows = len(links.start) - 1, links.rows
    if not len(rows) or not len(types):
        return np.zeros((n_units, len(types)))
    column = np.searchsorted(types, rows[:, TYPE]).clip(max=len(types) - 1)
    wanted = types[column] == rows[:, TYPE]
    cells = (rows[:, UNIT] * len(types) + column)[wanted]
    return np.bincount(cells, 2 * link_shares(links)[wanted], n_units * len(types)).reshape(
        n_units, len(types)
    )


def is_closed(built: Complex, centres: np.ndarray) -> bool | None:
    """A giant virus also has local operators, which form no group, but its shell is whole."""
    if not built.subunits:
        return None
    order = {"T": 12, "O": 24, "I": 60}.get(built.symmetry or "")
    is_whole_shell = order is not None and built.subunits % order == 0
    return is_whole_shell or forms_groups(built.chains, built.transforms, centres)


def off_lattice_operator(found: Interfaces, built: Complex, sizeable: np.ndarray) -> str | None:
    """The crystal's operator that one of the assembly's turns like, but is not."""
    lattice, crystal = found.contents.packing, found.solids.structure.crystal
    if crystal is None or all(built.operators):
        return None
    # An assembly may be given in another frame as a whole.
    transforms = (
        np.linalg.inv(built.placements[0]) @ built.placements if not built.operators[0] else built.placements
    )
    centres = found.solids.bodies.centre[built.polymers]
    nearest, exact, turns_alike = nearest_operators(lattice, transforms, centres)
    for copy in np.linalg.inv(crystal.ncs[1:]):
        if not exact.all():
            exact |= nearest_operators(lattice, transforms @ copy, centres)[1]
    strays = np.flatnonzero(turns_alike & ~exact)
    if not len(strays):
        return None
    stray = strays[0]
    # 7CAT's is off by one and a half cells, so the nearest is a toss-up: take the one that makes a contact.
    edges = found.contents.edges[np.isin(found.contents.interface, sizeable)]
    rotation, centre = nearest[stray, :3, :3], centres[stray]
    edges = edges[(lattice.operators[edges[:, 2], :3, :3] == rotation).all(axis=(1, 2))]
    options = lattice.fractional(edges[:, 2], edges[:, 3:])
    moves = lattice.to_cartesian @ options @ lattice.to_fractional
    useful = ~is_identity(moves, np.tile(centre, (len(moves), 1)))
    if not useful.any():
        return triplets(nearest[stray][None])[0]
    misses = np.linalg.norm((moves[useful] - transforms[stray]) @ np.append(centre, 1), axis=1)
    return triplets(options[useful][misses.argmin()][None])[0]
