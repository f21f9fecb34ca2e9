"""Pairs biological interfaces with crystal contacts of about their area."""

from bisect import bisect_left
from collections import defaultdict

from ppiscale.store.declare import Record

MAX_RATIO = 1.5  # between the two areas


def match_negatives(positives: list[Record], contacts: list[Record]) -> list[Record]:
    """For each positive, the unused contact of its split and kind that is nearest in area, if near enough.

    Large crystal contacts are scarce, so the representatives choose first, the largest before the rest.
    """
    pools: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for contact in sorted(contacts, key=lambda row: row["area"]):
        pools[contact["split"], contact["kind"]].append(contact)
    matched = []
    for row in sorted(positives, key=lambda row: (not row["representative"], -row["area"])):
        pool, area = pools[row["split"], row["kind"]], row["area"]
        above = bisect_left(pool, area, key=lambda contact: contact["area"])
        nearest = range(max(0, above - 1), min(len(pool), above + 1))
        ratios = [(max(area / pool[place]["area"], pool[place]["area"] / area), place) for place in nearest]
        if ratios and min(ratios)[0] <= MAX_RATIO:
            origin = {"matched_entry_id": row["entry_id"], "matched_interface_id": row["interface_id"]}
            matched.append(pool.pop(min(ratios)[1]) | origin)
    return matched
