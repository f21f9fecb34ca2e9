"""Interfaces that recur across entries, by their contacts in the families' common numbering."""

from typing import NamedTuple

import numpy as np

from ppiscale.jit import in_place, inline
from ppiscale.relatives.families import Domains
from ppiscale.relatives.packed import scrambled

BEYOND_CHANCE = 5  # shared contacts. From here half the overlap will do: remote homologs keep few exact pairs
MIN_BRIDGE = 10  # shared contacts; small interfaces would chain by chance
# Through one contact, an interface meets the largest exemplars that have it and those nearest its own size.
# The bound keeps the time linear in a large family.
LARGEST_MET, NEAREST_MET = 8, 16


class Contacts(NamedTuple):
    """Interface k has the next `sizes[k]` keys. It has none if it cannot be compared."""

    keys: np.ndarray  # an unordered pair of columns each
    sizes: np.ndarray
    sides: np.ndarray  # (n, 2) the domain that makes most of a side's contacts, or -1


def aligned_contacts(
    domains: Domains,
    sequences: np.ndarray,
    bounds: np.ndarray,
    positions1: np.ndarray,
    positions2: np.ndarray,
) -> Contacts:
    """Interface k joins `sequences[k]` by the pairs of 1-based positions from `bounds[k]` to the next.

    A peptide has the sequence -1. Its residues all count as one, so its interface goes by the site it binds.
    """
    n = len(sequences)
    found = Contacts(np.empty(bounds[-1], np.int64), np.zeros(n, np.int64), np.full((n, 2), -1))
    votes = np.zeros(len(domains.bounds), np.int64)
    arrays = domains.starts, domains.first_domain, domains.bounds, domains.columns, votes
    _fill_contacts(*arrays, sequences, bounds, (positions1, positions2), *found)
    return found._replace(keys=found.keys[: found.sizes.sum()])


def cluster_interfaces(
    keys: np.ndarray, firsts: np.ndarray, sizes: np.ndarray, groups: np.ndarray, min_overlap: float
) -> np.ndarray:
    """For each interface, the index of its cluster's first exemplar.

    Interface k has `sizes[k]` positive keys from `firsts[k]`, and shares none with other `groups`. Taken
    from the largest down, an interface joins the exemplar that it overlaps most, or becomes one. If it
    matches several, their clusters merge, so that an unusual exemplar (2E46's enlarged dimer) splits none.
    """
    n, order = len(sizes), np.lexsort((-sizes, groups))
    bounds = np.append(np.unique(groups[order], return_index=True)[1], n)
    totals = np.diff(np.concatenate(([0], np.cumsum(sizes[order])))[bounds])
    n_slots = 1 << np.frexp(totals * 1.25 + 1)[1].astype(np.int64)
    table, nodes = np.empty((n_slots.max(initial=0), 2), np.int64), np.empty((totals.max(initial=0), 2), "i4")
    joined = np.arange(n)
    met, slots, lists = np.zeros((3, max(n, sizes.max(initial=0))), np.int64)
    arrays = keys, firsts[order], sizes[order], order, bounds, n_slots, table, table.view("i4"), nodes
    _follow_exemplars(*arrays, np.zeros((n, 2), "i4"), met, slots, lists, joined, float(min_overlap))
    exemplars = np.empty(n, np.int64)
    exemplars[order] = order[joined]
    return exemplars


@in_place
def _fill_contacts(
    starts: np.ndarray,
    first_domain: np.ndarray,
    domain_bounds: np.ndarray,
    columns: np.ndarray,
    votes: np.ndarray,
    sequences: np.ndarray,
    bounds: np.ndarray,
    positions: tuple[np.ndarray, np.ndarray],
    keys: np.ndarray,
    sizes: np.ndarray,
    sides: np.ndarray,
) -> None:
    filled = 0
    for interface in range(len(sequences)):
        first, size = bounds[interface], bounds[interface + 1] - bounds[interface]
        is_sound = size > 0 and max(sequences[interface, 0], sequences[interface, 1]) >= 0
        for contact in range(size):
            keys[filled + contact] = 0
        for side in range(2):
            sequence, places = sequences[interface, side], positions[side]
            if sequence < 0:
                continue
            for contact in range(size):
                residue, domain = starts[sequence] + places[first + contact] - 1, first_domain[sequence]
                if not starts[sequence] <= residue < starts[sequence + 1]:
                    is_sound = False
                    break
                while domain_bounds[domain + 1] <= residue:
                    domain += 1
                votes[domain] += 1
                one, two = keys[filled + contact], np.int64(columns[residue]) + 1
                keys[filled + contact] = min(one, two) << 32 | max(one, two)
            most = 0
            for domain in range(first_domain[sequence], first_domain[sequence + 1]):
                if votes[domain] > most:
                    most, sides[interface, side] = votes[domain], domain
                votes[domain] = 0
        if is_sound:
            sizes[interface], filled = size, filled + size


@in_place
def _follow_exemplars(
    keys: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    order: np.ndarray,
    bounds: np.ndarray,
    n_slots: np.ndarray,
    table: np.ndarray,
    heads: np.ndarray,
    nodes: np.ndarray,
    tallies: np.ndarray,
    met: np.ndarray,
    slots: np.ndarray,
    lists: np.ndarray,
    joined: np.ndarray,
    min_overlap: float,
) -> None:
    """`table` hashes a group's contacts. Seen as `heads`, its second column starts two linked lists of the
    exemplars that have the contact: the first few, and the rest. `nodes` are (exemplar, older node), and
    `tallies` an exemplar's (distinct contacts, those shared with the interface in hand).
    """
    for group in range(len(n_slots)):
        mask, n_nodes = n_slots[group] - 1, 0
        for slot in range(mask + 1):
            table[slot, 0], table[slot, 1] = -1, -1
        for interface in range(bounds[group], bounds[group + 1]):
            size = n_met = 0
            for key in keys[firsts[interface] : firsts[interface] + sizes[interface]]:
                slot = scrambled(key) & mask
                while table[slot, 0] != -1 and table[slot, 0] != key and table[slot, 0] != ~key:
                    slot = slot + 1 & mask
                if table[slot, 0] == ~key:  # marked as seen: a two-fold interface has each contact twice
                    continue
                table[slot, 0], slots[size], lists[size] = ~key, slot, 2
                for head in range(2, 4):
                    node, walked = heads[slot, head], 0
                    while node >= 0 and walked < NEAREST_MET:
                        other, node, walked = nodes[node, 0], nodes[node, 1], walked + 1
                        if tallies[other, 1] == 0:
                            met[n_met], n_met = other, n_met + 1
                        tallies[other, 1] += 1
                    if walked >= LARGEST_MET:
                        lists[size] = 3
                size += 1
            best, closest, bridged = 0.0, interface, -1
            for place in range(n_met):
                other, shared = met[place], tallies[met[place], 1]
                overlap = shared / (size + tallies[other, 0] - shared)
                if overlap >= (min_overlap / 2 if shared >= BEYOND_CHANCE else min_overlap):
                    if overlap > best or (overlap == best and other < closest):
                        best, closest = overlap, other
                    if shared >= MIN_BRIDGE and overlap >= min_overlap:
                        one, two = _root(joined, other), _root(joined, other if bridged < 0 else bridged)
                        low, high = (one, two) if order[one] < order[two] else (two, one)
                        joined[high], bridged = low, other
                tallies[other, 1] = 0
            joined[interface], tallies[interface, 0] = closest, size
            for place in range(size):
                slot = slots[place]
                table[slot, 0] = ~table[slot, 0]
                if closest == interface:
                    nodes[n_nodes, 0], nodes[n_nodes, 1] = interface, heads[slot, lists[place]]
                    heads[slot, lists[place]], n_nodes = n_nodes, n_nodes + 1
    for interface in range(len(joined)):
        joined[interface] = _root(joined, interface)


@inline
def _root(joined: np.ndarray, member: int) -> int:
    while joined[member] != member:
        joined[member] = joined[joined[member]]
        member = joined[member]
    return member
