"""The closed assemblies that a packing allows.

A candidate is a set of interface types that assembles into finite parts, with every type that those parts
bring along. Nothing here depends on a model: SQL turns the candidates into probabilities.
"""

from dataclasses import dataclass

import numpy as np

from ppiscale.assemblies.walk import TYPE, Links, types_inside, walk
from ppiscale.jit import jit

# Past this many, the search only adds each further type to the largest candidate so far.
MAX_EXHAUSTIVE = 48
# Past this many, that largest candidate grows in place.
MAX_CANDIDATES = 200


@dataclass(frozen=True)
class Candidates:
    """The first joins only what nucleic acids hold. A part that several candidates share is listed once."""

    types: np.ndarray  # (candidates, protein interfaces) bool
    inside: np.ndarray  # (candidates, links) bool: it joins two members of a part
    part_of: np.ndarray  # (candidates, units)
    first_candidate: np.ndarray  # (parts,)
    member_start: np.ndarray  # (parts + 1,)
    members: np.ndarray  # (n, 5): unit, operator and cell shift
    moebius: np.ndarray  # (candidates, candidates), see `_moebius`
    builds_finite_parts: np.ndarray  # (protein interfaces,) bool: that type alone makes finite parts
    cut_short: bool


def find_candidates(
    links: Links, generators: np.ndarray, held: np.ndarray, stated: np.ndarray, n_protein_types: int
) -> Candidates:
    """Add the `generators` types to the `held` ones, in order. Each closed row of `stated` counts too."""
    family, builds_finite_parts, cut_short = _enumerate(links, generators, held, stated | held)
    family = family[np.argsort(family[:, :n_protein_types].sum(axis=1), kind="stable")]
    types = family[:, :n_protein_types]
    inside, part_of, first_candidate, members = _survey(links, family)
    return Candidates(
        types,
        inside,
        part_of,
        np.array(first_candidate),
        np.cumsum([0, *map(len, members)]),
        np.concatenate(members),
        _moebius(types),
        builds_finite_parts[:n_protein_types],
        cut_short,
    )


def _moebius(family: np.ndarray) -> np.ndarray:
    """P(the biological types make exactly c) = Σ over d of μ[d, c] × P(they all lie within d)."""
    members = family.astype(float)
    within = members @ members.T == members.sum(axis=1)[:, None]
    return np.linalg.inv(within).round().astype(np.int32)


@jit
def _enumerate(
    links: Links, generators: np.ndarray, held: np.ndarray, stated: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    n_types = len(held)
    family = np.zeros((MAX_CANDIDATES + len(stated) + 2, n_types), np.bool_)
    builds_finite_parts, engaged = np.zeros(n_types, np.bool_), np.zeros(n_types, np.bool_)
    present = np.zeros(n_types, np.bool_)
    for link in range(len(links.rows)):
        present[links.rows[link, TYPE]] = True
    for index in range(n_types):
        engaged[index] = True
        builds_finite_parts[index] = not present[index] or walk(links, engaged).closed
        engaged[index] = False
    count, greedy = _add(links, family, 0, held, -1)
    cut_short = False
    for generator in generators:
        if not (builds_finite_parts[generator] and present[generator]):
            continue
        before, largest = count, greedy
        count, grown = _add(links, family, count, family[largest], generator)
        greedy = grown if grown >= 0 else largest
        if count > MAX_CANDIDATES:
            count, greedy = _add(links, family, before - 1, family[greedy], -1)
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
def _survey(links: Links, family: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int], list[np.ndarray]]:
    n_units = len(links.start) - 1
    inside = np.zeros((len(family), len(links.rows)), np.bool_)
    part_of = np.zeros((len(family), n_units), np.int64)
    # A part grows from its first unit, so equal parts have equal members, if in another order.
    digests = np.zeros((len(family), n_units), np.int64)
    first_candidate = []
    parts = [np.zeros((0, 5), np.int64) for _ in range(0)]
    for row in range(len(family)):
        found = walk(links, family[row])
        for link in range(len(links.rows)):
            inside[row, link] = found.inside[link]
        for component in range(len(found.start) - 1):
            members = found.members[found.start[component] : found.start[component + 1]]
            seed, digest = members[0, 0], 0
            for member in range(len(members)):
                mixed = 1
                for column in range(5):
                    mixed = (mixed + members[member, column]) * 6364136223846793005
                    mixed ^= mixed >> 29
                digest += mixed
            digests[row, seed], part = digest, len(parts)
            for earlier in range(row):
                if digests[earlier, seed] == digest:
                    part = part_of[earlier, seed]
            if part == len(parts):
                first_candidate.append(row)
                parts.append(members.copy())
            for member in range(len(members)):
                part_of[row, members[member, 0]] = part
    return inside, part_of, first_candidate, parts
