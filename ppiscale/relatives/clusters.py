"""Interfaces that recur across entries, and how many crystal forms show each."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ppiscale.jit import inline, jit

MIN_BRIDGE = 10  # shared contacts; small interfaces would chain by chance


class Sighting(NamedTuple):
    """One interface type of one entry."""

    entry_id: str
    cluster: Hashable
    form: str | None  # None if it is not in a lattice
    annotated: bool | None  # None if the entry has no assembly


def cluster_interfaces(
    columns1: np.ndarray, columns2: np.ndarray, sizes: np.ndarray, min_overlap: float
) -> np.ndarray:
    """For each interface, the index of its cluster's first exemplar.

    Interface k has the next `sizes[k]` contacts, each between two aligned columns. Taken from the largest
    down, an interface joins the exemplar that it overlaps most, or becomes one. It meets only those
    exemplars with which it shares a contact. If it matches several, their clusters merge, so that an
    unusual exemplar (2E46's enlarged dimer) does not split a cluster.
    """
    unordered = np.minimum(columns1, columns2) << 32 | np.maximum(columns1, columns2)
    distinct, contacts = np.unique(unordered, return_inverse=True)
    bounds = np.concatenate(([0], np.cumsum(sizes)))
    return _follow_exemplars(contacts, bounds, np.argsort(-sizes, kind="stable"), len(distinct), min_overlap)


def tally(sightings: Sequence[Sighting]) -> dict[Hashable, dict[str, bool]]:
    """For each cluster, the forms that show it, and whether over half of their entries annotate it."""
    by_entry: dict[tuple[Hashable, str, str], int] = {}
    for entry_id, cluster, form, annotated in sightings:
        if form is not None:
            vote = 0 if annotated is None else 1 if annotated else -1
            by_entry[cluster, form, entry_id] = max(vote, by_entry.get((cluster, form, entry_id), vote))
    votes: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for (cluster, form, _), vote in by_entry.items():
        votes[cluster][form] += vote
    return {cluster: {form: lead > 0 for form, lead in forms.items()} for cluster, forms in votes.items()}


@jit
def _follow_exemplars(
    contacts: np.ndarray, bounds: np.ndarray, order: np.ndarray, n_contacts: int, min_overlap: float
) -> np.ndarray:
    n = len(order)
    joined, sizes, shared = np.arange(n), np.zeros(n, np.int64), np.zeros(n, np.int64)
    met = np.empty(n, np.int64)
    # For each contact, a linked list of the exemplars that have it.
    newest, seen_in = np.full(n_contacts, -1), np.full(n_contacts, -1)
    older, holder = np.empty(len(contacts), np.int64), np.empty(len(contacts), np.int64)
    for interface in order:
        n_met = 0
        for contact in contacts[bounds[interface] : bounds[interface + 1]]:
            if seen_in[contact] == interface:  # a two-fold interface has each contact twice
                continue
            seen_in[contact] = interface
            sizes[interface] += 1
            node = newest[contact]
            while node >= 0:
                if shared[holder[node]] == 0:
                    met[n_met], n_met = holder[node], n_met + 1
                shared[holder[node]] += 1
                node = older[node]
        best, closest, bridged = 0.0, interface, -1
        for other in met[:n_met]:
            overlap = shared[other] / (sizes[interface] + sizes[other] - shared[other])
            if overlap >= min_overlap:
                if overlap > best or (overlap == best and other < closest):
                    best, closest = overlap, other
                if shared[other] >= MIN_BRIDGE:
                    one, two = _root(joined, other), _root(joined, other if bridged < 0 else bridged)
                    joined[max(one, two)], bridged = min(one, two), other
            shared[other] = 0
        joined[interface] = closest
        if closest == interface:
            for node in range(bounds[interface], bounds[interface + 1]):
                previous = newest[contacts[node]]
                if previous < 0 or holder[previous] != interface:
                    older[node], holder[node], newest[contacts[node]] = previous, interface, node
    for interface in range(n):
        joined[interface] = _root(joined, interface)
    return joined


@inline
def _root(joined: np.ndarray, member: int) -> int:
    while joined[member] != member:
        member = joined[member]
    return member
