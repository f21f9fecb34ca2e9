"""Ties pairs cut from their crystals to homologous whole entries, so that one fold holds both."""

from typing import Any

import pyarrow as pa

from ppiscale.store.declare import TEXT
from ppiscale.store.views import Connection

MAX_EVALUE, MIN_COVERAGE = 1e-4, 0.6  # of both sequences, as the archive sample's families are defined
LONGEST_CHAINS = """
    SELECT sequence, list(entry_id ORDER BY entry_id) FROM (
        SELECT entry_id, arg_max(sequence, (length(sequence), sequence)) AS sequence FROM chains
        WHERE {} GROUP BY entry_id
    ) GROUP BY sequence ORDER BY sequence"""


def pair_homologs(connection: Connection, pair_prefix: str) -> pa.Table:
    """A pair whose own entry was measured is tied to it by name, and needs no search."""
    from pyhmmer import easel, phmmer

    is_pair = f"starts_with(entry_id, '{pair_prefix}')"
    placed = f"SELECT '{pair_prefix}' || pair_id FROM dimer_labels SEMI JOIN entries USING (entry_id)"
    pairs, entries = (
        connection.sql(LONGEST_CHAINS.format(condition)).fetchall()
        for condition in (f"{is_pair} AND entry_id NOT IN ({placed})", f"NOT {is_pair}")
    )
    amino = easel.Alphabet.amino()

    def digital(rows: list[tuple[Any, ...]]) -> Any:
        texts = (easel.TextSequence(name=str(place), sequence=row[0]) for place, row in enumerate(rows))
        return easel.DigitalSequenceBlock(amino, [text.digitize(amino) for text in texts])

    links = []
    searches = phmmer(digital(pairs), digital(entries), E=MAX_EVALUE) if pairs and entries else ()
    for (sequence, names), hits in zip(pairs, searches, strict=False):
        for hit in hits.reported:
            other, holders = entries[int(hit.name)]
            aligned = hit.best_domain.alignment
            shares = (
                (aligned.hmm_to - aligned.hmm_from + 1) / len(sequence),
                (aligned.target_to - aligned.target_from + 1) / len(other),
            )
            if min(shares) >= MIN_COVERAGE:
                links += [{"name": name, "kin": holders[0]} for name in names]
    return pa.Table.from_pylist(links, pa.schema({"name": TEXT, "kin": TEXT}))
