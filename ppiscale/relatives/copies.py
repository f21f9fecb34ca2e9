"""Near copies by min-hash sketches, so that thousands of mutants and constructs are searched as one."""

import numpy as np

from ppiscale.jit import inline, jit
from ppiscale.relatives.packed import Packed, wrapping_product
from ppiscale.structure.model import UNKNOWN_RESIDUE

WORD, SKETCH = 8, 32  # a sequence's sketch is the SKETCH lowest hashes of its words
COPY_SHARE, COPY_LENGTH = 0.5, 0.8  # of the sketch, and of the longer sequence
NO_WORD = 2**63 - 1


def near_copies(packed: Packed) -> np.ndarray:
    """For each sequence, the earlier one that it nearly copies, or -1. Takes linear time."""
    words = _sketches(packed.codes, packed.starts, packed.lengths)
    return _closest_proposed(words, np.argsort(words.ravel(), kind="stable"), packed.lengths)


@jit
def _sketches(codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(sequences, SKETCH) rising hashes. Those of a sequence with too few words end in NO_WORD."""
    words = np.full((len(starts), SKETCH), NO_WORD)
    for number in range(len(starts)):
        lowest, word, run = words[number], 0, 0
        for code in codes[starts[number] : starts[number] + lengths[number]]:
            word = (word << 5 | code) & ((1 << 5 * WORD) - 1)
            run = 0 if code == UNKNOWN_RESIDUE else run + 1
            hashed = wrapping_product(word ^ word >> 19, 0x2545F4914F6CDD1D) & NO_WORD
            if run >= WORD and hashed < lowest[-1]:
                place = np.searchsorted(lowest, hashed)
                if lowest[place] != hashed:
                    for moved in range(SKETCH - 1, place, -1):
                        lowest[moved] = lowest[moved - 1]
                    lowest[place] = hashed
    return words


@jit
def _closest_proposed(words: np.ndarray, order: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each word proposed for the earliest sequence of about the same length that has it."""
    proposed = np.full(words.shape, -1)
    word, head = -1, -1
    for cell in order:
        number, place = divmod(cell, SKETCH)
        if words[number, place] != word or lengths[number] < COPY_LENGTH * lengths[head]:
            word, head = words[number, place], number
        elif word != NO_WORD:
            proposed[number, place] = head
    copied = np.full(len(words), -1)
    for number in range(len(words)):
        most = int(COPY_SHARE * SKETCH)
        for other in proposed[number]:
            if other >= 0 and other != copied[number]:
                shared = _n_shared(words[number], words[other])
                if shared > most:
                    copied[number], most = other, shared
    return copied


@inline
def _n_shared(one: np.ndarray, two: np.ndarray) -> int:
    shared, i, j = 0, 0, 0
    while i < SKETCH and j < SKETCH and one[i] != NO_WORD:
        shared, i, j = shared + (one[i] == two[j]), i + (one[i] <= two[j]), j + (two[j] <= one[i])
    return shared
