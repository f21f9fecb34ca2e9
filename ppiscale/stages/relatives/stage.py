"""The stage that compares entries with one another.

Its rows are a function of the store's present entries, never of their history, so a night's result equals
a build from scratch. The workers align the sequences whose candidates changed. The rest takes linear time
and is redone whole by the driver, which stores only the rows that changed.
"""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from ppiscale.engine.steps import Run, digest
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.evidence import evidence_queries
from ppiscale.stages.relatives.families import ENTRIES_PER_QUERY, Families, family_rows
from ppiscale.stages.relatives.sequences import SEARCH_VERSION, ranked_sequences, update_links
from ppiscale.stages.relatives.tables import FAMILY_INTERFACES, RELATIVES_TABLES, SEQUENCE_DOMAINS
from ppiscale.store.declare import Table

RELATIVES_VERSION = 2  # raise this when a change alters the rows
WHOLE_STAGE = "support"  # stores hold the step under this name


def run_stage(run: Run, parameters: RelativesParameters, evidence: Mapping[Table, Path]) -> None:
    """`evidence` are further tables to keep for each entry, each with the query that fills it."""
    queries = evidence_queries(evidence)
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
    families = Families.of(lengths, run.query("FROM sequence_links"), parameters)
    _store_changes(run, "domains", {SEQUENCE_DOMAINS: families.domain_rows()})
    rows = family_rows(run.query, sorted(measured), families, parameters)
    del families
    _store_changes(run, "families", rows)
    _update_evidence(run, queries, rows[FAMILY_INTERFACES], measured)
    if n_unaligned:
        run.notes.append(
            f"{n_unaligned:,} sequences could not be aligned with their relatives. "
            "Raise entry_timeout or entry_memory_gb, or pass --retry-failed."
        )
    else:
        _stamp_store(run, signature, whole)


def _stamp_store(run: Run, signature: object, wanted: Mapping[str, str]) -> None:
    with run.step(WHOLE_STAGE, (), signature, wanted) as step:
        step.write({})


def _checksums(run: Run, rows: pa.Table, key: str) -> dict[str, str]:
    """For each key, a text that changes with its rows."""
    sums = run.query(f"SELECT {key}, sum(hash(given))::TEXT FROM given GROUP BY 1", given={"given": rows})
    return dict(zip(sums[0].to_pylist(), sums[1].to_pylist(), strict=True))


def _store_changes(run: Run, name: str, tables: Mapping[Table, pa.Table]) -> None:
    wanted: dict[str, str] = {}
    for table, rows in tables.items():
        wanted |= {key: f"{wanted.get(key)} {text}" for key, text in _checksums(run, rows, table.key).items()}
    with run.step(name, tuple(tables), RELATIVES_VERSION, wanted) as step:
        step.write({table.name: rows for table, rows in tables.items()})


def _update_evidence(
    run: Run, queries: Mapping[Table, str], interfaces: pa.Table, measured: Mapping[str, str]
) -> None:
    sums = _checksums(run, interfaces, "entry_id")
    wanted = {entry_id: f"{stamp} {sums.get(entry_id)}" for entry_id, stamp in measured.items()}
    with run.step("evidence", tuple(queries), digest(*queries.values()), wanted) as step:
        for start in range(0, len(step.stale), ENTRIES_PER_QUERY):
            entries = step.stale[start : start + ENTRIES_PER_QUERY]
            step.write({table.name: run.query(sql, entries) for table, sql in queries.items()}, entries)
