"""Compares one structure with a store's entries in memory, and leaves the store as it is."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa

from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.errors import PpiscaleError
from ppiscale.history.settings import remembered_settings
from ppiscale.relatives.candidates import search_outsiders
from ppiscale.relatives.groups import lowest_connected
from ppiscale.relatives.packed import is_searchable
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.evidence import evidence_queries
from ppiscale.stages.relatives.families import Families, family_rows
from ppiscale.stages.relatives.sequences import (
    Candidate,
    all_sequences,
    link_rows,
    numbers_of,
    ranked_sequences,
)
from ppiscale.stages.relatives.tables import SEQUENCE_DOMAINS, SEQUENCE_LINKS
from ppiscale.store.declare import TEXT
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.sqltext import literal
from ppiscale.verdicts.tables import RELATIVES_EVIDENCE

HOLDERS_SQL = """
    SELECT DISTINCT entry_id FROM family_entries
    WHERE family_id IN (SELECT family_id FROM sequence_domains WHERE sequence_id IN (FROM sought))"""
MAIN_FAMILIES_SQL = """
    SELECT sequence_id, arg_max(family_id, (last_position - first_position, -first_position))
    FROM sequence_domains WHERE sequence_id IN (FROM sought) GROUP BY 1"""


def compare(tables: Mapping[str, pa.Table], store: Snapshot) -> dict[str, pa.Table]:
    """The rows of `interface_support`, `assembly_support` and `relatives` for the one entry in `tables`.

    It repeats the relatives stage on the entries of that entry's families alone. A stored entry of the
    same id is ignored, so that a new revision is no evidence for itself.
    """
    parameters = _parameters_of(store)
    entry_id = tables["entries"]["entry_id"][0].as_py()
    known = dict(tables)

    def own_query(sql: str) -> pa.Table:
        with connect_in_memory(known, views=CATALOGUE.names_in(sql)) as connection:
            return connection.sql(sql).to_arrow_table()

    def joint_query(sql: str, entries: Collection[str]) -> pa.Table:
        stored = store.query(sql, set(entries) - {entry_id})
        return pa.concat_tables([own_query(sql), stored]) if entry_id in entries else stored

    own = ranked_sequences(own_query)
    new_links = _new_links(own, store, parameters)
    holders = _holders(store, {*own, *new_links["homolog_id"].to_pylist()})
    sequences = ranked_sequences(lambda sql: store.query(sql, holders)) | own
    links = store.query("FROM sequence_links WHERE sequence_id IN (FROM sought)", given=_sought(sequences))
    lengths = {key: len(text) for key, text in sequences.items()}
    families = Families.of(lengths, pa.concat_tables([links.cast(new_links.schema), new_links]), parameters)
    rows = family_rows(
        joint_query, sorted({*holders, entry_id}), families, parameters, _main_families(families, store)
    )
    known |= {table.name: found for table, found in rows.items()}
    found = {table.name: own_query(sql) for table, sql in evidence_queries(RELATIVES_EVIDENCE).items()}
    known["entries"] = store.query("SELECT entry_id, title, space_group FROM entries", holders)
    found["relatives"] = own_query(f"FROM relatives WHERE entry_id = {literal(entry_id)}")
    return found


def _parameters_of(store: Snapshot) -> RelativesParameters:
    """Those of the last run, from which the stored links came."""
    parameters = RelativesParameters(**remembered_settings(store).get("relatives", {}))
    if not parameters.enabled:
        raise PpiscaleError(
            f"the store {store.location.url} has no families: run it with the relatives stage on"
        )
    return parameters


def _sought(keys: Collection[str]) -> dict[str, pa.Table]:
    return {"sought": pa.table({"key": pa.array(list(keys), TEXT)})}


def _new_links(own: Mapping[str, str], store: Snapshot, parameters: RelativesParameters) -> pa.Table:
    """Link each sequence that the store lacks to the best candidates for each of its parts."""
    seen = store.query(
        "SELECT sequence_id FROM chains WHERE sequence_id IN (FROM sought)", given=_sought(own)
    )
    candidates: dict[str, list[Candidate]] = defaultdict(list)
    if new := {key: own[key] for key in sorted(own.keys() - set(seen[0].to_pylist()))}:
        stored = all_sequences(store.query)
        keys, texts = [*new, *stored], [*new.values(), *stored.values()]
        for other, outsider in search_outsiders(texts[: len(new)], texts[len(new) :]).tolist():
            if is_searchable(texts[other]):
                candidates[keys[outsider]].append((keys[other], 0, texts[other]))
    return SEQUENCE_LINKS.to_arrow(
        {
            key: link_rows((own[key], found), parameters)[SEQUENCE_LINKS.name]
            for key, found in candidates.items()
        }
    )


def _holders(store: Snapshot, sequence_ids: Collection[str]) -> list[str]:
    """The entries that share a family with these sequences: all, where the store has no domains yet."""
    sql = HOLDERS_SQL if store.layers(SEQUENCE_DOMAINS.name) else "SELECT DISTINCT entry_id FROM chains"
    return store.query(sql, given=_sought(sequence_ids))[0].to_pylist()


def _main_families(families: Families, store: Snapshot) -> np.ndarray:
    """As the store has them. The partners' families are incomplete here, which would split crystal forms."""
    stored = store.query(MAIN_FAMILIES_SQL, given=_sought(families.sequence_ids.to_pylist()))
    names = stored[1].combine_chunks()
    local, n = families.domains.main_family(), len(families.names)
    here = local[numbers_of(stored[0], families.sequence_ids)]
    return lowest_connected(n + len(names), here, n + numbers_of(names, names))[local]
