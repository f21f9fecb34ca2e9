"""Cuts sequences into domains, where the alignments show that a part also occurs without the rest.

Residues are numbered through all sequences, from 0. A cut is the number of the residue after it.
"""

import numpy as np

from ppiscale.jit import in_place
from ppiscale.relatives.links import Links

MIN_DOMAIN = 40  # residues
# Below this identity an alignment can end for divergence alone. It then cuts a sequence only where that
# goes on for much longer than its homolog.
SURE_IDENTITY, UNSURE_EXCESS = 0.6, 60


def domain_bounds(starts: np.ndarray, links: Links) -> np.ndarray:
    """Every domain's first residue, and then the total. `starts` gives the same for the sequences.

    A cut spreads along the links before the next is made, so that homologs are cut alike.
    """
    ends = np.concatenate([links.one, links.two])
    order = np.argsort(ends, kind="stable")
    first_end = np.searchsorted(ends[order], np.arange(len(starts)))
    cuts = np.empty((starts[-1] // MIN_DOMAIN + 1, 2), np.int64)
    arrays = starts, links.one, links.two, links.bounds, links.blocks, order, first_end
    n_cuts = _spread(_proposed_cuts(starts, links), *arrays, np.zeros(starts[-1], bool), cuts)
    return np.sort(np.concatenate([starts, starts[cuts[:n_cuts, 0]] + cuts[:n_cuts, 1]]))


def _proposed_cuts(starts: np.ndarray, links: Links) -> np.ndarray:
    """Rows of (sequence, place) at the edges of long unaligned stretches, those of close links first."""
    lengths, link = np.diff(starts), np.repeat(np.arange(len(links.one)), np.diff(links.bounds) + 1)
    sides = []
    for side, sequences in enumerate((links.one, links.two)):
        first, size = links.blocks[:, side], links.blocks[:, 2]
        # A link has one more gap than blocks, counting the two overhangs.
        low = np.insert(first + size, links.bounds[:-1], 0)
        sides.append((sequences, low, np.insert(first, links.bounds[1:], lengths[sequences])))
    gaps = [high - low for _, low, high in sides]
    is_sure = (links.identity >= SURE_IDENTITY)[link]
    found = []
    for (sequences, low, high), own, other in zip(sides, gaps, gaps[::-1], strict=True):
        chosen = np.flatnonzero((own >= MIN_DOMAIN) & (is_sure | (own - other >= UNSURE_EXCESS)))
        found += [np.column_stack([link[chosen], sequences[link[chosen]], at[chosen]]) for at in (low, high)]
    rows = np.concatenate(found)
    return np.ascontiguousarray(rows[np.lexsort((rows[:, 2], rows[:, 1], -links.identity[rows[:, 0]])), 1:])


@in_place
def _spread(
    proposed: np.ndarray,
    starts: np.ndarray,
    one: np.ndarray,
    two: np.ndarray,
    bounds: np.ndarray,
    blocks: np.ndarray,
    ends: np.ndarray,
    first_end: np.ndarray,
    near_cut: np.ndarray,
    cuts: np.ndarray,
) -> int:
    """Fills `cuts` with (sequence, place), and counts them. `ends` lists both ends of links by sequence."""
    n_cuts = n_spread = n_proposed = end = last_end = 0
    while True:
        if end < last_end:  # carry the cut that is being spread over one more link
            side, link = divmod(ends[end], len(one))
            sequence, place, own = one[link] if side else two[link], -1, cuts[n_spread - 1, 1]
            end += 1
            if own >= blocks[bounds[link], side]:
                for block in range(bounds[link], bounds[link + 1]):
                    step = own - blocks[block, side]
                    if step <= blocks[block, 2]:
                        if step > -MIN_DOMAIN:
                            place = blocks[block, 1 - side] + max(step, 0)
                        break
        elif n_spread < n_cuts:
            end, last_end = first_end[cuts[n_spread, 0]], first_end[cuts[n_spread, 0] + 1]
            n_spread += 1
            continue
        elif n_proposed < len(proposed):
            sequence, place = proposed[n_proposed, 0], proposed[n_proposed, 1]
            n_proposed += 1
        else:
            return n_cuts
        at = starts[sequence] + place
        if place >= MIN_DOMAIN and at + MIN_DOMAIN <= starts[sequence + 1] and not near_cut[at]:
            for near in range(at - MIN_DOMAIN + 1, at + MIN_DOMAIN):
                near_cut[near] = True
            cuts[n_cuts, 0], cuts[n_cuts, 1] = sequence, place
            n_cuts += 1
