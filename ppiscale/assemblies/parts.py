"""The parts into which each candidate divides the chains."""

from dataclasses import dataclass

import numpy as np

from ppiscale.assemblies.candidates import Candidates
from ppiscale.assemblies.complexes import Complex, Describer
from ppiscale.assemblies.walk import INTERFACE, UNIT, Links, link_shares
from ppiscale.interfaces.lattice import Packing


@dataclass(frozen=True)
class Parts:
    complexes: dict[int, Complex]  # by the part's number in `Candidates`
    contacts: dict[int, list[int]]  # those inside each, in order
    of_candidate: list[list[int]]  # the largest first; together they hold every chain of the file
    subunits: np.ndarray  # (candidates, units), in each unit's part
    holds: np.ndarray  # (candidates, contacts) bool: a copy of it lies inside a part
    uniform: np.ndarray  # (candidates,) bool: copies of one protein are all in parts of one size


def find_parts(describer: Describer, packing: Packing, links: Links, candidates: Candidates) -> Parts:
    found, units = describer.found, packing.chain
    members, part_of, sizes = candidates.members, candidates.part_of, np.diff(candidates.member_start)
    part = np.repeat(np.arange(len(sizes)), sizes)
    is_protein = units < found.solids.n_proteins
    subunits = np.bincount(part[is_protein[members[:, 0]]], minlength=len(sizes))

    of_candidate = _choose_parts(candidates, units, subunits)
    shown = sorted({index for row in of_candidate for index in row})
    rank = np.full(len(sizes), -1)
    rank[shown] = np.arange(len(shown))

    candidate, link = np.nonzero(candidates.inside)
    contact, unit = links.rows[link, INTERFACE], links.rows[link, UNIT]
    holds = np.zeros((len(part_of), len(found.in_lattice)), bool)
    holds[candidate, contact] = True
    owner = part_of[candidate, unit]
    new = (candidates.first_candidate[owner] == candidate) & (rank[owner] >= 0)
    owner, contact = owner[new], contact[new]
    # Every unit of a part has as many copies in it as the first has.
    repeats = np.bincount(part[members[:, 0] == members[candidates.member_start[part], 0]])
    copies = repeats[owner] * link_shares(links)[link[new]]
    contacts: dict[int, list[int]] = {index: [] for index in shown}
    for key in np.unique(owner << 32 | contact).tolist():
        contacts[key >> 32].append(key & 0xFFFFFFFF)

    members, part = members[rank[part] >= 0], part[rank[part] >= 0]
    unit, operator, shift = members[:, 0], members[:, 1], members[:, 2:]
    order = np.lexsort((unit, *shift.T, shift.any(axis=1), operator, ~is_protein[unit], part))
    placements = packing.place(unit[order], operator[order], shift[order])
    described = describer.describe(
        sizes[shown].tolist(), units[unit[order]], placements, (rank[owner], contact, copies)
    )

    proteins = np.flatnonzero(is_protein)
    entities = describer.entity[units[proteins]]
    some_copy = np.zeros(entities.max() + 1, int)
    some_copy[entities] = proteins
    in_part = subunits[part_of]
    uniform = (in_part[:, proteins] == in_part[:, some_copy[entities]]).all(axis=1)
    return Parts(dict(zip(shown, described, strict=True)), contacts, of_candidate, in_part, holds, uniform)


def _choose_parts(candidates: Candidates, units: np.ndarray, subunits: np.ndarray) -> list[list[int]]:
    """Strict NCS and an assembly's operators repeat the parts; one for each chain of the file is enough."""
    part_of, start, size_of = candidates.part_of, candidates.member_start, subunits.tolist()
    first_units = np.unique(units, return_index=True)[1]
    largest = part_of[np.arange(len(part_of)), subunits[part_of].argmax(axis=1)]
    chosen = []
    for first, row in zip(largest.tolist(), part_of[:, first_units].tolist(), strict=True):
        parts = [first, *row]
        if len(units) > len(row):
            parts, covered = [], np.zeros(len(row), bool)
            for chain, part in ((None, first), *enumerate(row)):
                if chain is None or not covered[chain]:
                    parts.append(part)
                    covered[units[candidates.members[start[part] : start[part + 1], 0]]] = True
        chosen.append(sorted(dict.fromkeys(parts), key=lambda part: -size_of[part]))
    return chosen
