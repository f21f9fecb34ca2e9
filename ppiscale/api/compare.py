"""Compares one structure with a store's entries in memory, and leaves the store as it is."""

import json
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pyarrow as pa

from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.errors import PpiscaleError
from ppiscale.relatives.candidates import MAX_CANDIDATES, search
from ppiscale.relatives.families import Link, align, families
from ppiscale.relatives.packed import Packed
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.evidence import evidence_queries
from ppiscale.stages.relatives.families import family_rows, load_families, text_table
from ppiscale.stages.relatives.sequences import ranked_sequences, stored_links
from ppiscale.stages.relatives.tables import FAMILY_ENTRIES, FAMILY_INTERFACES
from ppiscale.store.snapshot import Snapshot
from ppiscale.store.sqltext import literal
from ppiscale.verdicts.tables import RELATIVES_EVIDENCE


def compare(tables: Mapping[str, pa.Table], store: Snapshot) -> dict[str, pa.Table]:
    """The rows of `interface_support`, `assembly_support` and `relatives` for the one entry in `tables`.

    A stored entry of the same id is ignored, so that a new revision is no evidence for itself.
    """
    parameters = _parameters_of(store)
    entry_id = tables["entries"]["entry_id"][0].as_py()
    known = dict(tables)

    def own_query(sql: str, given: Mapping[str, pa.Table] | None = None) -> pa.Table:
        with connect_in_memory(known, views=CATALOGUE.names_in(sql)) as connection:
            for name, rows in (given or {}).items():
                connection.register(name, rows)
            return connection.sql(sql).to_arrow_table()

    own, stored = ranked_sequences(own_query), ranked_sequences(store.query)
    sequences = stored | own
    links = [*stored_links(store.query), *_new_links(sequences, own.keys() - stored.keys(), parameters)]
    members = families(
        {key: len(text) for key, text in sequences.items()}, links, parameters.protein_identity
    )
    keys = sorted({members[key].family_id for key in own})
    kin = text_table(sequence_id=[key for key, member in members.items() if member.family_id in keys])
    holders = store.query("SELECT entry_id FROM chains SEMI JOIN kin USING (sequence_id)", given={"kin": kin})
    relatives = set(holders[0].to_pylist()) - {entry_id}

    def joint_query(sql: str, given: Mapping[str, pa.Table]) -> pa.Table:
        return pa.concat_tables([own_query(sql, given), store.query(sql, relatives, given)])

    rows = {
        key: family_rows(family, parameters)
        for key, family in load_families(joint_query, keys, members).items()
    }
    for table in FAMILY_ENTRIES, FAMILY_INTERFACES:
        known[table.name] = table.to_arrow({key: rows[key][table.name] for key in keys})
    found = {
        table.name: own_query(sql, {"unfinished": text_table(entry_id=[])})
        for table, sql in evidence_queries(RELATIVES_EVIDENCE).items()
    }
    known["entries"] = store.query("SELECT entry_id, title, space_group FROM entries", relatives)
    found["relatives"] = own_query(f"FROM relatives WHERE entry_id = {literal(entry_id)}")
    return found


def _parameters_of(store: Snapshot) -> RelativesParameters:
    """Those of the last run, from which the stored links came."""
    last = store.query("SELECT parameters FROM runs ORDER BY number DESC LIMIT 1")[0][0].as_py()
    job = json.loads(last)
    parameters = RelativesParameters(**job.get("relatives") or job["support"])  # as format 1 records it
    if not parameters.enabled:
        raise PpiscaleError(
            f"the store {store.location.url} has no families: run it with the relatives stage on"
        )
    return parameters


def _new_links(
    sequences: dict[str, str], new: Collection[str], parameters: RelativesParameters
) -> Iterator[Link]:
    """Link each new sequence to its best candidates, shorter ones included."""
    if not new:
        return
    keys = sorted(sequences, key=lambda key: (-len(sequences[key]), key))
    fresh = np.array([key in new for key in keys])
    packed = Packed.of([sequences[key] for key in keys])
    found = search(packed, np.flatnonzero(fresh), fresh, parameters.min_coverage)
    found = found[np.argsort(-found[:, 2], kind="stable"), :2]
    for number in np.flatnonzero(fresh):
        for later, earlier in found[(found == number).any(axis=1)][: 2 * MAX_CANDIDATES]:
            if link := align(sequences[keys[later]], sequences[keys[earlier]], parameters):
                yield Link(keys[later], keys[earlier], *link)
