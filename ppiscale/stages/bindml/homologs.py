"""The step that searches the user's database for each sequence that has no alignment yet."""

import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pyarrow as pa

from ppiscale.engine.batch import Together
from ppiscale.engine.steps import Run
from ppiscale.errors import PpiscaleError, ReadError
from ppiscale.stages.bindml import mmseqs
from ppiscale.stages.bindml.database import database_fingerprint
from ppiscale.stages.bindml.msas import alignment_row, problem_row
from ppiscale.stages.bindml.search import prepare_search, search
from ppiscale.stages.bindml.tables import FOUND_ALIGNMENTS
from ppiscale.store.declare import TableRows

MANY_SEQUENCES = 1000  # which take phmmer about half an hour in Swiss-Prot
INSTALL = (
    "Without MMseqs2, {:,} sequences are searched with pyhmmer, which is tens of times slower. Put `mmseqs` "
    "on every worker's PATH (`apt install mmseqs2`); finished searches are kept."
)


def update_found_alignments(run: Run, fasta: Path, sequences: Mapping[str, str], max_sequences: int) -> None:
    """`sequences` are all those in the store, by id."""
    given = run.query("SELECT sequence_id FROM given_alignments WHERE problem IS NULL")["sequence_id"]
    wanted = dict.fromkeys(sequences.keys() - set(given.to_pylist()), database_fingerprint(fasta))
    departed = run.stamps("found_alignments").keys() - sequences.keys()
    good = run.query("SELECT sequence_id FROM found_alignments WHERE problem IS NULL")
    # These size the batches. phmmer's is understated, so that its batches outweigh reading the database.
    seconds = (0.03 if mmseqs.is_installed() else 0.3) if mmseqs.keeps_index(fasta) else 0.002
    with run.step("found_alignments", (FOUND_ALIGNMENTS,), max_sequences, wanted, departed) as step:
        if len(step.stale) >= MANY_SEQUENCES and not (run.job.quiet or mmseqs.is_installed()):
            print(INSTALL.format(len(step.stale)), file=sys.stderr)
        step.compute(
            Together(partial(found_rows, fasta=fasta, max_sequences=max_sequences)),
            payloads=lambda keys: {key: sequences[key] for key in keys},
            failed=lambda _, message: {FOUND_ALIGNMENTS.name: problem_row(str(fasta), message)},
            seconds=lambda key: seconds,
            setup=partial(prepare_search, fasta),
            keep=good["sequence_id"].to_pylist(),
        )
    _report(run, step.stale, len(sequences))
    if step.failures:
        run.notes.append(
            f"{len(step.failures):,} searches failed, and {len(step.kept):,} of those keep an older "
            f"alignment: {next(iter(step.failures.values())).message}"
        )


def found_rows(sequences: list[str], fasta: Path, max_sequences: int) -> list[TableRows]:
    try:
        found = search(sequences, fasta, max_sequences)
    except PpiscaleError as error:  # no fault of the sequence's, so the next run tries again
        raise ReadError(str(error)) from error
    return [{FOUND_ALIGNMENTS.name: alignment_row(str(fasta), alignment)} for alignment in found]


def _report(run: Run, searched: list[str], n_sequences: int) -> None:
    counts = {}
    if searched:
        rows = run.query(
            "SELECT program, count(*) AS n FROM alignments SEMI JOIN searched USING (sequence_id) "
            "WHERE program IS NOT NULL GROUP BY ALL ORDER BY ALL",
            given={"searched": pa.table({"sequence_id": searched})},
        )
        counts = {row["program"]: row["n"] for row in rows.to_pylist()}
    programs = f", with {' and '.join(counts)}" if counts else ""
    run.notes.append(
        f"Searched for the homologs of {len(searched):,} of {n_sequences:,} distinct sequences{programs}."
    )
    if (slow := sum(n for program, n in counts.items() if "pyhmmer" in program)) >= MANY_SEQUENCES:
        run.notes.append(INSTALL.format(slow))
