"""Sequence families, and a numbering of residues that is common to each family."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ppiscale.bindml.alignment import encode
from ppiscale.bindml.pairwise import local_alignment
from ppiscale.relatives.blosum import BLOSUM62, GAP_EXTEND, GAP_OPEN
from ppiscale.relatives.groups import Groups
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.structure.model import UNKNOWN_RESIDUE

MIN_SCORE = 70  # BLOSUM62; short unrelated sequences reach 30% identity, but not this


class Link(NamedTuple):
    sequence_id: str
    homolog_id: str
    identity: float
    blocks: np.ndarray  # three numbers for each stretch without gaps: its start in each, and its length


class Member(NamedTuple):
    family_id: str
    protein_id: str
    length: int
    link: Link | None  # the first step towards the family's root

    def parent(self, own_id: str) -> str | None:
        if self.link is None:
            return None
        return self.link.homolog_id if self.link.sequence_id == own_id else self.link.sequence_id


def align(first: str, second: str, parameters: RelativesParameters) -> tuple[float, np.ndarray] | None:
    """The identity and the blocks of two homologs, or None if they are not."""
    one, two = encode(first), encode(second)
    places = local_alignment(one, two, BLOSUM62, GAP_OPEN, GAP_EXTEND)
    here = np.flatnonzero(places >= 0)
    there = places[here]
    known = max(np.count_nonzero(codes != UNKNOWN_RESIDUE) for codes in (one, two))
    if len(here) < max(1, parameters.min_coverage * known):
        return None
    ours, theirs = one[here], two[there]
    compared = (ours != UNKNOWN_RESIDUE) & (theirs != UNKNOWN_RESIDUE)
    identity = np.count_nonzero((ours == theirs) & compared) / np.count_nonzero(compared)
    skipped = np.diff(here) + np.diff(there) - 2
    breaks = np.flatnonzero(skipped)
    score = BLOSUM62[ours, theirs].sum() + len(breaks) * (GAP_OPEN - GAP_EXTEND) + skipped.sum() * GAP_EXTEND
    if identity < parameters.min_identity or score < MIN_SCORE:
        return None
    bounds = np.concatenate(([0], breaks + 1, [len(here)]))
    return identity, np.column_stack([here[bounds[:-1]], there[bounds[:-1]], np.diff(bounds)]).ravel()


def families(lengths: Mapping[str, int], links: Iterable[Link], protein_identity: float) -> dict[str, Member]:
    """Each sequence's place in the forest of the strongest links, parents before their children."""
    family, protein = Groups[str](), Groups[str]()
    branches: dict[str, list[tuple[str, Link]]] = defaultdict(list)
    for link in sorted(links, key=lambda link: (-link.identity, link.sequence_id, link.homolog_id)):
        one, two = link.sequence_id, link.homolog_id
        if family.join(one, two):
            branches[one].append((two, link))
            branches[two].append((one, link))
            if link.identity >= protein_identity:
                protein.join(one, two)
    members: dict[str, Member] = {}
    waiting: list[tuple[str, Link | None]] = [(key, None) for key in lengths if family[key] == key]
    while waiting:
        key, step = waiting.pop()
        members[key] = Member(family[key], protein[key], lengths[key], step)
        waiting += [branch for branch in branches.pop(key, ()) if branch[0] not in members]
    return members


def with_ancestors(members: Mapping[str, Member], keys: Iterable[str]) -> dict[str, Member]:
    """What `columns` needs for some sequences, parents before their children."""
    chosen: dict[str, Member] = {}
    for start in keys:
        path: list[str] = []
        key: str | None = start
        while key is not None and key not in chosen:
            path.append(key)
            key = members[key].parent(key)
        chosen |= {step: members[step] for step in reversed(path)}
    return chosen


def columns(members: Mapping[str, Member]) -> tuple[np.ndarray, dict[str, int]]:
    """Numbers for all residues, equal where links align them, and where each sequence starts among them.

    A residue that its parent lacks gets a number of its own, so tails and loops still match in close kin.
    """
    numbers = np.arange(sum(member.length for member in members.values()))
    starts: dict[str, int] = {}
    start = 0
    for key, member in members.items():
        starts[key], start = start, start + member.length
        if link := member.link:
            for one, two, length in link.blocks.reshape(-1, 3).tolist():
                ends = starts[link.sequence_id] + one, starts[link.homolog_id] + two
                own, parent = ends if link.sequence_id == key else ends[::-1]
                numbers[own : own + length] = numbers[parent : parent + length]
    return numbers, starts
