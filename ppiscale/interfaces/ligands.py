"""Which chain each ligand belongs to, and which pairs of chains it joins.

A ligand moves with its host, so its contacts become contacts between polymers: a `Placements` row says that
something touches when the second polymer lies at that transform from the first.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from ppiscale.interfaces.additives import ADDITIVES
from ppiscale.interfaces.lattice import Packing, Placements, is_identity, neighbours
from ppiscale.interfaces.solids import BONDED_RESIDUES, CLASHES, OVERLAPS, Solids
from ppiscale.interfaces.solvation import POLYMER_CLASSES
from ppiscale.structure.model import Molecule

# A ligand between two chains stays where the file has it, unless another binds it this much better.
FILE_PLACE_BONUS = 1.25
MIN_BINDING_AREA = 25.0  # Å² per side, for a ligand to bind a chain without a bond
MAX_BINDERS = 8
# Metals of the crystallisation liquor cling to one or two residues, and a built-in site has more.
MIN_SITE_RESIDUES = 3

type BridgeKind = Literal["ligand", "metal", "surface_metal", "buffer"]


class Bridge(NamedTuple):
    """A ligand that binds two protein chains."""

    molecule: int  # index into `Others.molecules`
    kind: BridgeKind
    areas: tuple[float, float]  # per side, with each chain
    bonded: tuple[int, int]  # residues of each chain that coordinate it or bond to it
    site_residues: int  # the same over all chains


@dataclass(frozen=True)
class Ligands:
    """Ligands and metals, in the order of their bodies."""

    host: np.ndarray  # the polymer that each belongs to
    transform: np.ndarray  # (ligands, 4, 4), from its place in the file to its place on the host
    area: np.ndarray  # accessible alone; copies on a symmetry axis share one ligand's
    contacts: Placements
    buried: np.ndarray  # (contacts, classes), Å² that each adds to such a pair of polymers
    bridges: list[Bridge]
    bridged: Placements  # one for each bridge


def place_ligands(solids: Solids, polymers: Packing) -> Ligands:
    """Measure each ligand of the file against the `polymers` around it, and against the other ligands."""
    start, bodies = solids.n_polymers, solids.bodies
    n = len(solids.area) - start
    packing = polymers._replace(
        chain=np.concatenate([polymers.chain, np.arange(start, start + n, dtype=np.int32)]),
        transform=np.concatenate([polymers.transform, np.tile(np.eye(4), (n, 1, 1))]),
    )
    near = packing.placements(neighbours(packing, bodies, solids.reach, first_body=start))
    touching = solids.measure(*near)
    near = near.take(touching.placement)

    own_copy = near.first == near.second
    on_axis = own_copy & (touching.counts[:, CLASHES] + touching.counts[:, OVERLAPS] > 0)
    share = 1 / (1 + np.bincount(near.second[on_axis], minlength=start + n))
    unidentified = [molecule.name == "UNX" for molecule in solids.structure.others.molecules]
    share[solids.n_proteins :][unidentified] = 0
    # A ligand meets its own copy under an operator and again under the inverse.
    weight = share[near.first] * share[near.second] * np.where(own_copy, 0.5, 1)
    # As in PISA's totals, an ion sealed inside a chain is part of it. Ligands side by side in a pocket
    # would bury the same area twice, so only those that are bonded to each other count.
    area, between_ligands = touching.area, near.first >= start
    sealed = ~between_ligands & ~touching.buried[:, POLYMER_CLASSES].any(axis=1)
    free = (solids.area - np.bincount(near.second[sealed], 2 * area[sealed], start + n)).clip(min=0)
    weight[sealed | on_axis | (between_ligands & (touching.counts[:, CLASHES] == 0))] = 0

    host, transform = _hosts(solids, near, area)
    contacts = Placements(
        host[near.first],
        host[near.second],
        transform[near.first] @ near.transform @ np.linalg.inv(transform)[near.second],
    ).ordered()
    # Across a two-fold axis each polymer's ligand makes the same contact with the other.
    same = np.flatnonzero(contacts.first == contacts.second)
    turn, centre = contacts.transform[same], bodies.centre[contacts.first[same]]
    weight[same[is_identity(turn @ turn, centre) & ~is_identity(turn, centre)]] *= 2
    return Ligands(
        host[start:],
        transform[start:],
        (free * share)[start:],
        contacts,
        touching.buried * weight[:, None],
        *_bridges(solids, near, area, touching.counts[:, BONDED_RESIDUES]),
    )


def _hosts(solids: Solids, near: Placements, area: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every body, the polymer that it moves with and its transform there. A polymer is its own host."""
    start, centre = solids.n_polymers, solids.bodies.centre
    host = [*range(start), *[-1] * (len(centre) - start)]
    transform = np.tile(np.eye(4), (len(centre), 1, 1))
    in_place = is_identity(near.transform, centre[near.second])
    order = np.argsort(-(area * np.where(in_place, FILE_PLACE_BONUS, 1)).round(3), kind="stable").tolist()
    first, second = near.first.tolist(), near.second.tolist()
    for row in order:
        if first[row] < start and host[second[row]] < 0:
            host[second[row]], transform[second[row]] = first[row], near.transform[row]
    # The outer sugars of a glycan touch only other sugars.
    while waiting := [row for row in order if (host[first[row]] < 0) != (host[second[row]] < 0)]:
        for row in waiting:
            one, two = first[row], second[row]
            if host[two] < 0:
                host[two], transform[two] = host[one], transform[one] @ near.transform[row]
            elif host[one] < 0:
                host[one], transform[one] = host[two], transform[two] @ np.linalg.inv(near.transform[row])
    for body in range(start, len(host)):
        if host[body] < 0:
            gaps = np.linalg.norm(centre[:start] - centre[body], axis=1) - solids.bodies.extent[:start]
            host[body] = int(gaps.argmin())
    return np.array(host), transform


def _bridges(
    solids: Solids, near: Placements, area: np.ndarray, bonded: np.ndarray
) -> tuple[list[Bridge], Placements]:
    binds = np.flatnonzero((near.first < solids.n_proteins) & ((area >= MIN_BINDING_AREA) | (bonded > 0)))
    binders = defaultdict(list)
    for row in binds[np.argsort(-area[binds].round(3), kind="stable")].tolist():
        binders[int(near.second[row]) - solids.n_proteins].append(row)
    bridges, pairs = [], []
    for index, rows in binders.items():
        if len(rows) < 2:
            continue
        molecule = solids.structure.others.molecules[index]
        if molecule.kind == "metal":
            rows = [row for row in rows if bonded[row]]
        site = int(bonded[rows].sum())
        for one, two in combinations(sorted(rows[:MAX_BINDERS], key=near.first.__getitem__), 2):
            bridges.append(
                Bridge(index, _kind(molecule, site), (area[one], area[two]), (bonded[one], bonded[two]), site)
            )
            pairs.append((one, two))
    ones, twos = np.array(pairs, int).reshape(-1, 2).T
    between = near.transform[ones] @ np.linalg.inv(near.transform[twos])
    return bridges, Placements(near.first[ones], near.first[twos], between)


def _kind(molecule: Molecule, site_residues: int) -> BridgeKind:
    if molecule.name in ADDITIVES:
        return "buffer"
    if molecule.kind == "metal":
        return "metal" if site_residues >= MIN_SITE_RESIDUES else "surface_metal"
    return "ligand"
