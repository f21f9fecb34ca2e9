"""Where a deposited assembly could come apart."""

import numpy as np

from ppiscale.assemblies.walk import TYPE, Links, types_inside, walk
from ppiscale.jit import jit


@jit
def find_cuts(
    links: Links, held: np.ndarray, n_protein_types: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The piece of each unit, the types that connect each piece, and the cuts as (cuts, protein types) bool.

    With the types that are `held` anyway, the largest protein types form a spanning tree. Each of them gives
    one cut: the types that would bridge the gap left by its removal. One of these must hold.
    """
    present, tree = np.zeros(len(held), np.bool_), held.copy()
    for link in range(len(links.rows)):
        present[links.rows[link, TYPE]] = True
    whole = walk(links, tree)
    joined, branches = types_inside(links, whole, len(held)), 0
    for index in range(n_protein_types):
        if present[index] and not joined[index]:
            tree[index] = True
            whole = walk(links, tree)
            joined, branches = types_inside(links, whole, len(held)), branches + 1
    cuts, count = np.zeros((branches, n_protein_types), np.bool_), 0
    for index in range(n_protein_types):
        if tree[index]:
            tree[index] = False
            found = walk(links, tree)
            tree[index] = True
            if len(found.start) > len(whole.start):
                joined = types_inside(links, found, len(held))
                for other in range(n_protein_types):
                    cuts[count, other] = present[other] and not joined[other]
                count += 1
    return whole.component, tree, cuts[:count]
