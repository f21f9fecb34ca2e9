"""The user's folder of alignments: read each file once, and match files to chains by sequence."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppiscale.bindml.alignment import Alignment, encode, map_onto, read_alignments, thin, words
from ppiscale.bindml.formats import MAX_BYTES, AlignmentError, aligned_rows, read_groups
from ppiscale.engine.steps import Run, digest
from ppiscale.errors import PpiscaleError, ReadError, as_text
from ppiscale.mirror.read import read_file
from ppiscale.mirror.sources import File, Source
from ppiscale.stages.bindml.tables import ALIGNMENT_FILES, GIVEN_ALIGNMENTS
from ppiscale.store.declare import Columns, TableRows

MSAS_VERSION = 2
ROWS_SKETCHED = 2000
# A row that covers half a chain at 90% identity shares a quarter of its words.
MIN_SHARED_WORDS, MAX_CANDIDATES = 0.15, 3
PROBLEMS_SHOWN = 10


def update_given_alignments(run: Run, folder: str, sequences: Mapping[str, str], max_sequences: int) -> None:
    """`sequences` are all those in the store, by id."""
    files = {as_text(file.path): file for file in Source(folder).files()}
    rows = run.query("SELECT sequence_id FROM given_alignments WHERE problem IS NULL")
    good = set(rows["sequence_id"].to_pylist()) & sequences.keys()
    if not files and not good:
        raise PpiscaleError(f"{folder}: no alignment files there")
    versions = {path: f"{file.size} {file.version}" for path, file in files.items()}
    with run.step("alignment_files", (ALIGNMENT_FILES,), MSAS_VERSION, versions) as step:
        step.compute(
            describe_file,
            payloads=lambda paths: {path: files[path] for path in paths},
            failed=_unreadable_file,
            seconds=lambda path: 0.002 + files[path].size * 2e-7,
        )
    described = run.query("SELECT * FROM alignment_files ORDER BY n_sequences DESC NULLS LAST, path")
    index = FileIndex(described)
    candidates = {key: paths for key, sequence in sequences.items() if (paths := index.candidates(sequence))}
    wanted = {key: digest([(path, versions[path]) for path in paths]) for key, paths in candidates.items()}
    gone = run.stamps("given_alignments").keys() - wanted.keys() - good
    with run.step(
        "given_alignments", (GIVEN_ALIGNMENTS,), (MSAS_VERSION, max_sequences), wanted, gone
    ) as step:
        step.compute(
            partial(choose_alignment, max_sequences=max_sequences),
            payloads=lambda keys: {
                key: Choice(sequences[key], [files[path].path for path in candidates[key]], key in good)
                for key in keys
            },
            failed=lambda choice, message: {GIVEN_ALIGNMENTS.name: problem_row(choice.paths[0], message)},
            seconds=lambda key: 0.01,
            keep=good,
        )
    _mark_stale(run, (good - wanted.keys()) | step.kept.keys())
    _report(run, described, index.matched)


def _mark_stale(run: Run, stale: set[str]) -> None:
    marks = run.query("SELECT sequence_id, stale IS TRUE AS stale FROM given_alignments").to_pylist()
    if wrong := [row["sequence_id"] for row in marks if row["stale"] != (row["sequence_id"] in stale)]:
        rows = run.query(
            "SELECT * REPLACE (stale IS NOT TRUE AS stale) FROM given_alignments "
            "SEMI JOIN wrong USING (sequence_id) ORDER BY sequence_id",
            given={"wrong": pa.table({"sequence_id": wrong})},
        )
        run.draft.replace(GIVEN_ALIGNMENTS, wrong, rows)


def describe_file(file: File) -> TableRows:
    """A ragged file is sketched too, so that the chain it was meant for can name it."""
    if file.size > MAX_BYTES:
        raise AlignmentError(f"{file.path}: over the limit of {MAX_BYTES >> 20} MB for an alignment")
    groups, problem = read_groups(read_file(file.path), file.path), None
    try:
        for records in groups:
            aligned_rows(records, file.path)
    except AlignmentError as error:
        problem = as_text(str(error))
    # In A3M the first row is the query by definition, and the others have lost their insertions.
    is_a3m = ".a3m" in file.path.rpartition("/")[2].lower()
    others = [] if is_a3m else [record for records in groups for record in records[1:ROWS_SKETCHED]]
    row = {
        "problem": problem,
        "n_sequences": sum(map(len, groups)),
        "query_words": sketch(b"".join(records[0].text for records in groups).upper()).tolist(),
        "other_words": sketch(b"".join(record.text for record in others).upper()).tolist(),
    }
    return {ALIGNMENT_FILES.name: {name: [value] for name, value in row.items()}}


def sketch(sequence: str | bytes) -> np.ndarray:
    """A third of the words, and the same third in every sequence."""
    found = words(encode(sequence))
    return found[found % 3 == 0]


class FileIndex:
    """Finds the files that hold most of a sequence's words. Ties go to the shorter query."""

    def __init__(self, described: pa.Table) -> None:
        self.paths = described["path"].to_pylist()
        self.query_sizes = pc.list_value_length(described["query_words"]).to_pylist()
        self.matched: set[str] = set()  # the files that have resembled any sequence
        self.postings = []
        for column, weight in (("query_words", 1.0), ("other_words", 0.7)):
            lists = described[column].combine_chunks()
            found, owners = lists.flatten().to_numpy(), pc.list_parent_indices(lists).to_numpy()
            order = np.argsort(found)
            self.postings.append((found[order], owners[order], weight))

    def candidates(self, sequence: str) -> list[str]:
        wanted = sketch(sequence)
        scores: dict[int, float] = {}
        for found, owners, weight in self.postings:
            starts, stops = np.searchsorted(found, wanted), np.searchsorted(found, wanted, "right")
            sizes = stops - starts
            hits = np.repeat(stops - sizes.cumsum(), sizes) + np.arange(sizes.sum())
            files, counts = np.unique(owners[hits], return_counts=True)
            enough = counts >= MIN_SHARED_WORDS * len(wanted)
            for file, count in zip(files[enough].tolist(), counts[enough].tolist(), strict=True):
                scores[file] = max(scores.get(file, 0.0), weight * count)
        ranked = sorted(scores, key=lambda file: (-scores[file], self.query_sizes[file], file))
        self.matched.update(self.paths[file] for file in ranked)
        return [self.paths[file] for file in ranked[:MAX_CANDIDATES]]


class Choice(NamedTuple):
    sequence: str
    paths: list[str]
    had_one: bool  # the store holds a good alignment of it


def choose_alignment(choice: Choice, max_sequences: int) -> TableRows:
    """The first candidate that fits. If none does, a broken one is the cause; another protein's is not."""
    sequence, paths, had_one = choice
    broken: list[Columns] = []
    for path in paths:
        try:
            whole = read_alignments(read_file(path), path)
        except AlignmentError as error:
            broken.append(problem_row(path, str(error)))
            continue
        try:
            alignment = thin(map_onto(whole, sequence, path), max_sequences)
        except AlignmentError:
            continue
        return {GIVEN_ALIGNMENTS.name: {**alignment_row(path, alignment), "stale": [False]}}
    if had_one:
        raise ReadError(f"{paths[0]} no longer holds its alignment")
    return {GIVEN_ALIGNMENTS.name: broken[0]} if broken else {}


def alignment_row(source: str, alignment: Alignment) -> Columns:
    fasta = alignment.to_fasta()
    return {
        "source": [as_text(source)],
        "n_sequences": [len(alignment)],
        "digest": [digest(fasta)],
        "fasta": [fasta],
    }


def problem_row(source: str, message: str) -> Columns:
    return {"source": [as_text(source)], "problem": [as_text(message)]}


def _unreadable_file(file: File, message: str) -> TableRows:
    path = as_text(file.path)
    return {ALIGNMENT_FILES.name: {"problem": [message if path in message else f"{path}: {message}"]}}


def _report(run: Run, described: pa.Table, considered: set[str]) -> None:
    rows = described.select(["path", "problem"]).sort_by("path").to_pylist()
    problems = [row["problem"] for row in rows if row["problem"]]
    run.notes += [f"Alignment not used: {problem}" for problem in problems[:PROBLEMS_SHOWN]]
    if len(problems) > PROBLEMS_SHOWN:
        run.notes.append(
            f"The table alignment_files lists {len(problems) - PROBLEMS_SHOWN:,} more such files."
        )
    if strangers := [row["path"] for row in rows if not row["problem"] and row["path"] not in considered]:
        run.notes.append(f"Alignment files that match no chain: {len(strangers):,}, such as {strangers[0]}")
