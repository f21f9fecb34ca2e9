"""Likely homologs by shared words, so that each sequence is aligned with a few others at most.

Sequences are ranked longest first, and each looks only at those before it. A score depends on its two
sequences alone, so searching the new sequences gives what searching them all would.
"""

import numpy as np

from ppiscale.jit import inline, jit
from ppiscale.relatives.blosum import BLOSUM62
from ppiscale.relatives.packed import MARGIN, Packed, wrapping_product
from ppiscale.structure.model import AMINO_ACIDS, UNKNOWN_RESIDUE

MAX_CANDIDATES = 4

GROUPS = ("A", "ST", "C", "DN", "EQ", "FWY", "G", "H", "ILMV", "KR", "P")  # seeds match within these
GROUP_OF = np.array([[letter in group for group in GROUPS].index(True) for letter in AMINO_ACIDS] + [15])
SHAPES = np.array([[0, 1, 2, 4, 5], [0, 1, 3, 6, 7], [0, 2, 3, 4, 8]])
N_GROUPS = len(GROUPS)
N_SEEDS = N_GROUPS ** SHAPES.shape[1]
# A seed hit passes three ever costlier tests: equal groups among 16 residues, then BLOSUM62 twice.
MIN_EQUAL_GROUPS, MIN_WINDOW_SCORE, MIN_DIAGONAL_SCORE = 8, 24, 45


def search(packed: Packed, batch: np.ndarray, fresh: np.ndarray, min_length_ratio: float) -> np.ndarray:
    """Rows of (sequence, earlier sequence, score) for pairs with a member in `batch`.

    `batch` lists some of the sequences that the mask `fresh` marks. The others of those are left out as
    the later member, because their own batch finds them.
    """
    arrays = packed.codes, packed.starts, packed.lengths
    found, scores = _search(*arrays, *_index(*arrays, batch), batch, fresh, min_length_ratio, BLOSUM62)
    later, place = np.nonzero(scores)
    return np.column_stack([later, found[later, place], scores[later, place]])


def best_candidates(rows: np.ndarray) -> np.ndarray:
    """The best few distinct rows of each sequence, sorted by sequence and falling score."""
    rows = np.unique(rows, axis=0)
    rows = rows[np.lexsort((rows[:, 1], -rows[:, 2], rows[:, 0]))]
    return rows[np.arange(len(rows)) - np.searchsorted(rows[:, 0], rows[:, 0]) < MAX_CANDIDATES]


@inline
def _seed(codes: np.ndarray, at: int, shape: int) -> int:
    """The number of the seed that starts at `at`, or -1 if it meets an unknown residue."""
    seed = shape
    for step in range(SHAPES.shape[1]):
        code = codes[at + SHAPES[shape, step]]
        if code == UNKNOWN_RESIDUE:
            return -1
        seed = seed * N_GROUPS + GROUP_OF[code]
    return seed


@inline
def _fingerprint(codes: np.ndarray, at: int) -> int:
    """The groups of the 16 residues around a seed, four bits each."""
    packed = 0
    for step in range(-4, 12):
        packed = packed << 4 | GROUP_OF[codes[at + step]]
    return packed


@inline
def _equal_groups(one: int, two: int) -> int:
    unequal = one ^ two
    unequal |= unequal >> 1
    unequal = (unequal | unequal >> 2) & 0x1111111111111111
    # The product sums the sixteen bits in its top four. The seed itself is equal, so they cannot overflow.
    return 16 - (wrapping_product(unequal, 0x1111111111111111) >> 60 & 15)


@jit
def _index(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, batch: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`places[bounds[seed]:bounds[seed + 1]]` are the seed's (member of the batch, place, fingerprint)."""
    bounds = np.zeros(len(SHAPES) * N_SEEDS + 2, np.int32)
    places = np.empty((len(SHAPES) * lengths[batch].sum(), 3), np.int64)
    for filling in (False, True):
        for member, number in enumerate(batch):
            for at in range(starts[number], starts[number] + lengths[number]):
                for shape in range(len(SHAPES)):
                    seed = _seed(codes, at, shape)
                    if seed >= 0 and filling:
                        places[bounds[seed + 1]] = member, at, _fingerprint(codes, at)
                    if seed >= 0:
                        bounds[seed + 2 - filling] += 1
        if not filling:
            for seed in range(1, len(bounds)):
                bounds[seed] += bounds[seed - 1]
    return bounds, places


@jit
def _search(
    codes: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    bounds: np.ndarray,
    places: np.ndarray,
    batch: np.ndarray,
    fresh: np.ndarray,
    min_ratio: float,
    matrix: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    found = np.zeros((len(starts), MAX_CANDIDATES), np.int64)
    scores = np.zeros((len(starts), MAX_CANDIDATES), np.int64)
    best, scored_shift = np.zeros(len(batch), np.int64), np.zeros(len(batch), np.int64)
    sizes = lengths[batch]
    shortest, longest = sizes.min(), sizes.max()
    for other in range(len(starts)):
        start, length = starts[other], lengths[other]
        if length < min_ratio * shortest or longest < min_ratio * length:
            continue
        wanted = batch > other if fresh[other] else batch != other
        wanted &= np.minimum(sizes, length) >= min_ratio * np.maximum(sizes, length)
        if not wanted.any():
            continue
        best[:], scored_shift[:] = 0, 0
        for at in range(start, start + length):
            fingerprint = _fingerprint(codes, at)
            for shape in range(len(SHAPES)):
                seed = _seed(codes, at, shape)
                if seed < 0:
                    continue
                for hit in range(np.uint64(bounds[seed]), np.uint64(bounds[seed + 1])):
                    if _equal_groups(fingerprint, places[hit, 2]) < MIN_EQUAL_GROUPS:
                        continue
                    member, shift = places[hit, 0], places[hit, 1] - at
                    if not wanted[member] or shift == scored_shift[member]:
                        continue
                    if _window(codes, at - MARGIN // 2, shift, matrix) >= MIN_WINDOW_SCORE:
                        theirs = starts[batch[member]] - shift
                        first, stop = max(start, theirs), min(start + length, theirs + sizes[member])
                        best[member] = max(best[member], _best_stretch(codes, first, stop, shift, matrix))
                        scored_shift[member] = shift
        for member in np.flatnonzero(best >= MIN_DIAGONAL_SCORE):
            later, earlier = max(batch[member], other), min(batch[member], other)
            _keep(found[later], scores[later], earlier, best[member])
    return found, scores


@inline
def _window(codes: np.ndarray, first: int, shift: int, matrix: np.ndarray) -> int:
    total = 0
    for step in range(MARGIN // 2 + MARGIN):
        # Unsigned indices spare numba's test for negative ones.
        total += matrix[codes[np.uint64(first + step)], codes[np.uint64(first + shift + step)]]
    return total


@inline
def _best_stretch(codes: np.ndarray, first: int, stop: int, shift: int, matrix: np.ndarray) -> int:
    running, top = 0, 0
    for at in range(first, stop):
        running = max(0, running + matrix[codes[np.uint64(at)], codes[np.uint64(at + shift)]])
        top = max(top, running)
    return top


@inline
def _keep(found: np.ndarray, scores: np.ndarray, earlier: int, score: int) -> None:
    """Insert into a list sorted by falling score, then by rank."""
    for place in range(len(found)):
        if score > scores[place] or (score == scores[place] and earlier < found[place]):
            found[place], earlier = earlier, found[place]
            scores[place], score = score, scores[place]
