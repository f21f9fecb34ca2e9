"""The relatives stage's first steps: find each sequence's candidates, align them, and form families."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa

from ppiscale.engine.steps import Run
from ppiscale.relatives.candidates import best_candidates, search
from ppiscale.relatives.copies import near_copies
from ppiscale.relatives.families import Link, align
from ppiscale.relatives.packed import Packed, is_searchable
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.tables import SEQUENCE_CANDIDATES, SEQUENCE_LINKS
from ppiscale.store.declare import Columns, TableRows

Query = Callable[..., pa.Table]
"""`Snapshot.query`, or the same over tables in memory."""

SEARCH_VERSION = 1
SEARCH_BATCH = 2000  # sequences in one task's index of seeds; a single batch is searched by the driver
SECONDS_PER_CELL, SECONDS_PER_PAIR = 2e-9, 1e-4


def ranked_sequences(query: Query) -> dict[str, str]:
    """The searchable sequences by id, longest first."""
    rows = query(
        "SELECT DISTINCT sequence_id, sequence FROM chains ORDER BY length(sequence) DESC, sequence_id"
    )
    pairs = zip(rows["sequence_id"].to_pylist(), rows["sequence"].to_pylist(), strict=True)
    return {key: sequence for key, sequence in pairs if is_searchable(sequence)}


def stored_links(query: Query) -> Iterator[Link]:
    rows = query("SELECT sequence_id, homolog_id, identity, blocks FROM sequence_links")
    blocks = rows["blocks"].combine_chunks()
    values, offsets = np.array(blocks.values), np.array(blocks.offsets).tolist()
    for place, fields in enumerate(zip(*(column.to_pylist() for column in rows.columns[:3]), strict=True)):
        yield Link._make((*fields, values[offsets[place] : offsets[place + 1]]))


def update_links(run: Run, sequences: dict[str, str], parameters: RelativesParameters) -> int:
    """Align the sequences whose candidates changed. Returns how many failed."""
    keys = list(sequences)
    copied = near_copies(Packed.of(list(sequences.values()))).tolist()
    candidates = {key: [keys[other]] for key, other in zip(keys, copied, strict=True) if other >= 0}
    leaders = {key: sequence for key, sequence in sequences.items() if key not in candidates}
    candidates |= _update_candidates(run, leaders, parameters.min_coverage)

    def seconds(key: str) -> float:
        return len(candidates[key]) * (SECONDS_PER_PAIR + SECONDS_PER_CELL * len(sequences[key]) ** 2)

    def payloads(batch: list[str]) -> dict[str, tuple[str, dict[str, str]]]:
        return {
            key: (sequences[key], {other: sequences[other] for other in candidates[key]}) for key in batch
        }

    signature = (SEARCH_VERSION, parameters.min_identity, parameters.min_coverage)
    wanted = {key: " ".join(others) for key, others in candidates.items()}
    with run.step("alignments", (SEQUENCE_LINKS,), signature, wanted) as step:
        step.compute(partial(link_rows, parameters=parameters), payloads, seconds=seconds, setup=warm_up)
    return len(step.failures)


def link_rows(payload: tuple[str, dict[str, str]], parameters: RelativesParameters) -> TableRows:
    sequence, others = payload
    links = {key: link for key, other in others.items() if (link := align(sequence, other, parameters))}
    return {
        SEQUENCE_LINKS.name: {
            "homolog_id": list(links),
            "identity": [identity for identity, _ in links.values()],
            "blocks": [blocks.tolist() for _, blocks in links.values()],
        }
    }


def warm_up() -> None:
    align("A", "A", RelativesParameters())


def _update_candidates(run: Run, leaders: dict[str, str], min_length_ratio: float) -> dict[str, list[str]]:
    """Search the new sequences and those that lost a candidate, and merge what they find into the rest."""
    keys = list(leaders)
    rank = {key: place for place, key in enumerate(keys)}
    signature = (SEARCH_VERSION, min_length_ratio)
    with run.step("candidates", (SEQUENCE_CANDIDATES,), signature, dict.fromkeys(keys, "")) as step:
        table = run.query("FROM sequence_candidates")
        stored = {
            key: list(zip(others, scores, strict=True))
            for key, others, scores in zip(*(column.to_pylist() for column in table.columns), strict=True)
        }
        fresh = {key for key, found in stored.items() if any(other not in rank for other, _ in found)}
        fresh = fresh & rank.keys() | set(step.stale)
        kept = [
            (rank[key], rank[other], score)
            for key in (rank.keys() & stored.keys()) - fresh
            for other, score in stored[key]
        ]
        is_fresh = np.array([key in fresh for key in keys], bool)
        rows = np.array(kept, np.int64).reshape(-1, 3)
        for found in _search_batches(run, list(leaders.values()), is_fresh, min_length_ratio):
            rows = best_candidates(np.concatenate([rows, found]))
        rows = best_candidates(rows)
        current = {
            keys[later]: [(keys[earlier], score) for _, earlier, score in group]
            for later, group in groupby(rows.tolist(), key=lambda row: row[0])
        }
        changed = {key: found for key, found in current.items() if key in fresh or found != stored.get(key)}
        columns: dict[str, Columns] = {
            key: {"candidate_ids": [[other for other, _ in found]], "scores": [[score for _, score in found]]}
            for key, found in changed.items()
        }
        step.write({SEQUENCE_CANDIDATES.name: SEQUENCE_CANDIDATES.to_arrow(columns)}, fresh | changed.keys())
    return {key: [other for other, _ in found] for key, found in current.items()}


def _search_batches(
    run: Run, sequences: Sequence[str], fresh: np.ndarray, ratio: float
) -> Iterator[np.ndarray]:
    if not fresh.any():
        return
    packed, numbers = Packed.of(sequences), np.flatnonzero(fresh)
    batches = np.split(numbers, range(SEARCH_BATCH, len(numbers), SEARCH_BATCH))
    # Also compiles the kernels, before several workers could write numba's cache at once.
    yield search(packed, batches.pop(), fresh, ratio)
    if batches:
        run.cluster.grow(len(batches))
        tasks = ((None, (packed, batch, fresh, ratio)) for batch in batches)
        yield from (found for _, found in run.cluster.map(search, lambda threads: next(tasks, None)))
