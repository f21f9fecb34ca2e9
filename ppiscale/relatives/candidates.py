"""Likely homologs by shared seeds, in time proportional to the number of residues.

Each sequence looks its seeds up among the sequences before it, then files its own. A seed's bucket keeps
only its latest places, which bounds the work for each residue however large a family grows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppiscale.jit import in_place, inline
from ppiscale.relatives.blosum import BLOSUM62
from ppiscale.relatives.packed import MARGIN, Packed, last_at_most, scrambled, without_tags
from ppiscale.structure.model import AMINO_ACIDS, UNKNOWN_RESIDUE

GROUPS = ("A", "ST", "C", "DN", "EQ", "FWY", "G", "H", "ILMV", "KR", "P")  # seeds match within these
GROUP_OF = np.array([[letter in group for group in GROUPS].index(True) for letter in AMINO_ACIDS] + [15])
SPAN, N_SHAPES = 12, 3
BUCKET, MAX_BUCKETS, MAX_SEEDS = 16, 2**21, 40_000_000
# A seed hit passes three ever costlier tests: equal groups among the 8 residues before it, BLOSUM62 over
# a window, and BLOSUM62 over the best stretch without gaps.
MIN_WINDOW_SCORE = 24
# For every few strong hits on a part, the next must have one more equal group. Only the best are kept anyway.
STRONG_SCORE, STRONG_HITS, MAX_EQUAL_GROUPS = 100, 3, 8
# A sequence keeps its best few, and more only for other parts of it, such as a fusion partner.
BEST_FEW, MAX_CANDIDATES, OTHER_PART_MARGIN = 3, 12, 15
# A near copy of a longer sequence keeps that one alone and files nothing, so mutants crowd out no homolog.
COPY_SCORE, COPY_LENGTH = 0.9, 0.8  # shares of its score against itself, and of the longer one's length
PART = 50  # residues of an outsider that get their own best few


class Level(NamedTuple):
    """Seeds lengthen with the store, so that chance hits do not overflow the buckets."""

    max_residues: float
    shapes: tuple[str, ...]
    min_equal_groups: int
    min_score: int


LEVELS = (
    Level(3e5, ("11011", "110101", "1010011"), 2, 44),
    Level(2.5e6, ("111011", "11010011", "101110001"), 3, 50),
    Level(1e7, ("11101011", "1101001101", "11001000111"), 4, 58),
    Level(np.inf, ("111010111", "11011001011", "110100110011"), 4, 62),
)


def search(sequences: Sequence[str]) -> np.ndarray:
    """Rows of (sequence, earlier sequence, score), each sequence's best first. Give the longest first."""
    return _hits(Packed.of([without_tags(sequence) for sequence in sequences]), len(sequences))[:, :3]


def search_outsiders(outsiders: Sequence[str], stored: Sequence[str]) -> np.ndarray:
    """Pairs for a few sequences that are in no store, numbered through `outsiders` and then `stored`."""
    hits = _hits(Packed.of([*map(without_tags, outsiders), *stored]), len(outsiders))
    part = hits[:, 1] << 32 | hits[:, 3] // PART
    order = np.lexsort((-hits[:, 2], part))
    place = np.arange(len(order)) - np.searchsorted(part[order], part[order])
    return hits[order[place < BEST_FEW], :2]


def _hits(packed: Packed, n_filed: int) -> np.ndarray:
    """Only the first `n_filed` sequences can be found."""
    residues, filed = int(packed.lengths.sum()), int(packed.lengths[:n_filed].sum())
    level = next(level for level in LEVELS if residues <= level.max_residues)
    masks = np.array([int(shape.replace("1", "f"), 16) for shape in level.shapes])
    # Powers of two, so that a night's new sequences seldom change what the others find.
    one_in = 1 << (N_SHAPES * residues // MAX_SEEDS).bit_length()
    n_buckets = min(max(1 << (filed // one_in // 2).bit_length(), 2**14), MAX_BUCKETS)
    memory = np.zeros((n_buckets + 1) * BUCKET, np.int64)
    first = -memory.ctypes.data // 8 % BUCKET  # so that a bucket is whole cache lines
    table = memory[first : first + n_buckets * BUCKET].reshape(n_buckets, BUCKET)
    longest, n = int(packed.lengths.max(initial=0)), len(packed.lengths)
    seeds = np.empty((N_SHAPES * longest + 1, 3), np.int64)
    stretches, met = np.zeros((n, 4), np.int64), np.empty(n, np.int64)
    hits = np.empty((n * MAX_CANDIDATES, 4), np.int64)
    arrays = packed.codes, packed.starts, packed.lengths, masks, table, seeds, stretches, met, hits
    return hits[: _search(*arrays, np.zeros((1024, 2), np.int64), n_filed, one_in, *level[2:], BLOSUM62)]


@in_place
def _search(
    codes: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    masks: np.ndarray,
    table: np.ndarray,
    seeds: np.ndarray,
    stretches: np.ndarray,
    met: np.ndarray,
    hits: np.ndarray,
    scored: np.ndarray,
    n_filed: int,
    one_in: int,
    min_equal_groups: int,
    min_score: int,
    matrix: np.ndarray,
) -> int:
    """Fills `hits` with (sequence, earlier one, score, middle of the stretch in that), and counts them.

    `stretches[other]` is the best (score, first, stop, shift) with that sequence, and `scored` remembers
    recent diagonals.
    """
    n_hits = 0
    for number in range(len(starts)):
        start, stop = starts[number], starts[number] + lengths[number]
        n_seeds, n_met = _list_seeds(codes, start, stop, masks, one_in, table, seeds), 0
        n_strong = strong_until = 0
        for seed in range(n_seeds):
            if not seeds[seed, 2]:
                continue
            bucket, own = seeds[seed, 0], seeds[seed, 1]
            at = own >> 32
            n_strong *= at <= strong_until
            needed, passing = min(min_equal_groups + n_strong // STRONG_HITS, MAX_EQUAL_GROUPS), 0
            for slot in range(BUCKET):  # no branch, so this vectorises; most seeds end here
                passing |= (_equal_groups(own, table[np.uint64(bucket), slot]) >= needed) << slot
            for slot in range(BUCKET if passing else 0):
                if not passing >> slot & 1 or table[bucket, slot] == 0:
                    continue
                shift = (table[bucket, slot] >> 32) - at
                if scored[shift & 1023, 0] == shift and scored[shift & 1023, 1] == number:
                    continue
                if _window(codes, at - MARGIN + 6, shift, matrix) < MIN_WINDOW_SCORE:
                    continue
                scored[shift & 1023, 0], scored[shift & 1023, 1] = shift, number
                other = last_at_most(starts, at + shift)
                low, high = starts[other] - shift, starts[other] + lengths[other] - shift
                score, first, last = _best_stretch(codes, max(start, low), min(stop, high), shift, matrix)
                if score >= STRONG_SCORE:
                    n_strong, strong_until = n_strong + 1, max(strong_until, last)
                if score >= min_score and score > stretches[other, 0]:
                    if stretches[other, 0] == 0:
                        met[n_met], n_met = other, n_met + 1
                    stretches[other, 0], stretches[other, 1] = score, first
                    stretches[other, 2], stretches[other, 3] = last, shift
        n_kept, is_copy = _choose(stretches, met, n_met, min_score), False
        if n_kept and number < n_filed and lengths[number] >= COPY_LENGTH * lengths[met[0]]:
            is_copy = stretches[met[0], 0] >= COPY_SCORE * _best_stretch(codes, start, stop, 0, matrix)[0]
        for other in met[: 1 if is_copy else n_kept]:
            middle = (stretches[other, 1] + stretches[other, 2]) // 2 + stretches[other, 3]
            hits[n_hits, 0], hits[n_hits, 1] = number, other
            hits[n_hits, 2], hits[n_hits, 3] = stretches[other, 0], middle - starts[other]
            n_hits += 1
        for other in met[:n_met]:
            stretches[other, 0] = 0
        if number < n_filed and not is_copy:
            for seed in range(n_seeds):
                bucket = np.uint64(seeds[seed, 0])
                for slot in range(1, BUCKET):
                    table[bucket, BUCKET - slot] = table[bucket, BUCKET - slot - 1]
                table[bucket, 0] = seeds[seed, 1]
    return n_hits


@inline
def _list_seeds(
    codes: np.ndarray,
    start: int,
    stop: int,
    masks: np.ndarray,
    one_in: int,
    table: np.ndarray,
    seeds: np.ndarray,
) -> int:
    """Rows of (bucket, place and the groups of the 8 residues before, whether the bucket holds any)."""
    word, before, known, n_seeds = 0, 0, 0, 0
    for at in range(start, stop):
        code = codes[np.uint64(at)]
        before = (before << 4 | word >> 32 & 15) & 0xFFFFFFFF
        word = (word << 4 | GROUP_OF[code]) & (1 << 4 * SPAN) - 1
        known = 0 if code == UNKNOWN_RESIDUE else known + 1
        if known >= SPAN:
            for shape in range(N_SHAPES):
                hashed = scrambled((word & masks[shape]) << 2 | shape)
                row = np.uint64(n_seeds)
                seeds[row, 0], seeds[row, 1] = hashed & len(table) - 1, at << 32 | before
                n_seeds += hashed >> 21 & one_in - 1 == 0  # a branch here would be mispredicted
    for seed in range(n_seeds):  # a loop of its own, so that the cache misses overlap
        seeds[seed, 2] = table[seeds[seed, 0], 0] | table[seeds[seed, 0], BUCKET - 1]
    return n_seeds


@inline
def _equal_groups(one: int, two: int) -> int:
    unequal = one ^ two
    unequal |= unequal >> 1
    unequal = (unequal | unequal >> 2) & 0x11111111
    unequal += unequal >> 16
    unequal += unequal >> 8
    return 8 - (unequal + (unequal >> 4) & 15)


@inline
def _window(codes: np.ndarray, first: int, shift: int, matrix: np.ndarray) -> int:
    total = 0
    for step in range(MARGIN):
        # Unsigned indices spare numba's test for negative ones.
        total += matrix[codes[np.uint64(first + step)], codes[np.uint64(first + shift + step)]]
    return total


@inline
def _best_stretch(
    codes: np.ndarray, first: int, stop: int, shift: int, matrix: np.ndarray
) -> tuple[int, int, int]:
    """Its score, first place and last place."""
    # Each sum carries its place in its low bits, so that the loop needs no branch.
    total, lowest, top = 0, 0, 0
    for at in range(first, stop):
        total += matrix[codes[np.uint64(at)], codes[np.uint64(at + shift)]]
        lowest = min(lowest, total)
        top = max(top, total - lowest << 32 | at)
    score, last = top >> 32, top & 0xFFFFFFFF
    at, total = last + 1, 0
    while total < score:
        at -= 1
        total += matrix[codes[np.uint64(at)], codes[np.uint64(at + shift)]]
    return score, at, last


@inline
def _choose(stretches: np.ndarray, met: np.ndarray, n_met: int, min_score: int) -> int:
    """Move the candidates to the front of `met`, the best first, and count them."""
    for n_kept in range(MAX_CANDIDATES):
        best, top = -1, 0 if n_kept < BEST_FEW else min_score + OTHER_PART_MARGIN
        for place in range(n_kept, n_met):
            other = met[place]
            if stretches[other, 0] > top:
                is_free = True
                for kept in met[: n_kept if n_kept >= BEST_FEW else 0]:
                    middle = (stretches[other, 1] + stretches[other, 2]) // 2
                    is_free &= not stretches[kept, 1] <= middle <= stretches[kept, 2]
                if is_free:
                    best, top = place, stretches[other, 0]
        if best < 0:
            return n_kept
        met[n_kept], met[best] = met[best], met[n_kept]
    return MAX_CANDIDATES
