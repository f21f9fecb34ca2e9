"""Interface types: copies of one interface between the same two proteins."""

from collections import defaultdict

import numpy as np

# Jaccard index of the residue contacts. Copies score over 0.5 and unrelated contacts under 0.1.
MIN_OVERLAP = 0.3


def interface_types(
    entities: list[tuple[int, int]], contacts: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """For each interface, largest first, the index of the largest interface of its type.

    `contacts` holds the sequence positions of the touching residue pairs, by side.
    """
    types = np.arange(len(entities))
    leaders: dict[tuple[int, int], list[tuple[int, set[int]]]] = defaultdict(list)
    for index, ((one, two), (positions1, positions2)) in enumerate(zip(entities, contacts, strict=True)):
        views = []
        if one <= two:
            views.append(_pairs(positions1, positions2))
        if two <= one:
            views.append(_pairs(positions2, positions1))
        known, best = leaders[min(one, two), max(one, two)], MIN_OVERLAP
        for leader, theirs in known:
            for ours in views:
                shared = len(ours & theirs)
                if shared and (overlap := shared / (len(ours) + len(theirs) - shared)) > best:
                    types[index], best = leader, overlap
        if types[index] == index:
            known.append((index, views[0]))
    return types


def protein_links(entities: list[tuple[int, int]], eligible: np.ndarray) -> np.ndarray:
    """Which interfaces, largest first, form the maximum spanning tree over the different proteins."""
    links = np.zeros(len(entities), bool)
    group = {entity: {entity} for pair in entities for entity in pair}
    for index in np.flatnonzero(eligible).tolist():
        one, two = entities[index]
        if two not in group[one]:
            links[index] = True
            group.update(dict.fromkeys(joined := group[one] | group[two], joined))
    return links


def _pairs(first: np.ndarray, second: np.ndarray) -> set[int]:
    return set((first.astype(np.int64) << 32 | second).tolist())
