"""Full sequences for chains whose file gives none, so that copies of one protein share positions."""

from difflib import SequenceMatcher

import numpy as np

MIN_SHARED = 0.8  # of the shorter chain
MAX_SUBSTITUTED = 0.02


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
    steps = SequenceMatcher(None, union, sequence, autojunk=False).get_opcodes()
    shared = sum(a2 - a1 for step, a1, a2, _, _ in steps if step == "equal")
    substituted = sum(min(a2 - a1, b2 - b1) for step, a1, a2, b1, b2 in steps if step == "replace")
    if shared < MIN_SHARED * len(sequence) or substituted > MAX_SUBSTITUTED * len(sequence):
        return None
    # A substituted residue keeps the union's letter; residues that only this copy has are added.
    return "".join(union[a1:a2] + sequence[b1 + a2 - a1 : b2] for _, a1, a2, b1, b2 in steps)


def _positions(union: str, sequence: str) -> np.ndarray:
    positions = np.arange(1, len(sequence) + 1, dtype=np.int32)
    if union != sequence:
        for _, a1, _, b1, b2 in SequenceMatcher(None, union, sequence, autojunk=False).get_opcodes():
            positions[b1:b2] = np.arange(a1 + 1, a1 + 1 + b2 - b1)
    return positions.clip(max=len(union))
