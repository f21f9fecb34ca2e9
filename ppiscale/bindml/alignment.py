"""A chain's alignment: one column for each residue of its sequence, and that sequence as the first row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppiscale.bindml.formats import AlignmentError, aligned_rows, read_groups
from ppiscale.bindml.pairwise import match_positions
from ppiscale.jit import jit
from ppiscale.structure.model import AMINO_ACIDS, UNKNOWN_RESIDUE

GAP = UNKNOWN_RESIDUE  # a gap and an unknown residue are both missing data
MIN_QUERY_IDENTITY = 0.9
MIN_QUERY_COVERAGE = 0.5
MIN_HOMOLOG_COVERAGE = 0.5
WORD = 6

_LETTERS = np.frombuffer(f"{AMINO_ACIDS}-".encode(), np.uint8)
_CODES = np.full(256, GAP, np.uint8)
_CODES[_LETTERS] = np.arange(len(_LETTERS))
_CODES[ord("U")], _CODES[ord("O")] = _CODES[ord("C")], _CODES[ord("K")]


@dataclass(frozen=True)
class Alignment:
    names: tuple[str, ...]
    codes: np.ndarray  # (sequences, positions) uint8, index into AMINO_ACIDS, or GAP

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: np.ndarray) -> Alignment:
        return Alignment(tuple(self.names[row] for row in rows), self.codes[rows])

    def to_fasta(self) -> str:
        rows = zip(self.names, _LETTERS[self.codes], strict=True)
        return "".join(f">{name}\n{row.tobytes().decode()}\n" for name, row in rows)

    @classmethod
    def from_rows(cls, names: Sequence[str], rows: Sequence[bytes]) -> Alignment:
        return cls(tuple(names), encode(b"".join(rows)).reshape(len(rows), -1))


def encode(sequence: str | bytes) -> np.ndarray:
    return _CODES[np.frombuffer(sequence.encode() if isinstance(sequence, str) else sequence, np.uint8)]


def read_alignments(data: bytes, name: str) -> list[Alignment]:
    """A file's alignments, with their rows and columns as they stand, but for A3M's insertions."""
    return [
        Alignment.from_rows([record.name for record in records], aligned_rows(records, name))
        for records in read_groups(data, name)
    ]


def read_alignment(data: bytes, name: str) -> Alignment:
    """The first alignment of a file."""
    return read_alignments(data, name)[0]


def words(codes: np.ndarray) -> np.ndarray:
    """The distinct runs of WORD residues in a row, as sorted numbers."""
    residues = codes[codes != GAP].astype(np.int32)
    if len(residues) < WORD:
        return np.empty(0, np.int32)
    return np.unique(np.convolve(residues, GAP ** np.arange(WORD, dtype=np.int32), "valid"))


def map_onto(alignments: Alignment | Sequence[Alignment], sequence: str, name: str) -> Alignment:
    """Find the row that is `sequence`, in one alignment or several, and keep the columns of its residues.

    That row may differ by tags, missing loops and mutations, and need not come first: MUSCLE and Clustal
    reorder their input. Positions that it lacks get columns of gaps.
    """
    chain = encode(sequence)
    choices = [alignments] if isinstance(alignments, Alignment) else alignments
    # The first row is the query by convention, so another is tried only if that one does not fit.
    fits = [fit for one in choices if (fit := _map_by_row(one, 0, chain))]
    if all(identity < 0.98 for _, identity in fits):
        for one in choices:
            closest = int(_shared_words(one.codes, words(chain)).argmax())
            fits += filter(None, [_map_by_row(one, closest, chain)])
    if not fits:
        raise AlignmentError(
            f"{name}: an alignment of another protein: none of its {sum(map(len, choices))} sequences covers "
            f"{MIN_QUERY_COVERAGE:.0%} of the chain at {MIN_QUERY_IDENTITY:.0%} identity"
        )
    return max(fits, key=lambda fit: fit[1])[0]


def thin(alignment: Alignment, max_sequences: int) -> Alignment:
    """Drop fragments and duplicates, then keep the chain and the most diverse of its homologs."""
    present = alignment.codes != GAP
    columns_with_homologs = present[1:].any(axis=0).sum()
    whole = present.sum(axis=1) >= max(1, MIN_HOMOLOG_COVERAGE * columns_with_homologs)
    whole[0] = True
    alignment = alignment.take(np.flatnonzero(whole))
    return alignment.take(np.sort(_farthest_first(alignment.codes, max_sequences)))


def _map_by_row(alignment: Alignment, row: int, chain: np.ndarray) -> tuple[Alignment, float] | None:
    """The mapped alignment and the row's identity to the chain, or None if the row is another protein."""
    columns = np.flatnonzero(alignment.codes[row] != GAP)
    query = alignment.codes[row, columns]
    places = match_positions(chain, query)
    matched = (places >= 0) & (chain != GAP)
    if matched.sum() < max(1, MIN_QUERY_COVERAGE * (chain != GAP).sum()):
        return None
    # Each gap counts as one difference, or a patchwork of chance matches would pass.
    gaps = np.count_nonzero(np.diff(places[matched] - np.flatnonzero(matched)))
    identity = (query[places[matched]] == chain[matched]).sum() / (matched.sum() + gaps)
    if identity < MIN_QUERY_IDENTITY:
        return None
    ordered = alignment.take(np.r_[row, np.delete(np.arange(len(alignment)), row)])
    codes = np.full((len(alignment), len(chain)), GAP, np.uint8)
    codes[:, places >= 0] = ordered.codes[:, columns[places[places >= 0]]]
    codes[0] = chain
    return Alignment(ordered.names, codes), float(identity)


@jit
def _shared_words(codes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each row, how many of its words are among the sorted `wanted`."""
    counts = np.zeros(len(codes), np.int64)
    for row in range(len(codes)):
        word, length = 0, 0
        for code in codes[row]:
            if code != GAP:
                word, length = (word * GAP + code) % GAP**WORD, length + 1
                place = np.searchsorted(wanted, word)
                counts[row] += length >= WORD and place < len(wanted) and wanted[place] == word
    return counts


@jit
def identity_to(codes: np.ndarray, row: int) -> np.ndarray:
    """Each row's identity to `row`, over the positions that both have."""
    identity = np.empty(len(codes))
    reference = codes[row]
    for other in range(len(codes)):
        same, shared = np.int32(0), np.int32(0)
        for column in range(len(reference)):
            both = (reference[column] != GAP) & (codes[other, column] != GAP)
            shared = np.int32(shared + both)
            same = np.int32(same + (both & (reference[column] == codes[other, column])))
        identity[other] = same / shared if shared else 0.0
    return identity


@jit
def _farthest_first(codes: np.ndarray, limit: int) -> np.ndarray:
    """From row 0, keep adding the row least like any chosen so far."""
    chosen = [0]
    closest = np.zeros(len(codes))
    while len(chosen) < limit:
        closest = np.maximum(closest, identity_to(codes, chosen[-1]))
        closest[chosen[-1]] = 1.0
        if closest.min() >= 1.0 - 1e-9:
            break
        chosen.append(int(closest.argmin()))
    return np.array(chosen)
