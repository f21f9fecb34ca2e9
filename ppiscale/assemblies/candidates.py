"""The closed assemblies that a packing allows.

A candidate is a set of interface types that assembles into finite parts, with every type that those parts
bring along. Nothing here depends on a model: SQL turns the candidates into probabilities.
"""

from dataclasses import dataclass

import numpy as np

from ppiscale.assemblies.walk import INTERFACE, TYPE, Links, types_inside, walk
from ppiscale.jit import jit

# Past this many, the search only adds each further type to the largest candidate so far.
MAX_EXHAUSTIVE = 48
MAX_CANDIDATES = 200


@dataclass(frozen=True)
class Candidates:
    """Arrays with one row for each candidate. The first joins nothing."""

    types: np.ndarray  # (candidates, interfaces) bool
    inside: np.ndarray  # (candidates, interfaces) bool: any copy of it lies inside a part
    part_size: np.ndarray  # (candidates, units), subunits in each unit's part
    uniform: np.ndarray  # copies of one protein are all in parts of one size
    member_start: np.ndarray  # (candidates + 1,)
    members: np.ndarray  # (n, 5), the largest part's unit, operator and cell shift
    moebius: np.ndarray  # (candidates, candidates), see `_moebius`
    builds_finite_parts: np.ndarray  # (interfaces,) bool: that type alone makes finite parts
    cut_short: bool


def find_candidates(
    links: Links, generators: np.ndarray, stated: np.ndarray, entity_of_unit: np.ndarray
) -> Candidates:
    """Combine the `generators` types, in that order. Each closed row of `stated` is a candidate too."""
    family, builds_finite_parts, cut_short = _enumerate(links, generators, stated)
    family = family[np.argsort(family.sum(axis=1), kind="stable")]
    return Candidates(
        family, *_survey(links, family, entity_of_unit), _moebius(family), builds_finite_parts, cut_short
    )


def _moebius(family: np.ndarray) -> np.ndarray:
    """P(the biological types make exactly c) = Σ over d of μ[d, c] × P(they all lie within d)."""
    members = family.astype(float)
    within = members @ members.T == members.sum(axis=1)[:, None]
    return np.linalg.inv(within).round().astype(np.int32)


@jit
def _enumerate(
    links: Links, generators: np.ndarray, stated: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    n_types = stated.shape[1]
    family = np.zeros((MAX_CANDIDATES + len(stated) + 2, n_types), np.bool_)
    builds_finite_parts, engaged = np.zeros(n_types, np.bool_), np.zeros(n_types, np.bool_)
    present = np.zeros(n_types, np.bool_)
    for link in range(len(links.rows)):
        present[links.rows[link, TYPE]] = True
    for index in range(n_types):
        engaged[index] = True
        builds_finite_parts[index] = not present[index] or walk(links, engaged).closed
        engaged[index] = False
    count, greedy, cut_short = 1, 0, False
    for generator in generators:
        if not (builds_finite_parts[generator] and present[generator]):
            continue
        before, largest = count, greedy
        if before < MAX_CANDIDATES:
            count, grown = _add(links, family, count, family[largest], generator)
            greedy = grown if grown >= 0 else largest
        for base in range(before):
            if count >= MAX_EXHAUSTIVE:
                cut_short = True
                break
            if base != largest:
                count, _ = _add(links, family, count, family[base], generator)
    for row in range(len(stated)):
        count, _ = _add(links, family, count, stated[row], -1)
    return family[:count], builds_finite_parts, cut_short


@jit
def _add(links: Links, family: np.ndarray, count: int, base: np.ndarray, extra: int) -> tuple[int, int]:
    """Add what `base` and the type `extra` assemble. Returns the new count, and its row (-1 if open)."""
    engaged = base.copy()
    if extra >= 0:
        engaged[extra] = True
    found = walk(links, engaged)
    if not found.closed:
        return count, -1
    closure = types_inside(links, found, len(base))
    for index in range(len(base)):
        family[count, index] = closure[index]
    for row in range(count):
        index = 0
        while index < len(base) and family[row, index] == closure[index]:
            index += 1
        if index == len(base):
            return count, row
    return count + 1, count


@jit
def _survey(
    links: Links, family: np.ndarray, entity_of_unit: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    inside = np.zeros(family.shape, np.bool_)
    part_size = np.zeros((len(family), len(entity_of_unit)), np.int64)
    uniform, member_start = np.ones(len(family), np.bool_), np.zeros(len(family) + 1, np.int64)
    parts = []
    for row in range(len(family)):
        found = walk(links, family[row])
        for link in range(len(links.rows)):
            inside[row, links.rows[link, INTERFACE]] |= found.inside[link]
        size_of_entity = np.zeros(entity_of_unit.max() + 1, np.int64)
        largest = 0
        for unit, entity in enumerate(entity_of_unit):
            part = found.component[unit]
            size = part_size[row, unit] = found.start[part + 1] - found.start[part]
            uniform[row] &= size_of_entity[entity] == 0 or size_of_entity[entity] == size
            size_of_entity[entity] = size
            if size > found.start[largest + 1] - found.start[largest]:
                largest = part
        parts.append(found.members[found.start[largest] : found.start[largest + 1]].copy())
        member_start[row + 1] = member_start[row] + len(parts[row])
    members = np.empty((member_start[-1], 5), np.int64)
    for row in range(len(family)):
        for index in range(len(parts[row])):
            for column in range(5):
                members[member_start[row] + index, column] = parts[row][index, column]
    return inside, part_size, uniform, member_start, members
