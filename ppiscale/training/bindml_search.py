"""The homologs of the training chains, and which of those chains are related to each other."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ppiscale.bindml.alignment import Alignment, read_alignment
from ppiscale.engine.steps import digest
from ppiscale.stages.bindml.database import database_fingerprint
from ppiscale.stages.bindml.search import find_hits, search

SEARCHED_AT_ONCE = 400
MIN_COVERAGE = 0.6  # of the shorter of two related chains


def find_alignments(
    sequences: Collection[str], database: Path, max_sequences: int, work: Path | None
) -> dict[str, Alignment]:
    """By sequence. They are kept in `work`, so that each is searched once."""
    key = digest(database_fingerprint(database), max_sequences)
    cache = work / f"alignments-{key}.json" if work else None
    texts = json.loads(cache.read_bytes()) if cache and cache.exists() else {}
    missing = sorted(set(sequences) - texts.keys())
    for start in range(0, len(missing), SEARCHED_AT_ONCE):
        batch = missing[start : start + SEARCHED_AT_ONCE]
        texts.update(zip(batch, map(Alignment.to_fasta, search(batch, database, max_sequences)), strict=True))
        if cache:
            cache.parent.mkdir(parents=True, exist_ok=True)
            cache.with_suffix(".part").write_text(json.dumps(texts))
            cache.with_suffix(".part").replace(cache)
    return {sequence: read_alignment(texts[sequence].encode(), "search") for sequence in sequences}


def related_pairs(sequences: Sequence[str]) -> np.ndarray:
    """(pairs, 2): the indices of homologous sequences, both ways round, and each with itself."""
    pairs = {(index, index) for index in range(len(sequences))}
    with TemporaryDirectory() as scratch:
        fasta = Path(scratch, "chains.fasta")
        fasta.write_text("".join(f">{index}\n{text}\n" for index, text in enumerate(sequences)))
        for first, hits in find_hits(sequences, fasta):
            for hit in hits:
                second = int(hit.name)
                if len(hit.query) >= MIN_COVERAGE * min(len(sequences[first]), len(sequences[second])):
                    pairs |= {(first, second), (second, first)}
    return np.array(sorted(pairs), int).reshape(-1, 2)


def join_families(memberships: Sequence[Collection[str]]) -> np.ndarray:
    """A number for each item, equal for those that any chain of shared groups connects."""
    items = np.repeat(np.arange(len(memberships)), [len(groups) for groups in memberships])
    _, groups = np.unique([group for own in memberships for group in own], return_inverse=True)
    size = len(memberships) + groups.max() + 1
    links = coo_array((np.ones(len(items)), (items, len(memberships) + groups)), shape=(size, size))
    return connected_components(links, directed=False)[1][: len(memberships)]
