"""Sequences as the search kernels read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppiscale.bindml.alignment import encode
from ppiscale.jit import inline
from ppiscale.structure.model import UNKNOWN_RESIDUE

MIN_KNOWN_RESIDUES, MIN_RESIDUE_KINDS = 20, 4

# Unrelated constructs share their tags and the linkers around them.
TAGS = re.compile(r"HHHHH+|WSHPQFEK|DYKDDDD|ENLYFQ|LEVLFQGP|MASMTGGQQMG")
MARGIN = 16  # blank codes between sequences, which neither a mask nor a window reaches across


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
    def of(cls, sequences: Sequence[str]) -> Packed:
        text = ("X" * MARGIN).join(["", *sequences, ""])
        codes = encode(text)
        for tag in TAGS.finditer(text):
            codes[tag.start() - MARGIN // 2 : tag.end() + MARGIN // 2] = UNKNOWN_RESIDUE
        lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        return cls(codes, np.cumsum(lengths + MARGIN) - lengths, lengths)


@inline
def wrapping_product(one: int, two: int) -> int:
    """Unsigned, because the compiler takes it that a signed product never overflows."""
    return np.int64(np.uint64(one) * np.uint64(two))  # type: ignore[return-value]
