"""From a store's interfaces to the rows of a training set."""

from dataclasses import dataclass

import numpy as np

from ppiscale.dataset.homologs import HomologSearch
from ppiscale.dataset.kinds import is_antibody, kind_of
from ppiscale.dataset.negatives import match_negatives
from ppiscale.dataset.pool import add_unbound, read_families, read_pool, read_sequences
from ppiscale.dataset.previous import Previous
from ppiscale.dataset.settings import Settings
from ppiscale.dataset.splits import BARRED, FREE, SPLITS, Assignment, Graph, assign_splits
from ppiscale.errors import PpiscaleError
from ppiscale.store.declare import Record
from ppiscale.store.views import Connection

MIN_KNOWN_SHARE = 0.5  # of a sequence; with less, nobody can tell what it is related to
REASONS = {
    "unknown": "the sequence of a side is mostly unknown",
    "hub": "it joins a hub, which trains, with a held-out protein",
    "across": "its sides are in different splits",
    "bridge": "a side is new, and related to two splits of the earlier set",
    "leak": "spoilt: the earlier set has a relative of it in another split",
}


@dataclass(frozen=True)
class Dataset:
    rows: list[Record]
    left_out: list[Record]
    splits: dict[str, str]  # by sequence, those of earlier sets included
    n_in_hubs: int  # rows that could only train


def build(connection: Connection, settings: Settings, previous: Previous, quiet: bool = True) -> Dataset:
    pool = read_pool(connection, settings)
    texts = read_sequences(connection, {row[f"sequence_id{side}"] for row in pool for side in (1, 2)})
    antibodies = {key for key, text in texts.items() if is_antibody(text)}
    for row in pool:
        keys = row["sequence_id1"], row["sequence_id2"]
        row["sequence1"], row["sequence2"] = sides = texts[keys[0]], texts[keys[1]]
        row["kind"] = kind_of(*sides, row["homomeric"], not antibodies.isdisjoint(keys))
        if any(text.count("X") > (1 - MIN_KNOWN_SHARE) * len(text) for text in sides):
            row["reason"] = REASONS["unknown"]
    positives = [row for row in pool if row["biological"] and "reason" not in row]
    sequences = sorted(
        {row[f"sequence{side}"] for row in positives for side in (1, 2)} | previous.splits.keys()
    )
    node = {text: number for number, text in enumerate(sequences)}
    graph = _graph(connection, positives, node, texts, antibodies, previous)
    assignment = assign_splits(graph, settings, HomologSearch(sequences, previous.checked, quiet))
    # A crystal contact may join only sequences that have a split already.
    for row in pool:
        if "reason" not in row and row["sequence1"] in node and row["sequence2"] in node:
            row |= _placement([node[row["sequence1"]], node[row["sequence2"]]], assignment)

    rows = _ranked([row for row in positives if "split" in row], previous)
    if not rows:
        raise PpiscaleError(f"every interface that passes the filters is left out: {_first_reason(pool)}")
    rows = [row for row in rows if row["representative"] or not settings.representatives]
    if settings.negatives:
        taken = {row["cluster_id"] for row in positives}
        contacts = _ranked(
            [row for row in pool if "split" in row and row["cluster_id"] not in taken], previous
        )
        rows += match_negatives(rows, [row for row in contacts if row["representative"]])
    rows.sort(key=lambda row: (row["entry_id"], row["interface_id"]))
    add_unbound(connection, rows, antibodies)
    splits = {
        text: SPLITS[split] for text, split in previous.splits.items() if not assignment.leaks[node[text]]
    }
    splits |= {row[f"sequence{side}"]: row["split"] for row in rows for side in (1, 2)}
    left_out = [row for row in pool if row["biological"] and "reason" in row]
    return Dataset(rows, left_out, splits, sum(row["in_hub"] and row["biological"] for row in rows))


def _graph(
    connection: Connection,
    rows: list[Record],
    node: dict[str, int],
    texts: dict[str, str],
    antibodies: set[str],
    previous: Previous,
) -> Graph:
    of_key = {key: node[text] for key, text in texts.items() if text in node}
    families: dict[str, int] = {}
    memberships = [
        (of_key[key], families.setdefault(family, len(node) + len(families)))
        for key, family in read_families(connection, of_key)
    ]
    return Graph(
        [*node, *families],
        np.array(memberships, np.int64).reshape(-1, 2),
        np.array([(node[row["sequence1"]], node[row["sequence2"]]) for row in rows], np.int64).reshape(-1, 2),
        np.unique([row["cluster_id"] for row in rows], return_inverse=True)[1],
        np.array([of_key[key] for key in antibodies & of_key.keys()], np.int64),
        np.array([previous.splits.get(text, FREE) for text in node] + [FREE] * len(families), np.int64),
    )


def _placement(sides: list[int], assignment: Assignment) -> Record:
    """An interface's split, or the reason why it has none."""
    one, two = assignment.split[sides]
    in_hub = bool(assignment.is_hub[sides].any())
    if assignment.leaks[sides].any():
        return {"reason": REASONS["leak"]}
    if BARRED in (one, two):
        return {"reason": REASONS["bridge"]}
    if one != two:
        return {"reason": REASONS["hub" if in_hub else "across"]}
    return {"split": SPLITS[one], "in_hub": in_hub, "spoilt": bool(assignment.spoilt[sides].any())}


def _ranked(rows: list[Record], previous: Previous) -> list[Record]:
    """Mark each cluster's representative: an earlier set's, else the one with the best resolution."""

    def rank(row: Record) -> tuple[object, ...]:
        earlier = previous.rows.get((row["entry_id"], row["interface_id"]), {})
        return (
            not earlier.get("representative"),
            not earlier,
            row["resolution"] or np.inf,
            -(row["p_biological"] or 0),
        )

    first: dict[str, Record] = {}
    kept = []
    for row in sorted(rows, key=rank):
        best = first.setdefault(row["cluster_id"], row)
        row["representative"] = row is best
        # Only new entries can merge the clusters of two splits, and they must not widen the overlap.
        if row["split"] == best["split"] or (row["entry_id"], row["interface_id"]) in previous.rows:
            kept.append(row)
        else:
            row["reason"] = REASONS["bridge"]
    return kept


def _first_reason(pool: list[Record]) -> str:
    return next(row["reason"] for row in pool if row["biological"])
