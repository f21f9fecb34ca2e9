"""One family's work: gather its entries, cluster their interfaces, and count crystal forms."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ppiscale.relatives.clusters import Sighting, cluster_interfaces, tally
from ppiscale.relatives.families import Member, columns, with_ancestors
from ppiscale.relatives.forms import Crystal, crystal_forms
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.tables import FAMILY_ENTRIES, FAMILY_INTERFACES, OTHER_FORMS
from ppiscale.store.declare import TableRows

COUNTS = (
    "n_crystal_forms",
    "n_related_forms",
    "n_annotating_forms",
    *(column.name for column in OTHER_FORMS),
)

ENTRIES_SQL = """
    SELECT entry_id, sequence_ids, space_group, cell, annotated_as
    FROM entries
    JOIN (SELECT entry_id, list(DISTINCT sequence_id) AS sequence_ids FROM chains GROUP BY 1) USING (entry_id)
    LEFT JOIN (
        SELECT entry_id, string_agg(DISTINCT words, ', ' ORDER BY words) AS annotated_as
        FROM (SELECT entry_id, stoichiometry || ' (' || symmetry || ')' AS words FROM assemblies)
        GROUP BY 1
    ) USING (entry_id)"""

TYPES_SQL = """
    WITH sides AS (
        SELECT entry_id, chain, min(sequence_id) AS sequence_id FROM chains GROUP BY ALL
    ), claimed AS (
        SELECT entry_id, flatten(list(interface_ids)) AS ids FROM assemblies WHERE problem IS NULL GROUP BY 1
    ), types AS (
        SELECT entry_id, type_id,
            arg_min(chain1, interface_id) AS chain1, arg_min(chain2, interface_id) AS chain2,
            bool_or(in_lattice) AS in_lattice, bool_or(list_contains(ids, interface_id)) AS annotated
        FROM interfaces LEFT JOIN claimed USING (entry_id)
        GROUP BY entry_id, type_id
    )
    SELECT least(kin1.family_id, kin2.family_id) AS owner, types.entry_id, type_id,
        one.sequence_id AS sequence1, two.sequence_id AS sequence2, in_lattice, annotated,
        positions1, positions2
    FROM types
    JOIN sides one ON one.entry_id = types.entry_id AND one.chain = chain1
    JOIN sides two ON two.entry_id = types.entry_id AND two.chain = chain2
    JOIN kin kin1 ON kin1.sequence_id = one.sequence_id
    JOIN kin kin2 ON kin2.sequence_id = two.sequence_id
    JOIN interface_contacts contacts ON contacts.entry_id = types.entry_id AND interface_id = type_id
    WHERE owner IN (FROM sought)"""


class Entry(NamedTuple):
    families: frozenset[str]
    proteins: frozenset[str]
    crystal: Crystal | None
    annotated_as: str | None


@dataclass(frozen=True)
class Family:
    """A family's entries, and those of their interface types in which it is the lower of the two families."""

    entries: dict[str, Entry]
    proteins: list[list[str]]  # each entry's in this family
    members: dict[str, Member]
    types: list[tuple[str, int, str, str, bool, bool | None]]  # the middle columns of TYPES_SQL
    sizes: np.ndarray
    positions: tuple[np.ndarray, np.ndarray]


def load_families(
    query: Callable[[str, Mapping[str, pa.Table]], pa.Table],
    keys: Collection[str],
    members: Mapping[str, Member],
) -> dict[str, Family]:
    """`query(sql, given)` must see every entry of these families."""
    entries: dict[str, dict[str, Entry]] = {key: {} for key in keys}
    own_proteins: dict[str, list[list[str]]] = {key: [] for key in keys}
    kin: dict[str, str] = {}
    for row in query(ENTRIES_SQL, {}).sort_by("entry_id").to_pylist():
        proteins = defaultdict(set)
        for key in row["sequence_ids"]:
            if member := members.get(key):
                kin[key] = member.family_id
                proteins[member.family_id].add(member.protein_id)
        content = frozenset(proteins)
        crystal = row["space_group"] and Crystal(content, row["space_group"], row["cell"])
        entry = Entry(content, frozenset().union(*proteins.values()), crystal, row["annotated_as"])
        for key in content & entries.keys():
            own_proteins[key].append(sorted(proteins[key]))
            entries[key][row["entry_id"]] = entry

    given = {"kin": text_table(sequence_id=kin, family_id=kin.values()), "sought": text_table(family_id=keys)}
    rows = query(TYPES_SQL, given).sort_by([(name, "ascending") for name in ("owner", "entry_id", "type_id")])
    one, two = rows["positions1"].combine_chunks(), rows["positions2"].combine_chunks()
    offsets, positions1, positions2 = np.array(one.offsets), np.array(one.values), np.array(two.values)
    types = list(zip(*(column.to_pylist() for column in rows.columns[1:-2]), strict=True))
    spans, stop = dict.fromkeys(keys, (0, 0)), 0
    for key, group in groupby(rows["owner"].to_pylist()):
        spans[key] = stop, (stop := stop + sum(1 for _ in group))

    def family(key: str) -> Family:
        start, stop = spans[key]
        contacts = slice(offsets[start], offsets[stop])
        return Family(
            entries[key],
            own_proteins[key],
            with_ancestors(members, (side for row in types[start:stop] for side in row[2:4])),
            types[start:stop],
            np.diff(offsets[start : stop + 1]).astype(np.int64),
            (positions1[contacts], positions2[contacts]),
        )

    return {key: family(key) for key in keys}


def family_rows(family: Family, parameters: RelativesParameters) -> TableRows:
    crystals = {key: entry.crystal for key, entry in family.entries.items() if entry.crystal}
    forms = crystal_forms(crystals, parameters.cell_tolerance)
    return {
        FAMILY_ENTRIES.name: {
            "entry_id": list(family.entries),
            "protein_ids": family.proteins,
            "crystal_form": [forms.get(key) for key in family.entries],
            "annotated_as": [entry.annotated_as for entry in family.entries.values()],
        },
        FAMILY_INTERFACES.name: _interface_rows(family, forms, parameters.min_overlap)
        if family.types
        else {},
    }


def warm_up() -> None:
    one = np.ones(1, np.int64)
    cluster_interfaces(one, one, one, 0.5)


def _interface_rows(family: Family, forms: dict[str, str], min_overlap: float) -> dict[str, Any]:
    entry_ids, type_ids, sequences1, sequences2, in_lattice, annotated = zip(*family.types, strict=True)
    numbers, starts = columns(family.members)
    columns1, columns2 = (
        numbers[np.repeat([starts[key] - 1 for key in sequences], family.sizes) + positions]
        for sequences, positions in zip((sequences1, sequences2), family.positions, strict=True)
    )
    exemplars = cluster_interfaces(columns1, columns2, family.sizes, float(min_overlap)).tolist()
    seen_in = [forms.get(key) if counts else None for key, counts in zip(entry_ids, in_lattice, strict=True)]
    showing = tally(list(map(Sighting, entry_ids, exemplars, seen_in, annotated, strict=False)))
    n_annotating = {cluster: sum(votes.values()) for cluster, votes in showing.items()}
    with_family, with_protein = defaultdict(set), defaultdict(set)
    for key, form in forms.items():
        for family_id in family.entries[key].families:
            with_family[family_id].add(form)
        for protein_id in family.entries[key].proteins:
            with_protein[protein_id].add(form)

    @cache
    def related(one: str, two: str) -> int:
        return len(with_family[one] & with_family[two])

    @cache
    def identical(one: str, two: str) -> int:
        return len(with_protein[one] & with_protein[two])

    def counts(entry_id: str, cluster: int, sequence1: str, sequence2: str) -> tuple[int | None, ...]:
        one, two = family.members[sequence1], family.members[sequence2]
        if not (n_related := related(one.family_id, two.family_id)):
            return (None,) * len(COUNTS)
        votes, own = showing.get(cluster, {}), forms.get(entry_id, "")
        annotating = n_annotating.get(cluster, 0)
        return (
            len(votes),
            n_related,
            annotating,
            n_related - bool(own),
            len(votes) - (own in votes),
            annotating - votes.get(own, False),
            identical(one.protein_id, two.protein_id) - bool(own),
        )

    counted = zip(*map(counts, entry_ids, exemplars, sequences1, sequences2, strict=False), strict=True)
    return {
        "entry_id": entry_ids,
        "type_id": type_ids,
        "cluster_id": [f"{entry_ids[exemplar]}:{type_ids[exemplar]}" for exemplar in exemplars],
        "annotated": annotated,
        **dict(zip(COUNTS, counted, strict=True)),
    }


def text_table(**columns: Collection[str]) -> pa.Table:
    return pa.table({name: pa.array(list(values), pa.string()) for name, values in columns.items()})
