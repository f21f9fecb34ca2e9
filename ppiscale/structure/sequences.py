"""Where modelled residues lie in a full sequence, so that copies of one protein share positions."""

import re
from itertools import pairwise

import gemmi
import numpy as np

MIN_SHARED = 0.8  # of the shorter chain
MAX_SUBSTITUTED = 0.02

# gemmi's aligner is already loaded, where biotite's takes a third of a second to import.
# Gaps are cheap to extend, because a model can lack a whole domain.
_SCORING = gemmi.AlignmentScoring()
_SCORING.match, _SCORING.mismatch, _SCORING.gapo, _SCORING.gape = 10, -8, -15, -1


def place_in(
    sequence: str, modelled: str, numbers: np.ndarray, linked: np.ndarray, min_identity: float = 0.5
) -> np.ndarray | None:
    """1-based positions of the modelled residues, or None if they do not fit the sequence.

    `numbers` are the author's, and `linked` tells whether each residue is bonded to the one before.
    """
    if modelled == sequence:
        return np.arange(1, len(sequence) + 1, dtype=np.int32)
    bounds = [0, *(np.flatnonzero(~linked[1:]) + 1).tolist(), len(modelled)]
    if (offsets := _place_fragments(sequence, modelled, numbers.tolist(), bounds)) is not None:
        return (np.arange(1, len(modelled) + 1) + np.repeat(offsets, np.diff(bounds))).astype(np.int32)
    if min_identity == 1:
        return None
    pairs = _align(sequence, modelled)
    shared = sum(i >= 0 and j >= 0 and sequence[i] == modelled[j] for i, j in pairs)
    if any(i < 0 for i, _ in pairs) or shared < min_identity * len(modelled):
        return None
    return np.array([i + 1 for i, j in pairs if j >= 0], np.int32)


def _place_fragments(sequence: str, modelled: str, numbers: list[int], bounds: list[int]) -> list[int] | None:
    """How far each bonded fragment is shifted in the sequence, working outwards from the longest.

    A short one fits in many places, so it goes where its numbers say if it fits there.
    """
    fragments = [modelled[start:stop] for start, stop in pairwise(bounds)]
    longest = max(range(len(fragments)), key=lambda index: len(fragments[index]))
    places = [0] * len(fragments)
    for index in [*range(longest, len(fragments)), *reversed(range(longest))]:
        start, stop = bounds[index], bounds[index + 1]
        low, high = start, len(sequence) - (len(modelled) - stop)
        if index > longest:
            low = places[index - 1] + len(fragments[index - 1])
            expected = low - 1 + numbers[start] - numbers[start - 1]
        elif index < longest:
            high = places[index + 1]
            expected = high - (numbers[stop] - numbers[stop - 1]) - (stop - start) + 1
        else:
            expected = numbers[start] - 1
        if not (low <= expected and sequence.startswith(fragments[index], expected, high)):
            search = sequence.rfind if index < longest else sequence.find
            if high < 0 or (expected := search(fragments[index], low, high)) < 0:
                return None
        places[index] = expected
    return [place - start for place, start in zip(places, bounds, strict=False)]


def merge_copies(modelled: list[str]) -> list[tuple[str, np.ndarray]]:
    """For each modelled sequence, the union of its copies' residues and its 1-based positions in that."""
    unions: list[str] = []
    union_of: dict[str, int] = {}
    for sequence in sorted(set(modelled), key=lambda s: (-len(s), s)):
        for index, union in enumerate(unions):
            if (merged := _merge(union, sequence)) is not None:
                unions[index], union_of[sequence] = merged, index
                break
        else:
            union_of[sequence] = len(unions)
            unions.append(sequence)
    placed = {sequence: (unions[i], _positions(unions[i], sequence)) for sequence, i in union_of.items()}
    return [placed[sequence] for sequence in modelled]


def _merge(union: str, sequence: str) -> str | None:
    words = {sequence[i : i + 4] for i in range(len(sequence) - 3)}
    if sum(word in union for word in words) < len(words) / 2 or len(sequence) < len(union) / 2:
        return None
    pairs = _align(union, sequence)
    same = [union[i] == sequence[j] for i, j in pairs if i >= 0 and j >= 0]
    if sum(same) < MIN_SHARED * len(sequence) or same.count(False) > MAX_SUBSTITUTED * len(sequence):
        return None
    # A substituted residue keeps the union's letter; residues that only this copy has are added.
    return "".join(union[i] if i >= 0 else sequence[j] for i, j in pairs)


def _positions(union: str, sequence: str) -> np.ndarray:
    places = np.array([i for i, j in _align(union, sequence) if j >= 0], np.int32)
    return np.maximum.accumulate(places.clip(min=0)) + 1


def _align(full: str, part: str) -> list[tuple[int, int]]:
    """The columns of a global alignment, as an index into each sequence or -1."""
    if (start := full.find(part)) >= 0:
        steps = [(start, "I"), (len(part), "M"), (len(full) - start - len(part), "I")]
    else:
        cigar = gemmi.align_string_sequences(list(full), list(part), [], _SCORING).cigar_str()
        steps = [(int(length), step) for length, step in re.findall(r"(\d+)(\D)", cigar)]
    in_full, in_part = iter(range(len(full))), iter(range(len(part)))
    return [
        (-1 if step == "D" else next(in_full), -1 if step == "I" else next(in_part))
        for length, step in steps
        for _ in range(length)
    ]
