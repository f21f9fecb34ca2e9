"""Where a deposited assembly could come apart."""

import numpy as np

from ppiscale.assemblies.walk import TYPE, Links, types_inside, walk
from ppiscale.jit import jit


@jit
def find_cuts(links: Links, n_types: int) -> tuple[int, np.ndarray]:
    """The number of separate pieces, and (cuts, types) bool: unless one type of each cut holds, more appear.

    The largest types that connect the assembly form a spanning tree. Each of them gives one cut: the types
    that would bridge the gap left by its removal.
    """
    present, tree = np.zeros(n_types, np.bool_), np.zeros(n_types, np.bool_)
    for link in range(len(links.rows)):
        present[links.rows[link, TYPE]] = True
    joined, pieces = np.zeros(n_types, np.bool_), len(links.start) - 1
    for index in range(n_types):
        if present[index] and not joined[index]:
            tree[index] = True
            found = walk(links, tree)
            joined, pieces = types_inside(links, found, n_types), len(found.start) - 1
    cuts, count = np.zeros((n_types, n_types), np.bool_), 0
    for index in range(n_types):
        if tree[index]:
            tree[index] = False
            found = walk(links, tree)
            tree[index] = True
            if len(found.start) - 1 > pieces:
                joined = types_inside(links, found, n_types)
                for other in range(n_types):
                    cuts[count, other] = present[other] and not joined[other]
                count += 1
    return pieces, cuts[:count]
