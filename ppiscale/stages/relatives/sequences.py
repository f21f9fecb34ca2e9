"""The relatives stage's first step: find each sequence's candidates, and align them."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppiscale.engine.steps import Run
from ppiscale.relatives.candidates import search
from ppiscale.relatives.links import Links, align
from ppiscale.relatives.packed import is_searchable
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.tables import SEQUENCE_CANDIDATES, SEQUENCE_LINKS
from ppiscale.store.declare import TableRows

Query = Callable[..., pa.Table]
"""`Snapshot.query`, or the same over tables in memory."""

Candidate = tuple[str, int, str]  # its id, score and sequence

SEARCH_VERSION = 2
SECONDS_PER_CELL, SECONDS_PER_PAIR = 2e-9, 1e-4


def all_sequences(query: Query) -> dict[str, str]:
    """By id. The dictionary drops the repeats, which DuckDB does slowly in a writer's bounded memory."""
    rows = query("SELECT sequence_id, sequence FROM chains")
    return dict(zip(rows[0].to_pylist(), rows[1].to_pylist(), strict=True))


def ranked_sequences(query: Query) -> dict[str, str]:
    """The searchable sequences by id, longest first."""
    ranked = sorted((-len(text), key, text) for key, text in all_sequences(query).items())
    return {key: text for _, key, text in ranked if is_searchable(text)}


def numbers_of(values: pa.ChunkedArray | pa.Array, known: pa.Array) -> np.ndarray:
    """Each value's index in `known`, or -1."""
    return np.asarray(pc.index_in(values, known).fill_null(-1), np.int64)


def as_links(rows: pa.Table, sequence_ids: pa.Array) -> Links:
    """Those rows of `sequence_links` that join two of these sequences."""
    one, two = (numbers_of(rows[name], sequence_ids) for name in ("sequence_id", "homolog_id"))
    kept = np.flatnonzero((one >= 0) & (two >= 0))
    kept = kept[np.lexsort((two[kept], one[kept]))]
    blocks = rows["blocks"].take(kept).combine_chunks()
    return Links(
        one[kept],
        two[kept],
        np.asarray(rows["identity"])[kept],
        np.array(blocks.offsets, np.int64) // 3,
        np.array(blocks.values).reshape(-1, 3),
    )


def update_links(run: Run, sequences: dict[str, str], parameters: RelativesParameters) -> int:
    """Align the sequences whose candidates changed. Returns how many failed."""
    keys, texts = list(sequences), list(sequences.values())
    candidates: dict[str, list[Candidate]] = defaultdict(list)
    for later, earlier, score in zip(*search(texts).T.tolist(), strict=True):
        candidates[keys[later]].append((keys[earlier], score, texts[earlier]))

    def seconds(key: str) -> float:
        cells = len(sequences[key]) * sum(len(text) for _, _, text in candidates[key])
        return len(candidates[key]) * SECONDS_PER_PAIR + SECONDS_PER_CELL * cells

    signature = (SEARCH_VERSION, parameters.min_identity, parameters.min_coverage)
    wanted = {
        key: " ".join(f"{other} {score}" for other, score, _ in found) for key, found in candidates.items()
    }
    with run.step("alignments", (SEQUENCE_CANDIDATES, SEQUENCE_LINKS), signature, wanted) as step:
        step.compute(
            partial(link_rows, parameters=parameters),
            lambda batch: {key: (sequences[key], candidates[key]) for key in batch},
            seconds=seconds,
            setup=warm_up,
        )
    return len(step.failures)


def link_rows(payload: tuple[str, list[Candidate]], parameters: RelativesParameters) -> TableRows:
    sequence, candidates = payload
    keys, scores, _ = zip(*candidates, strict=True)
    links = {key: link for key, _, other in candidates if (link := align(sequence, other, parameters))}
    return {
        SEQUENCE_CANDIDATES.name: {"candidate_ids": [keys], "scores": [scores]},
        SEQUENCE_LINKS.name: {
            "homolog_id": list(links),
            "identity": [identity for identity, _ in links.values()],
            "blocks": [blocks.tolist() for _, blocks in links.values()],
        },
    }


def warm_up() -> None:
    align("A", "A", RelativesParameters())
