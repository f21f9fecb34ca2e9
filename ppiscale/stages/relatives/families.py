"""From links to rows: the domains, each entry's families and crystal form, and the interface clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppiscale.relatives.clusters import Contacts, aligned_contacts, cluster_interfaces
from ppiscale.relatives.counts import Sightings, count_forms
from ppiscale.relatives.families import Domains, find_domains
from ppiscale.relatives.forms import crystal_forms
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.sequences import Query, as_links, numbers_of
from ppiscale.stages.relatives.tables import FAMILY_ENTRIES, FAMILY_INTERFACES, SEQUENCE_DOMAINS, SQL
from ppiscale.store.catalogue import read_sql
from ppiscale.store.declare import TEXT, Table

ENTRIES_PER_QUERY = 40_000

ENTRIES_SQL = """
    SELECT entry_id, space_group, cell, annotated_as
    FROM entries
    LEFT JOIN (
        SELECT entry_id, string_agg(words, ', ' ORDER BY words) AS annotated_as
        FROM (SELECT DISTINCT entry_id, stoichiometry || ' (' || symmetry || ')' AS words FROM assemblies)
        GROUP BY 1
    ) USING (entry_id)"""


@dataclass(frozen=True)
class Families:
    """The domains of some sequences, with the names that the tables give them."""

    sequence_ids: pa.Array
    domains: Domains
    names: pa.Array

    @classmethod
    def of(cls, lengths: Mapping[str, int], links: pa.Table, parameters: RelativesParameters) -> Families:
        keys = sorted(lengths)
        ids, sizes = pa.array(keys, TEXT), np.array([lengths[key] for key in keys], np.int64)
        domains = find_domains(sizes, as_links(links, ids), parameters)
        first = domains.bounds[:-1] - domains.starts[domains.sequence] + 1
        suffix = pa.array(first, mask=first == 1).cast(TEXT)
        names = pc.binary_join_element_wise(ids.take(domains.sequence), suffix, ":", null_handling="skip")
        return cls(ids, domains, names)

    def domain_rows(self) -> pa.Table:
        domains = self.domains
        start = domains.starts[domains.sequence]
        return _typed(
            SEQUENCE_DOMAINS,
            sequence_id=self.sequence_ids.take(domains.sequence),
            first_position=domains.bounds[:-1] - start + 1,
            last_position=domains.bounds[1:] - start,
            family_id=self.names.take(domains.family),
            protein_id=self.names.take(domains.protein),
        )


def family_rows(
    query: Query,
    entry_ids: Sequence[str],
    families: Families,
    parameters: RelativesParameters,
    main_family: np.ndarray | None = None,
) -> dict[Table, pa.Table]:
    """`family_entries` and `family_interfaces` for these sorted entries, which `query(sql, entries)` reads.

    A crystal's content is the `main_family` of each of its sequences, by default that of the longest domain.
    """
    if not entry_ids or not len(families.sequence_ids):
        return {table: table.schema.empty_table() for table in (FAMILY_ENTRIES, FAMILY_INTERFACES)}
    ids = pa.array(entry_ids, TEXT)
    batches = [
        entry_ids[start : start + ENTRIES_PER_QUERY] for start in range(0, len(ids), ENTRIES_PER_QUERY)
    ]
    entries = pa.concat_tables(query(ENTRIES_SQL, batch) for batch in batches).sort_by("entry_id")
    chains = pa.concat_tables(query("SELECT entry_id, sequence_id FROM chains", batch) for batch in batches)
    entry, sequence = numbers_of(chains[0], ids), numbers_of(chains[1], families.sequence_ids)
    held = _distinct_pairs(entry[sequence >= 0], sequence[sequence >= 0])
    kinds = families.domains.main_family() if main_family is None else main_family
    forms = _forms(entries, _distinct_pairs(held[:, 0], kinds[held[:, 1]]), parameters.cell_tolerance)
    seen, type_ids = _sightings(query, batches, ids, families, parameters.min_overlap)
    return {
        FAMILY_ENTRIES: _entry_rows(entries, held, forms, families),
        FAMILY_INTERFACES: _interface_rows(ids, seen, type_ids, forms, held, families),
    }


def _forms(entries: pa.Table, kinds: np.ndarray, tolerance: float) -> np.ndarray:
    """For each entry, the first entry of its crystal form, or -1. `kinds` are (entry, content) pairs."""
    contents = np.zeros(len(entries), np.uint64)
    tokens = np.random.default_rng(0).integers(2**64, size=kinds[:, 1].max(initial=0) + 1, dtype=np.uint64)
    np.add.at(contents, kinds[:, 0], tokens[kinds[:, 1]])  # a sum of random numbers stands for a set
    crystals = np.flatnonzero(np.asarray(entries["space_group"].is_valid()) & (contents != 0))
    cells = np.asarray(pc.list_flatten(entries["cell"].take(crystals))).reshape(-1, 6)
    space_groups = entries["space_group"].take(crystals).to_pylist()
    forms = np.full(len(entries), -1)
    forms[crystals] = crystals[crystal_forms(contents[crystals], space_groups, cells, tolerance)]
    return forms


def _sightings(
    query: Query, batches: Sequence[Sequence[str]], ids: pa.Array, families: Families, min_overlap: float
) -> tuple[Sightings, np.ndarray]:
    """The interface types that can be compared, sorted by entry and clustered, and their `type_id`."""
    keys, pieces = [], []
    for batch in batches:
        contacts, types = _read_types(query, batch, ids, families)
        keys.append(contacts.keys)
        pieces.append((*types, contacts.sizes, contacts.sides))
    entry, type_id, in_lattice, vote, sizes, sides = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(entry << 32 | type_id)
    order = order[sizes[order] > 0]
    sides, firsts = sides[order], (np.cumsum(sizes) - sizes)[order]
    clans = np.where(sides < 0, 0, families.domains.clan[families.domains.sequence[sides]] + 1)
    groups = np.minimum(*clans.T) << 32 | np.maximum(*clans.T)
    cluster = cluster_interfaces(_joined(keys), firsts, sizes[order], groups, min_overlap)
    return Sightings(entry[order], cluster, sides, in_lattice[order], vote[order]), type_id[order]


def _read_types(
    query: Query, batch: Sequence[str], ids: pa.Array, families: Families
) -> tuple[Contacts, tuple[np.ndarray, ...]]:
    """Each type's contacts, and its entry, id, `in_lattice` and vote. DuckDB is slow to join long lists."""
    rows = query("SELECT entry_id, interface_id, positions1, positions2 FROM interface_contacts", batch)
    copies, n = query(read_sql(SQL / "interface_sides.sql"), batch), len(rows)
    entry, type_id = numbers_of(rows["entry_id"], ids), np.asarray(rows["interface_id"], np.int64)
    of_copy = numbers_of(copies["entry_id"], ids) << 32 | np.asarray(copies["type_id"], np.int64)
    row = numbers_of(pa.array(of_copy), pa.array(entry << 32 | type_id))
    # The last place takes the copies of a type without contacts.
    in_lattice, vote, sequences = np.zeros(n + 1, bool), np.full(n + 1, -1), np.full((n + 1, 2), -1)
    in_lattice[row[np.asarray(copies["in_lattice"], bool)]] = True
    np.maximum.at(vote, row, np.asarray(copies["vote"], np.int64))
    largest = np.asarray(pc.equal(copies["interface_id"], copies["type_id"]), bool)
    for side in range(2):
        sequences[row[largest], side] = numbers_of(copies[f"sequence{side + 1}"], families.sequence_ids)[
            largest
        ]
    one, two = rows["positions1"].combine_chunks(), rows["positions2"].combine_chunks()
    positions = np.array(one.offsets), np.array(one.values), np.array(two.values)
    return aligned_contacts(families.domains, sequences[:n], *positions), (
        entry,
        type_id,
        in_lattice[:n],
        vote[:n],
    )


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    """Empties the list as it goes, so that the contacts are never in memory twice."""
    whole = np.empty(stop := sum(map(len, pieces)), np.int64)
    while pieces:
        piece = pieces.pop()
        whole[stop - len(piece) : stop], stop = piece, stop - len(piece)
    return whole


def _entry_rows(entries: pa.Table, held: np.ndarray, forms: np.ndarray, families: Families) -> pa.Table:
    domains = families.domains
    counts = np.diff(domains.first_domain)[held[:, 1]]
    domain = np.arange(counts.sum()) + np.repeat(
        domains.first_domain[held[:, 1] + 1] - counts.cumsum(), counts
    )
    entry, protein = _distinct_pairs(np.repeat(held[:, 0], counts), domains.protein[domain]).T
    keys = domains.family[protein] << 32 | entry
    order = np.argsort(keys, kind="stable")
    keys, offsets = np.unique(keys[order], return_index=True)
    entry = keys & 0xFFFFFFFF
    return _typed(
        FAMILY_ENTRIES,
        family_id=families.names.take(keys >> 32),
        entry_id=entries["entry_id"].take(entry),
        protein_ids=pa.ListArray.from_arrays(
            np.append(offsets, len(order)), families.names.take(protein[order])
        ),
        crystal_form=entries["entry_id"].take(pa.array(forms[entry], mask=forms[entry] < 0)),
        annotated_as=entries["annotated_as"].take(entry),
    )


def _interface_rows(
    ids: pa.Array,
    seen: Sightings,
    type_ids: np.ndarray,
    forms: np.ndarray,
    held: np.ndarray,
    families: Families,
) -> pa.Table:
    counts = count_forms(seen, forms, held, families.domains)
    family, is_peptide = families.domains.family[seen.sides], seen.sides < 0
    unknown = is_peptide.any(axis=1) | (counts["n_related_forms"] == 0)
    owner = np.where(is_peptide, len(families.names), family).min(axis=1)
    order = np.argsort(owner, kind="stable")
    cluster, unknown = seen.cluster[order], unknown[order]
    exemplar = ids.take(seen.entry[cluster]), pa.array(type_ids[cluster]).cast(TEXT)
    return _typed(
        FAMILY_INTERFACES,
        family_id=families.names.take(owner[order]),
        entry_id=ids.take(seen.entry[order]),
        type_id=type_ids[order],
        cluster_id=pc.binary_join_element_wise(*exemplar, ":"),
        annotated=pa.array(seen.vote[order] > 0, mask=seen.vote[order] == 0),
        **{name: pa.array(values[order], mask=unknown) for name, values in counts.items()},
        **{
            f"family_id{side + 1}": families.names.take(
                pa.array(family[order, side], mask=is_peptide[order, side])
            )
            for side in range(2)
        },
    )


def _distinct_pairs(one: np.ndarray, two: np.ndarray) -> np.ndarray:
    keys = np.sort(one << 32 | two)
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _typed(table: Table, **columns: object) -> pa.Table:
    return pa.table(columns).select(table.schema.names).cast(table.schema)
