"""Likely homologs by shared words, so that each sequence is aligned with a few others at most.

Sequences are ranked longest first, and each looks only at those before it. A score depends on its two
sequences alone, so searching the new sequences gives what searching them all would.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppiscale.bindml.alignment import encode
from ppiscale.jit import inline, jit
from ppiscale.relatives.blosum import BLOSUM62
from ppiscale.structure.model import AMINO_ACIDS, UNKNOWN_RESIDUE

MIN_KNOWN_RESIDUES, MIN_RESIDUE_KINDS = 20, 4
MAX_CANDIDATES = 4

# Unrelated constructs share their tags and the linkers around them.
TAGS = re.compile(r"HHHHH+|WSHPQFEK|DYKDDDD|ENLYFQ|LEVLFQGP|MASMTGGQQMG")
MARGIN = 16  # blank codes between sequences, which neither a mask nor a window reaches across

WORD, SKETCH = 8, 32  # a sequence's sketch is the SKETCH lowest hashes of its words
COPY_SHARE, COPY_LENGTH = 0.5, 0.8  # of the sketch, and of the longer sequence
NO_WORD = 2**63 - 1

GROUPS = ("A", "ST", "C", "DN", "EQ", "FWY", "G", "H", "ILMV", "KR", "P")  # seeds match within these
GROUP_OF = np.array([[letter in group for group in GROUPS].index(True) for letter in AMINO_ACIDS])
SHAPES = np.array([[0, 1, 2, 4, 5], [0, 1, 3, 6, 7], [0, 2, 3, 4, 8]])
N_GROUPS = len(GROUPS)
N_SEEDS = N_GROUPS ** SHAPES.shape[1]
MIN_WINDOW_SCORE, MIN_DIAGONAL_SCORE = 24, 45


def is_searchable(sequence: str) -> bool:
    """Short peptides, unknown residues and placeholders such as polyalanine match by chance."""
    kinds = set(sequence) - {"X"}
    return len(sequence) - sequence.count("X") >= MIN_KNOWN_RESIDUES and len(kinds) >= MIN_RESIDUE_KINDS


@dataclass(frozen=True)
class Packed:
    """Ranked sequences in one array of residue codes, with their tags masked."""

    codes: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, sequences: Sequence[str]) -> "Packed":
        text = ("X" * MARGIN).join(["", *sequences, ""])
        codes = encode(text)
        for tag in TAGS.finditer(text):
            codes[tag.start() - MARGIN // 2 : tag.end() + MARGIN // 2] = UNKNOWN_RESIDUE
        lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        return cls(codes, np.cumsum(lengths + MARGIN) - lengths, lengths)


def near_copies(packed: Packed) -> np.ndarray:
    """For each sequence, the earlier one that it nearly copies, or -1. Takes linear time."""
    words = _sketches(packed.codes, packed.starts, packed.lengths)
    return _vote(words, np.argsort(words.ravel(), kind="stable"), packed.lengths)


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


@jit
def _sketches(codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(sequences, SKETCH) rising hashes. Those of a sequence with too few words end in NO_WORD."""
    words = np.full((len(starts), SKETCH), NO_WORD)
    for number in range(len(starts)):
        lowest, word, run = words[number], 0, 0
        for code in codes[starts[number] : starts[number] + lengths[number]]:
            word = (word << 5 | code) & ((1 << 5 * WORD) - 1)
            run = 0 if code == UNKNOWN_RESIDUE else run + 1
            hashed = (word ^ word >> 19) * 0x2545F4914F6CDD1D & NO_WORD
            if run >= WORD and hashed < lowest[-1]:
                place = np.searchsorted(lowest, hashed)
                if lowest[place] != hashed:
                    for moved in range(SKETCH - 1, place, -1):
                        lowest[moved] = lowest[moved - 1]
                    lowest[place] = hashed
    return words


@jit
def _vote(words: np.ndarray, order: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each word votes for the earliest sequence of about the same length that has it."""
    votes = np.full(words.shape, -1)
    word, head = -1, -1
    for cell in order:
        number, place = divmod(cell, SKETCH)
        if words[number, place] != word or lengths[number] < COPY_LENGTH * lengths[head]:
            word, head = words[number, place], number
        elif word != NO_WORD:
            votes[number, place] = head
    copied = np.full(len(words), -1)
    for number in range(len(words)):
        for head in votes[number]:
            if head >= 0 and (votes[number] == head).sum() > COPY_SHARE * SKETCH:
                copied[number] = head
                break
    return copied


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


@jit
def _index(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, batch: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`places[bounds[seed]:bounds[seed + 1]]` are the seed's (member of the batch, place in `codes`)."""
    bounds = np.zeros(len(SHAPES) * N_SEEDS + 2, np.int32)
    places = np.empty((len(SHAPES) * lengths[batch].sum(), 2), np.int32)
    for filling in (False, True):
        for member, number in enumerate(batch):
            for at in range(starts[number], starts[number] + lengths[number]):
                for shape in range(len(SHAPES)):
                    seed = _seed(codes, at, shape)
                    if seed >= 0 and filling:
                        places[bounds[seed + 1], 0], places[bounds[seed + 1], 1] = member, at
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
            for shape in range(len(SHAPES)):
                seed = _seed(codes, at, shape)
                if seed < 0:
                    continue
                for hit in range(bounds[seed], bounds[seed + 1]):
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
