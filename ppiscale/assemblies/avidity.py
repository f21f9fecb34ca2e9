"""How much interfaces help one another when an assembly grows.

Two dimers that form a tetramer meet through several interfaces at once. What holds them is the sum, so
the pair of chains alone understates it: haemoglobin's αβ dimers share 1,600 Å², in pieces of under 700.
"""

import numpy as np

from ppiscale.assemblies.walk import INTERFACE, OTHER, TYPE, UNIT, Links, Walk, types_inside, walk
from ppiscale.jit import jit


@jit
def avidities(links: Links, generators: np.ndarray, area: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add the `generators` in turn, skipping those that would open the assembly.

    For each type, returns the area that its step buries per join, as a multiple of the step's largest
    interface, and the earlier type on which that step builds (-1 if none).
    """
    n_types = len(area)
    avidity, builds_on = np.ones(n_types), np.full(n_types, -1)
    latest = np.full(len(links.start) - 1, -1)
    joined = np.zeros(n_types, np.bool_)
    buried, parts = 0.0, float(len(latest))
    for generator in generators:
        if joined[generator]:
            continue
        joined[generator] = True
        found = walk(links, joined)
        joined[generator] = False
        if not found.closed:
            continue
        now_buried, now_parts = _totals(links, found, area)
        if now_parts > parts - 1e-9:
            continue
        base = -1
        for link in range(len(links.rows)):
            if links.rows[link, TYPE] == generator:
                base = max(base, latest[links.rows[link, UNIT]])
        for link in range(len(links.rows)):
            if links.rows[link, TYPE] == generator:
                latest[links.rows[link, UNIT]] = generator
        inside = types_inside(links, found, n_types)
        for index in range(n_types):
            if inside[index] and not joined[index]:
                avidity[index] = max((now_buried - buried) / (parts - now_parts) / area[generator], 1.0)
                builds_on[index] = base
        joined, buried, parts = inside, now_buried, now_parts
    return avidity, builds_on


@jit
def _totals(links: Links, found: Walk, area: np.ndarray) -> tuple[float, float]:
    """Buried area and number of parts, per asymmetric unit."""
    buried = parts = 0.0
    for link in range(len(links.rows)):
        if found.inside[link]:
            # Each contact is listed from both ends, and twice over between copies of one unit.
            listings = 4 if links.rows[link, UNIT] == links.rows[link, OTHER] else 2
            buried += area[links.rows[link, INTERFACE]] / listings
    for part in found.component:
        parts += 1 / (found.start[part + 1] - found.start[part])
    return buried, parts
