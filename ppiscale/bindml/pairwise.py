"""Matching two copies of one protein that differ by tags, missing loops and a few mutations."""

import numpy as np

from ppiscale.jit import jit
from ppiscale.structure.model import UNKNOWN_RESIDUE

# Gaps are cheap to extend, because a model can lack a whole domain.
MATCH, MISMATCH, GAP_OPEN, GAP_EXTEND = 20, -15, -45, -1
START, DIAGONAL, SKIP_FIRST, SKIP_SECOND, EXTENDS_FIRST, EXTENDS_SECOND = 0, 1, 2, 3, 4, 8


@jit
def match_positions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each residue code of `first`, its place in `second` in the best local alignment, or -1."""
    n, m = len(first), len(second)
    moves = np.zeros((n + 1, m + 1), np.uint8)
    scores = np.zeros(m + 1, np.int64)
    skipping_first = np.full(m + 1, GAP_OPEN, np.int64)
    best, i_best, j_best = 0, 0, 0
    for i in range(1, n + 1):
        corner, skipping_second = 0, GAP_OPEN
        for j in range(1, m + 1):
            extends = 0
            if skipping_first[j] + GAP_EXTEND > scores[j] + GAP_OPEN:
                extends |= EXTENDS_FIRST
            if skipping_second + GAP_EXTEND > scores[j - 1] + GAP_OPEN:
                extends |= EXTENDS_SECOND
            skipping_first[j] = max(skipping_first[j] + GAP_EXTEND, scores[j] + GAP_OPEN)
            skipping_second = max(skipping_second + GAP_EXTEND, scores[j - 1] + GAP_OPEN)
            paired = corner
            if first[i - 1] != UNKNOWN_RESIDUE and second[j - 1] != UNKNOWN_RESIDUE:
                paired += MATCH if first[i - 1] == second[j - 1] else MISMATCH
            score, move = 0, START
            if paired > score:
                score, move = paired, DIAGONAL
            if skipping_first[j] > score:
                score, move = skipping_first[j], SKIP_FIRST
            if skipping_second > score:
                score, move = skipping_second, SKIP_SECOND
            corner, scores[j], moves[i, j] = scores[j], score, move | extends
            if score > best:
                best, i_best, j_best = score, i, j
    return _trace_back(moves, i_best, j_best)


@jit
def _trace_back(moves: np.ndarray, i: int, j: int) -> np.ndarray:
    places = np.full(len(moves) - 1, -1)
    while moves[i, j] & 3 != START:
        move = moves[i, j] & 3
        if move == DIAGONAL:
            i, j = i - 1, j - 1
            places[i] = j
        elif move == SKIP_FIRST:
            while moves[i, j] & EXTENDS_FIRST:
                i -= 1
            i -= 1
        else:
            while moves[i, j] & EXTENDS_SECOND:
                j -= 1
            j -= 1
    return places
