"""Smith-Waterman alignment with affine gaps."""

import numpy as np

from ppiscale.jit import jit
from ppiscale.structure.model import UNKNOWN_RESIDUE

# Between copies of one protein. Gaps are cheap to extend, because a model can lack a whole domain.
MATCH, MISMATCH, GAP_OPEN, GAP_EXTEND = 20, -15, -45, -1
_IDENTITY = np.pad(np.where(np.eye(UNKNOWN_RESIDUE), MATCH, MISMATCH), (0, 1)).astype(np.int32)


@jit
def local_alignment(
    first: np.ndarray, second: np.ndarray, scores: np.ndarray, gap_open: int, gap_extend: int
) -> np.ndarray:
    """For each residue code of `first`, its place in `second` in the best local alignment, or -1.

    `scores` is indexed by two codes. A gap of n residues adds `gap_open + (n - 1) * gap_extend`.
    """
    n, m = len(first), len(second)
    opening, extension = np.int32(gap_open), np.int32(gap_extend)
    profile = np.ascontiguousarray(scores[:, second])
    best = np.zeros((n + 1, m + 1), np.int32)
    in_gap = np.full(m, opening, np.int32)
    top, i_top = np.int32(0), 0
    for i in range(n):
        gains, corner, above, row = profile[first[i]], best[i, :m], best[i, 1:], best[i + 1, 1:]
        highest = np.int32(0)
        for j in range(m):  # no cell needs its left neighbour here, so this loop vectorises
            in_gap[j] = max(np.int32(in_gap[j] + extension), np.int32(above[j] + opening))
            row[j] = max(np.int32(corner[j] + gains[j]), in_gap[j], np.int32(0))
            highest = max(highest, row[j])
        along = opening
        for j in range(m):
            score = row[j]
            row[j] = max(score, along)
            along = max(np.int32(along + extension), np.int32(score + opening))
        if highest > top:
            top, i_top = highest, i + 1

    places = np.full(n, -1)
    i, j = i_top, int(np.argmax(best[i_top]))
    while best[i, j] > 0:
        if best[i, j] == best[i - 1, j - 1] + profile[first[i - 1], j - 1]:
            i, j = i - 1, j - 1
            places[i] = j
            continue
        for length in range(1, max(i, j) + 1):
            before = best[i, j] - gap_open - (length - 1) * gap_extend
            if length <= i and best[i - length, j] == before:
                i -= length
                break
            if length <= j and best[i, j - length] == before:
                j -= length
                break
    return places


def match_positions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The same for two copies of one protein that differ by tags, missing loops and a few mutations."""
    return local_alignment(first, second, _IDENTITY, GAP_OPEN, GAP_EXTEND)
