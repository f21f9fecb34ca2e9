"""The stage that compares entries with one another.

Every step's rows are a function of the store's present entries, never of their history. A step redoes
only the keys whose inputs changed, so a night's result equals a build from scratch.
"""

import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

import pyarrow as pa

from ppiscale.engine.steps import LONGEST_BATCH, Run, digest
from ppiscale.relatives.families import Member, families
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.evidence import evidence_queries
from ppiscale.stages.relatives.families import Family, family_rows, load_families, text_table, warm_up
from ppiscale.stages.relatives.sequences import SEARCH_VERSION, ranked_sequences, stored_links, update_links
from ppiscale.stages.relatives.tables import FAMILY_ENTRIES, FAMILY_INTERFACES, RELATIVES_TABLES
from ppiscale.store.declare import Table

RELATIVES_VERSION = 1  # raise this when a change alters the rows
WHOLE_STAGE = "support"  # stores hold the step under this name
ENTRIES_PER_QUERY = 10_000
SECONDS_PER_ENTRY = 2e-3  # more than it takes, to keep a batch small in the driver's memory


def run_stage(run: Run, parameters: RelativesParameters, evidence: Mapping[Table, Path]) -> None:
    """`evidence` are further tables to keep for each entry, each with the query that fills it."""
    queries = evidence_queries(evidence)
    # A task carries all sequences, or a whole family's contacts, on purpose.
    warnings.filterwarnings("ignore", "Sending large graph", module="distributed")
    measured = run.stamps("geometry") if parameters.enabled else {}
    signature = (RELATIVES_VERSION, SEARCH_VERSION, parameters)
    # One stamp for the whole store spares a quiet night from reading any table.
    whole = {"store": digest(sorted(measured.items()), RELATIVES_TABLES, queries)}
    with run.step(WHOLE_STAGE, (), signature, whole) as step:
        if not step.stale:
            return
    _stamp_store(run, signature, {"store": "under way"})  # a killed run leaves the steps out of step
    sequences = ranked_sequences(run.query) if measured else {}
    n_unaligned = update_links(run, sequences, parameters)
    lengths = {key: len(sequence) for key, sequence in sequences.items()}
    del sequences
    members = families(lengths, stored_links(run.query), parameters.protein_identity)
    entries_of, unfinished = _update_families(run, members, measured, parameters)
    _update_evidence(run, queries, entries_of, unfinished, measured)
    if n_unaligned or unfinished:
        run.notes.append(
            f"{n_unaligned:,} sequences and the families of {len(unfinished):,} entries could not be "
            "compared with their relatives. Raise entry_timeout or entry_memory_gb, or pass --retry-failed."
        )
    else:
        _stamp_store(run, signature, whole)


def _stamp_store(run: Run, signature: object, wanted: Mapping[str, str]) -> None:
    with run.step(WHOLE_STAGE, (), signature, wanted) as step:
        step.write({})


def _family_inputs(
    run: Run, members: Mapping[str, Member], measured: Mapping[str, str]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each family's entries, and a stamp of all that its rows depend on."""
    # A sequence's columns depend on its path to the root, and on nothing else.
    paths: dict[str | None, str] = {None: ""}
    for key, member in members.items():
        paths[key] = digest(key, member.protein_id, paths[member.parent(key)])
    entries_of, inputs = defaultdict(list), defaultdict(list)
    held = run.query("SELECT entry_id, list(DISTINCT sequence_id) FROM chains GROUP BY 1 ORDER BY 1")
    for batch in held.to_batches(ENTRIES_PER_QUERY):
        for entry_id, keys in zip(batch[0].to_pylist(), batch[1].to_pylist(), strict=True):
            if not (known := sorted(key for key in keys if key in members)):
                continue
            stamp = digest(entry_id, measured[entry_id], [paths[key] for key in known])
            for family_id in {members[key].family_id for key in known}:
                entries_of[family_id].append(entry_id)
                inputs[family_id].append(stamp)
    return entries_of, {key: digest(stamps) for key, stamps in inputs.items()}


def _update_families(
    run: Run, members: Mapping[str, Member], measured: Mapping[str, str], parameters: RelativesParameters
) -> tuple[dict[str, list[str]], set[str]]:
    """Returns each family's entries, and the entries of the families that failed."""
    entries_of, wanted = _family_inputs(run, members, measured)

    def payloads(keys: list[str]) -> dict[str, Family]:
        pa.default_memory_pool().release_unused()  # the last batch's, or the driver holds both
        entries = {entry_id for key in keys for entry_id in entries_of[key]}
        return load_families(lambda sql, given: run.query(sql, entries, given), keys, members)

    signature = (RELATIVES_VERSION, SEARCH_VERSION, parameters)
    with run.step("families", (FAMILY_ENTRIES, FAMILY_INTERFACES), signature, wanted) as step:
        step.compute(
            partial(family_rows, parameters=parameters),
            payloads,
            seconds=lambda key: SECONDS_PER_ENTRY * len(entries_of[key]),
            setup=warm_up,
            shortest=LONGEST_BATCH,  # a family's entries are scattered, so each batch reads every part
        )
    finished = set(run.query("SELECT DISTINCT family_id FROM family_entries")[0].to_pylist())
    return entries_of, {entry_id for key in entries_of.keys() - finished for entry_id in entries_of[key]}


def _update_evidence(
    run: Run,
    queries: Mapping[Table, str],
    entries_of: Mapping[str, list[str]],
    unfinished: Collection[str],
    measured: Mapping[str, str],
) -> None:
    inputs = {entry_id: [stamp] for entry_id, stamp in measured.items()}
    for key, stamp in sorted(run.stamps("families").items()):
        for entry_id in entries_of[key]:
            inputs[entry_id].append(stamp)
    wanted = {entry_id: digest(stamps) for entry_id, stamps in inputs.items()}
    given = {"unfinished": text_table(entry_id=unfinished)}
    with run.step("evidence", tuple(queries), digest(*queries.values()), wanted) as step:
        for start in range(0, len(step.stale), ENTRIES_PER_QUERY):
            entries = step.stale[start : start + ENTRIES_PER_QUERY]
            step.write(
                {table.name: run.query(sql, entries, given) for table, sql in queries.items()}, entries
            )
