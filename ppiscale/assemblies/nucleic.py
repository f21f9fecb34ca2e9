"""Which contacts of nucleic acids hold an assembly together, and which are crystal packing.

No labelled set exists to fit a model to, so this is a rule of geometry.
"""

from typing import Literal

import numpy as np

from ppiscale.assemblies.walk import INTERFACE, TYPE, UNIT, Links, link_shares, types_inside, walk
from ppiscale.interfaces.search import Graph, Interfaces
from ppiscale.interfaces.solids import BASE_PAIRS

# The overhangs that line duplexes up in a crystal are one or two bases long.
MIN_BASE_PAIRS = 3
# Å² per side, summed over the strands of a duplex: of the duplex's largest site, of the protein's,
# and of any further one. Nucleic acid is seldom in a crystal unless it binds, so the first asks least.
MIN_ONLY_SITE, MIN_MAIN_SITE, MIN_FURTHER_SITE = 100.0, 200.0, 550.0
# Å² per side between strands that do not pair. Stacked ends bury under 300.
MIN_TERTIARY_AREA = 700.0

type Role = Literal["base_pairing", "binding_site", "tertiary", "no_lattice", "packing"]


def nucleic_roles(
    found: Interfaces, graph: Graph, links: Links, generators: np.ndarray, n_types: int
) -> list[Role]:
    """Why each nucleic interface holds, or `packing`. Each is a type of its own in `links`."""
    own, area = found.nucleics, found.nucleic.area
    if not len(area):
        return []
    paired = found.nucleic.counts[:, BASE_PAIRS] >= MIN_BASE_PAIRS
    with_protein = found.contacts.first[own] < found.solids.n_proteins
    if not graph.packing.periodic:
        return ["base_pairing" if pairs else "no_lattice" for pairs in paired.tolist()]

    roles: list[Role] = ["packing"] * len(area)
    held = np.zeros(n_types, bool)
    for index in np.flatnonzero(~with_protein & (paired | (area >= MIN_TERTIARY_AREA))).tolist():
        if _engage(links, held, own.start + index):
            roles[index] = "base_pairing" if paired[index] else "tertiary"

    # A site competes with the protein interfaces by size, so that it never rules out a larger one.
    sites = _binding_sites(found, links, held, np.flatnonzero(with_protein & found.in_lattice[own]))
    protein_area = found.measured.features["area"]
    rivals = [(protein_area[index], index) for index in generators.tolist()]
    engaged = held.copy()
    for _, index in sorted([*sites, *rivals], key=lambda item: -item[0]):
        if _engage(links, engaged, index) and index >= own.start:
            held[index] = True
    inside = types_inside(links, walk(links, held), n_types)
    for index in np.flatnonzero(inside[own]).tolist():
        if roles[index] == "packing":
            roles[index] = "binding_site" if with_protein[index] else "tertiary"
    return roles


def _engage(links: Links, engaged: np.ndarray, index: int) -> bool:
    """Add a type, unless the assembly would then be endless."""
    engaged[index] = True
    engaged[index] = closed = walk(links, engaged).closed
    return closed


def _binding_sites(
    found: Interfaces, links: Links, paired: np.ndarray, contacts: np.ndarray
) -> list[tuple[float, int]]:
    """The area and the largest contact of each site that is large enough.

    A site is all that one protein chain buries on one duplex, or on one strand that pairs with none.
    """
    own, rows = found.nucleics, links.rows
    area = np.zeros(len(found.in_lattice))
    area[own] = found.nucleic.area
    weights, duplex_of = area[rows[:, INTERFACE]] * 2 * link_shares(links), walk(links, paired).component
    sites, seen = [], np.zeros(len(area), bool)
    for contact in (own.start + contacts).tolist():
        if seen[contact]:
            continue
        ends = rows[rows[:, TYPE] == contact, UNIT]
        ends = ends[found.contents.packing.chain[ends] == found.contacts.first[contact]]
        engaged = paired.copy()
        engaged[contact] = True
        site = walk(links, engaged).inside & (rows[:, UNIT] == ends[0]) & (weights > 0)
        seen[rows[site, INTERFACE]] = True
        duplex = int(duplex_of[found.contacts.second[contact]])
        sites.append((weights[site].sum(), contact, int(found.contacts.first[contact]), duplex))
    large, proteins, duplexes = [], set(), set()
    for size, contact, protein, duplex in sorted(sites, key=lambda site: -site[0]):
        for_protein = MIN_FURTHER_SITE if protein in proteins else MIN_MAIN_SITE
        if size >= (for_protein if duplex in duplexes else MIN_ONLY_SITE):
            large.append((size, contact))
        proteins.add(protein)
        duplexes.add(duplex)
    return large
