"""Sequences as the search and the alignments read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppiscale.bindml.alignment import encode
from ppiscale.jit import inline

MIN_KNOWN_RESIDUES, MIN_RESIDUE_KINDS = 20, 4

# Unrelated constructs share their tags and the linkers around them.
TAGS = re.compile(r"HHHHH+|WSHPQFEK|DYKDDDD|ENLYFQ|LEVLFQGP|MASMTGGQQMG")
TAG_CORES = ("HHHHH", "WSHPQ", "DYKDD", "ENLYF", "LEVLF", "MASMT")  # found far faster than TAGS
LINKER = 8
MARGIN = 24  # blank codes between sequences, which no window reaches across
CODES = encode(bytes(range(256))).tobytes()


def is_searchable(sequence: str) -> bool:
    """Short peptides, unknown residues and placeholders such as polyalanine match by chance."""
    return len(sequence) - sequence.count("X") >= MIN_KNOWN_RESIDUES and any(
        len(set(part) - {"X"}) >= MIN_RESIDUE_KINDS for part in (sequence[:MIN_KNOWN_RESIDUES], sequence)
    )


def without_tags(sequence: str) -> str:
    """With X for purification tags and their linkers."""
    if any(core in sequence for core in TAG_CORES):
        for tag in TAGS.finditer(sequence):
            start, stop = max(0, tag.start() - LINKER), min(len(sequence), tag.end() + LINKER)
            sequence = sequence[:start] + "X" * (stop - start) + sequence[stop:]
    return sequence


@dataclass(frozen=True)
class Packed:
    """Sequences in one array of residue codes."""

    codes: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, sequences: Sequence[str]) -> Packed:
        text = ("X" * MARGIN).join(["", *sequences, ""]).encode("ascii", "replace")
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        codes = np.frombuffer(text.translate(CODES), np.uint8)
        return cls(codes, np.cumsum(lengths + MARGIN) - lengths, lengths)


@inline
def scrambled(value: int) -> int:
    """31 well-mixed bits. Unsigned, because the compiler takes it that a signed product never overflows."""
    mixed = np.uint64(value ^ value >> 29) * np.uint64(0x2545F4914F6CDD1D)
    return np.int64(mixed >> np.uint64(33))  # type: ignore[return-value]


@inline
def last_at_most(rising: np.ndarray, value: int) -> int:
    """The index of the last element that is at most `value`. Compiles far faster than `searchsorted`."""
    low, high = 0, len(rising)
    while high - low > 1:
        middle = low + high >> 1
        low, high = (middle, high) if rising[middle] <= value else (low, middle)
    return low
