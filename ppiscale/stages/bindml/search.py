"""Homolog search for a batch of sequences: MMseqs2 where it is installed, and phmmer elsewhere."""

import tempfile
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

import numpy as np

from ppiscale.bindml.alignment import GAP, Alignment, encode, thin, words
from ppiscale.stages.bindml import mmseqs, phmmer
from ppiscale.stages.bindml.database import Hit


def search(sequences: Sequence[str], fasta: Path, max_sequences: int, threads: int = 1) -> list[Alignment]:
    """Each sequence's thinned alignment, which does not depend on the others in the batch.

    The first row is named `query` and then the program, so that an alignment always tells its origin.
    """
    if mmseqs.is_installed():
        name = f"query MMseqs2 {mmseqs.version()}"
    else:
        name = f"query pyhmmer {metadata.version('pyhmmer')}"
    found = [Alignment((name,), encode(sequence)[None]) for sequence in sequences]
    for index, hits in find_hits(sequences, fasta, threads):
        found[index] = thin(_stack_hits(found[index], hits), max_sequences)
    return found


def find_hits(sequences: Sequence[str], fasta: Path, threads: int = 1) -> Iterator[tuple[int, list[Hit]]]:
    """The index of each sequence that has hits, with those."""
    program = mmseqs if mmseqs.is_installed() else phmmer
    if searchable := [n for n, sequence in enumerate(sequences) if len(words(encode(sequence)))]:
        queries = [sequences[n] for n in searchable]
        with tempfile.TemporaryDirectory(prefix="ppiscale-search-") as scratch:
            for index, hits in program.find_hits(queries, fasta, Path(scratch), threads):
                yield searchable[index], hits


def prepare_search(fasta: Path) -> None:
    """The work that a host does once for a database."""
    if mmseqs.is_installed():
        mmseqs.kept_index(fasta)


def _stack_hits(query: Alignment, hits: list[Hit]) -> Alignment:
    """Lay each pairwise alignment under the query, leaving out the homolog's insertions."""
    codes = np.pad(query.codes, ((0, len(hits)), (0, 0)), constant_values=GAP)
    for row, hit in enumerate(hits, 1):
        matched = encode(hit.target.upper())[np.frombuffer(hit.query, np.uint8) != ord("-")]
        codes[row, hit.start - 1 :][: len(matched)] = matched
    return Alignment((*query.names, *(hit.name for hit in hits)), codes)
