"""The exhaustive search that each held-out sequence must pass: HMMER's phmmer, against all the others."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pyhmmer import easel, phmmer, plan7

from ppiscale.engine.progress import progress

# The P-value for one pair, so that a hit does not depend on what else is in the set.
MAX_P_VALUE = 1e-6
# Tighter filters than HMMER's, which serve far weaker hits. Its corrections for biased composition would
# hide true homologs, such as cysteine-rich RING domains, and a false hit costs nothing here.
FILTERS: dict[str, Any] = {"F1": 3e-3, "F2": 1e-4, "bias_filter": False, "null2": False}
CALIBRATION = 40  # random sequences for each query; HMMER's 200 cost more than a small search
MAX_LENGTH = 100_000  # HMMER's limit


class HomologSearch:
    def __init__(self, sequences: Sequence[str], checked: Collection[str] = (), quiet: bool = True) -> None:
        """The `checked` sequences have been searched against one another before."""
        self.amino, self.quiet = easel.Alphabet.amino(), quiet
        self.is_new = [sequence not in checked for sequence in sequences]
        texts = (re.sub("[^A-Z]", "X", sequence[:MAX_LENGTH]) for sequence in sequences)
        self.digital = [
            easel.TextSequence(name=str(n), sequence=text).digitize(self.amino)
            for n, text in enumerate(texts)
        ]

    def __call__(self, queries: Sequence[int]) -> Iterator[tuple[int, int]]:
        """(query, homolog) by their places in the sequences. Tags count, as they do for anyone who checks."""
        new = [sequence for sequence, is_new in zip(self.digital, self.is_new, strict=True) if is_new]
        yield from self._search([query for query in queries if self.is_new[query]], self.digital)
        yield from self._search([query for query in queries if not self.is_new[query]], new)

    def _search(
        self, queries: list[int], targets: list[easel.DigitalSequence[Any]]
    ) -> Iterator[tuple[int, int]]:
        if not queries or not targets:
            return
        chosen, block = (
            [self.digital[query] for query in queries],
            easel.DigitalSequenceBlock(self.amino, targets),
        )
        builder = plan7.Builder(self.amino, EmN=CALIBRATION, EvN=CALIBRATION, EfN=CALIBRATION)
        results = phmmer(chosen, block, builder=builder, E=MAX_P_VALUE, Z=1, **FILTERS)
        with progress("homologs", len(chosen), sum(map(len, chosen)), self.quiet) as advance:
            for query, sequence, hits in zip(queries, chosen, results, strict=True):
                yield from ((query, int(hit.name)) for hit in hits.reported)
                advance(1, len(sequence))
