"""Alignments that confirm two sequences, or parts of them, as homologs."""

from typing import NamedTuple

import numpy as np

from ppiscale.bindml.alignment import encode
from ppiscale.bindml.pairwise import local_alignment
from ppiscale.jit import in_place, inline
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
    # Tags are aligned, so that the residues beside them are, but they count for nothing.
    masked = without_tags(first), without_tags(second)
    if masked != (first, second):
        one, two = map(encode, masked)
    pairs, blocks = np.empty((len(one) + 1, 3), np.int64), np.empty((len(one), 3), np.int64)
    score, n_kept, identity, n_blocks = _summarise(places, one, two, BLOSUM62, pairs, blocks)
    is_partial = n_kept < parameters.min_coverage * max(len(text) - text.count("X") for text in masked)
    if identity < parameters.min_identity or score < (MIN_PARTIAL_SCORE if is_partial else MIN_SCORE):
        return None
    return identity, blocks[:n_blocks].ravel()


@in_place
def _summarise(
    places: np.ndarray,
    one: np.ndarray,
    two: np.ndarray,
    matrix: np.ndarray,
    pairs: np.ndarray,
    blocks: np.ndarray,
) -> tuple[int, int, float, int]:
    """The score, and the trusted pairs' number, identity and number of `blocks`, which it fills.

    `pairs` is room for each aligned pair's (place in `one`, score before it, whether it is kept).
    """
    n = score = 0
    for here in range(len(places)):
        there = places[here]
        if there >= 0:
            pairs[n, 0], pairs[n, 1], pairs[n, 2] = here, score, 1
            last = pairs[max(0, n - 1), 0]
            skipped = here - last + there - places[last] - 2
            if skipped > 0:
                score += GAP_OPEN + (skipped - 1) * GAP_EXTEND
            if max(one[here], two[there]) != UNKNOWN_RESIDUE:
                score += matrix[one[here], two[there]]
            n += 1
    pairs[n, 1] = score
    _drop_weak_stretches(pairs, n)
    n_kept = n_compared = n_equal = 0
    block = -1
    for pair in range(n):
        if pairs[pair, 2]:
            here, there = pairs[pair, 0], places[pairs[pair, 0]]
            if block < 0 or not here - blocks[block, 0] == there - blocks[block, 1] == blocks[block, 2]:
                block += 1
                blocks[block, 0], blocks[block, 1], blocks[block, 2] = here, there, 0
            blocks[block, 2] += 1
            is_known = max(one[here], two[there]) != UNKNOWN_RESIDUE
            n_kept, n_compared = n_kept + 1, n_compared + is_known
            n_equal += is_known and one[here] == two[there]
    return score, n_kept, n_equal / max(1, n_compared), block + 1


@inline
def _drop_weak_stretches(pairs: np.ndarray, n: int) -> None:
    """Two fusions with one carrier must not align their passengers by chance."""
    pace = PACE * pairs[n, 1] / max(1, n)
    peak = turn = island = 0  # `turn` is the highest point so far, or the lowest of a fall
    is_falling = False
    for at in range(1, n + 1):
        change = pairs[at, 1] - pairs[turn, 1] - pace * (at - turn)
        if (is_falling and change < 0) or (not is_falling and change > 0):
            turn = at
        elif not is_falling and change < -MAX_FALL:
            peak, turn, is_falling = turn, at, True
        if is_falling and (change > MAX_FALL or at == n):
            if pairs[turn, 1] - pairs[peak, 1] < MIN_WEAK_SCORE:
                # A low-scoring island between weak stretches goes with them.
                for pair in range(
                    island if pairs[peak, 1] - pairs[island, 1] < MIN_WEAK_SCORE else peak, turn
                ):
                    pairs[pair, 2] = 0
                island = turn
            turn, is_falling = at, False
    if island and pairs[n, 1] - pairs[island, 1] < MIN_WEAK_SCORE:
        for pair in range(island, n):
            pairs[pair, 2] = 0
