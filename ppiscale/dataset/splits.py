"""Gives each sequence a split, so that relatives, and as far as possible binding partners, share one."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppiscale.dataset.settings import Settings
from ppiscale.relatives.groups import lowest_connected

SPLITS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
FREE, BARRED = -1, -2  # without a split yet; related to two splits
HUB_PARTNERS = 10  # a group of relatives that binds this many other groups would chain them into one
LARGEST_SHARE = 0.25  # of a held-out split, for one connected group

Search = Callable[[Sequence[int]], Iterable[tuple[int, int]]]


@dataclass(frozen=True)
class Graph:
    """Its nodes are the sequences, and then the store's families."""

    names: Sequence[str]
    memberships: np.ndarray  # (n, 2) sequence and family
    interfaces: np.ndarray  # (n, 2) sequences
    clusters: np.ndarray  # each interface's
    antibodies: np.ndarray  # sequences
    pinned: np.ndarray  # each node's split in an earlier set, or FREE


class Assignment(NamedTuple):
    """Each field has one value for each node."""

    split: np.ndarray
    is_hub: np.ndarray
    spoilt: np.ndarray  # pinned and held out, but now connected with another split
    leaks: np.ndarray  # the same, and directly: an earlier set that was edited, or made another way


def assign_splits(graph: Graph, settings: Settings, search: Search) -> Assignment:
    """Only what is held out needs the costly search. Its hits can change the choice, so this repeats."""
    hits, searched = np.empty((0, 2), np.int64), np.zeros(len(graph.names), bool)
    searched[graph.memberships[:, 1]] = True
    while True:
        assignment = _assign(graph, hits, settings)
        if not len(queries := np.flatnonzero((assignment.split > TRAIN) & ~searched)):
            return assignment
        searched[queries] = True
        hits = np.concatenate([hits, np.array([*search(queries.tolist())], np.int64).reshape(-1, 2)])


def _assign(graph: Graph, hits: np.ndarray, settings: Settings) -> Assignment:
    n, pinned = len(graph.names), graph.pinned
    kin = np.concatenate([graph.memberships, hits])
    group = lowest_connected(n, *kin.T)
    partners = np.unique(np.sort(group[graph.interfaces]), axis=0)
    is_hub = np.bincount(partners[partners[:, 0] != partners[:, 1]].ravel(), minlength=n) >= HUB_PARTNERS
    is_hub[group[graph.antibodies]] = True
    is_hub = is_hub[group]

    # New sequences follow their pinned relatives. Between two splits, all that can safely train do so.
    hits = np.concatenate([hits, hits[:, ::-1]])
    split, is_torn = _follow(pinned, kin, kin)
    split[is_torn] = TRAIN
    split[hits[is_torn[hits[:, 0]] & (pinned[hits[:, 1]] > TRAIN), 0]] = BARRED
    split[is_hub & (split == FREE)] = TRAIN
    # Then they follow their partners, but for hubs.
    bonds = graph.interfaces[~is_hub[graph.interfaces].any(axis=1)]
    ties = np.concatenate([kin, bonds])
    split, is_torn = _follow(split, ties, bonds)
    split[is_torn] = TRAIN
    _deal(split, _free_groups(split, ties), graph, settings)

    held_out, leaks = pinned > TRAIN, np.zeros(n, bool)
    own, other = pinned[hits].T
    leaks[hits[(own > other) & (other != FREE), 0]] = True
    is_pinned = pinned != FREE
    spoilt = held_out & (_splits_met(n, group[is_pinned], pinned[is_pinned]).sum(axis=1) > 1)[group]
    return Assignment(split, is_hub, spoilt, leaks)


def _free_groups(split: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return lowest_connected(len(split), *edges[(split[edges] == FREE).all(axis=1)].T)


def _splits_met(n: int, groups: np.ndarray, splits: np.ndarray) -> np.ndarray:
    met = np.zeros((n, len(SPLITS)), bool)
    met[groups, splits] = True
    return met


def _follow(split: np.ndarray, ties: np.ndarray, leads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Free groups take the one split that their `leads` reach. Also returns the nodes that reach several."""
    group = _free_groups(split, ties)
    own, other = np.concatenate([leads, leads[:, ::-1]]).T
    reaching = (split[own] == FREE) & (split[other] >= TRAIN)
    met = _splits_met(len(split), group[own[reaching]], split[other[reaching]])[group]
    return np.where(met.sum(axis=1) == 1, met.argmax(axis=1), split), met.sum(axis=1) > 1


def _deal(split: np.ndarray, group: np.ndarray, graph: Graph, settings: Settings) -> None:
    """Fill the test and validation splits with free groups, in an order that the seed and their names fix."""
    clusters: dict[int, set[int]] = defaultdict(set)  # of a free group
    settled: dict[int, set[int]] = defaultdict(set)  # of a split
    kept_less_lost: Counter[int] = Counter()  # the interfaces, if the group is held out
    ends = zip(split[graph.interfaces].tolist(), group[graph.interfaces].tolist(), strict=True)
    for ((split1, split2), (one, two)), cluster in zip(ends, graph.clusters.tolist(), strict=True):
        if split1 == split2 != FREE:
            settled[split1].add(cluster)
        elif one == two:
            clusters[one].add(cluster)
            kept_less_lost[one] += 1
        else:
            kept_less_lost.subtract((one, two))

    def lot(first: int) -> bytes:
        return hashlib.blake2b(f"{settings.seed} {graph.names[first]}".encode()).digest()

    total = len(set(graph.clusters.tolist()))
    shares = {TEST: settings.test_share, VALIDATION: settings.validation_share}
    counts = {held: len(settled[held]) for held in shares}
    dealt = np.full(len(split), TRAIN)
    for first in sorted((first for first in clusters if kept_less_lost[first] > 0), key=lot):
        size = len(clusters[first])
        for held, share in shares.items():
            fits = size <= max(2, LARGEST_SHARE * share * total) and sum(counts.values()) + size < total
            if fits and counts[held] < share * total:
                dealt[first], counts[held] = held, counts[held] + size
                break
    split[split == FREE] = dealt[group[split == FREE]]
