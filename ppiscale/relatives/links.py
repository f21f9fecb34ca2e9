"""Alignments that confirm two sequences, or parts of them, as homologs."""

from typing import NamedTuple

import numpy as np

from ppiscale.bindml.alignment import encode
from ppiscale.bindml.pairwise import local_alignment
from ppiscale.relatives.blosum import BLOSUM62, GAP_EXTEND, GAP_OPEN
from ppiscale.relatives.packed import without_tags
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.structure.model import UNKNOWN_RESIDUE

# BLOSUM62 scores. Among an archive's sequences, parts of unrelated ones reach the first but not the second.
MIN_SCORE, MIN_PARTIAL_SCORE = 70, 100
# A stretch is weak if its score falls this far behind a share of the whole alignment's pace.
MAX_FALL, PACE = 40, 0.4
MIN_WEAK_SCORE = 50  # a weak stretch below this only bridges or extends into unrelated parts


class Links(NamedTuple):
    """Link k joins the sequences `one[k]` and `two[k]` by `blocks[bounds[k]:bounds[k + 1]]`."""

    one: np.ndarray
    two: np.ndarray
    identity: np.ndarray
    bounds: np.ndarray
    blocks: np.ndarray  # (n, 3) stretches without gaps: the 0-based start in each sequence, and the length


def align(first: str, second: str, parameters: RelativesParameters) -> tuple[float, np.ndarray] | None:
    """The identity and the flattened blocks of two homologs, or None if they are not."""
    one, two = encode(first), encode(second)
    places = local_alignment(one, two, BLOSUM62, GAP_OPEN, GAP_EXTEND)
    here = np.flatnonzero(places >= 0)
    if not len(here):
        return None
    there = places[here]
    # Tags are aligned, so that the residues beside them are, but they count for nothing.
    one, two = encode(without_tags(first)), encode(without_tags(second))
    ours, theirs = one[here], two[there]
    compared = (ours != UNKNOWN_RESIDUE) & (theirs != UNKNOWN_RESIDUE)
    gains = BLOSUM62[ours, theirs] * compared
    skipped = here[1:] - here[:-1] + there[1:] - there[:-1] - 2
    gains[1:] += (skipped > 0) * (GAP_OPEN - GAP_EXTEND) + skipped * GAP_EXTEND
    if (score := gains.sum()) < MIN_SCORE:
        return None
    kept = _trusted(gains)
    here, there, compared = here[kept], there[kept], compared & kept
    known = max(np.count_nonzero(codes != UNKNOWN_RESIDUE) for codes in (one, two))
    identity = np.count_nonzero((ours == theirs) & compared) / max(1, np.count_nonzero(compared))
    is_partial = len(here) < parameters.min_coverage * known
    if not len(here) or identity < parameters.min_identity or (is_partial and score < MIN_PARTIAL_SCORE):
        return None
    breaks = np.flatnonzero(here[1:] - here[:-1] + there[1:] - there[:-1] - 2)
    bounds = np.concatenate(([0], breaks + 1, [len(here)]))
    return identity, np.column_stack([here[bounds[:-1]], there[bounds[:-1]], np.diff(bounds)]).ravel()


def _trusted(gains: np.ndarray) -> np.ndarray:
    """Which aligned pairs to keep. Two fusions with one carrier must not align their passengers by chance."""
    ahead = np.concatenate(([0], np.cumsum(gains - PACE * gains.mean())))
    kept = np.ones(len(gains), bool)
    start = 0
    while len(fallen := np.flatnonzero(np.maximum.accumulate(ahead[start:]) - ahead[start:] > MAX_FALL)):
        low = start + fallen[0]
        peak = start + np.argmax(ahead[start:low])
        recovered = np.flatnonzero(ahead[low:] - np.minimum.accumulate(ahead[low:]) > MAX_FALL)
        start = low + np.argmin(ahead[low : low + recovered[0] if len(recovered) else None])
        kept[peak:start] = gains[peak:start].sum() >= MIN_WEAK_SCORE
    if not kept.all():  # nor does a low-scoring island among them count
        for first, stop in np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2):
            kept[first:stop] = gains[first:stop].sum() >= MIN_WEAK_SCORE
    return kept
