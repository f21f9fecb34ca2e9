"""Homolog search with HMMER's phmmer, which the pyhmmer library embeds."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ppiscale.errors import PpiscaleError, one_line
from ppiscale.stages.bindml.database import MAX_EVALUE, MAX_HITS, Hit, plain_copy

HOLD_BELOW = 500 << 20  # bytes; a larger database is read again for each query


def find_hits(
    queries: Sequence[str], fasta: Path, scratch: Path, threads: int
) -> Iterator[tuple[int, list[Hit]]]:
    """Each query's index, with the best domain of each of its hits."""
    from pyhmmer import easel, phmmer

    amino, plain = easel.Alphabet.amino(), plain_copy(fasta, scratch / "targets.fasta")
    digital: Any = [easel.TextSequence(name="query", sequence=text).digitize(amino) for text in queries]
    try:
        with easel.SequenceFile(plain, "fasta", digital=True, alphabet=amino) as file:
            targets: Any = file.read_block() if plain.stat().st_size < HOLD_BELOW else file
            for index, found in enumerate(phmmer(digital, targets, cpus=threads, E=MAX_EVALUE)):
                pairs = [hit.best_domain.alignment for hit in list(found.reported)[:MAX_HITS]]
                hits = [
                    Hit(
                        pair.target_name,
                        pair.hmm_from,
                        pair.hmm_sequence.replace(".", "-").encode(),
                        pair.target_sequence.encode(),
                    )
                    for pair in pairs
                ]
                yield index, hits
    except (ValueError, EOFError) as error:
        raise PpiscaleError(f"{fasta}: phmmer cannot search it ({one_line(error)})") from error
