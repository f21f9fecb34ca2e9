"""Homolog search for a batch of sequences: MMseqs2 where it is installed, and phmmer elsewhere."""

import tempfile
from collections.abc import Sequence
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
        find_hits, name = mmseqs.find_hits, f"query MMseqs2 {mmseqs.version()}"
    else:
        find_hits, name = phmmer.find_hits, f"query pyhmmer {metadata.version('pyhmmer')}"
    found = [Alignment((name,), encode(sequence)[None]) for sequence in sequences]
    if searchable := [n for n, alone in enumerate(found) if len(words(alone.codes[0]))]:
        with tempfile.TemporaryDirectory(prefix="ppiscale-search-") as scratch:
            for index, hits in find_hits([sequences[n] for n in searchable], fasta, Path(scratch), threads):
                n = searchable[index]
                found[n] = thin(_stack_hits(found[n], hits), max_sequences)
    return found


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
