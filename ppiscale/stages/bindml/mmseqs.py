"""Homolog search with the MMseqs2 on PATH."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from ppiscale.errors import PpiscaleError
from ppiscale.stages.bindml.database import MAX_EVALUE, MAX_HITS, Hit, database_fingerprint, plain_copy

# Five-letter words need a twentieth of the table of the default six, and found more homologs.
INDEXING = ("-k", 5, "-s", 5.7)
KEEP_INDEX_ABOVE = 2 << 20  # bytes; a smaller database is indexed about as fast as an index is read


def is_installed() -> bool:
    return shutil.which("mmseqs") is not None


def version() -> str:
    return re.sub(r"[^\w.+-]+", "_", _run("version").strip())[:60]


def find_hits(
    queries: Sequence[str], fasta: Path, scratch: Path, threads: int
) -> Iterator[tuple[int, list[Hit]]]:
    """The index of each query that has hits, with those."""
    (scratch / "queries.fasta").write_text("".join(f">q{n}\n{text}\n" for n, text in enumerate(queries)))
    targets = kept_index(fasta, threads) or _create_database(fasta, scratch / "targets")
    both = (_create_database(scratch / "queries.fasta", scratch / "queries"), targets)
    shared = ("--threads", threads, "--db-load-mode", 2)
    candidates, aligned, table = scratch / "candidates", scratch / "aligned", scratch / "hits.tsv"
    _mmseqs("prefilter", *both, candidates, *INDEXING, "--max-seqs", MAX_HITS, *shared)
    _mmseqs("align", *both, candidates, aligned, "-a", "-e", MAX_EVALUE, *shared)
    _mmseqs("convertalis", *both, aligned, table, "--format-output", "query,target,qstart,qaln,taln", *shared)
    with table.open("rb") as lines:
        for query, rows in groupby((line.rstrip().split(b"\t") for line in lines), key=lambda row: row[0]):
            hits = [Hit(name.decode(errors="replace"), int(start), *pair) for _, name, start, *pair in rows]
            yield int(query[1:]), hits


def keeps_index(fasta: Path) -> bool:
    return fasta.stat().st_size > KEEP_INDEX_ABOVE


def kept_index(fasta: Path, threads: int = 1) -> Path | None:
    """A large database's index in the user's cache, built on first use. Workers share it in memory."""
    if not keeps_index(fasta):
        return None
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ppiscale" / "search"
    folder = cache / hashlib.sha256(bytes(fasta.resolve())).hexdigest()[:16]
    finished = folder / f"{database_fingerprint(fasta)}-{version()}.done"  # versions share no index
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                database = _create_database(fasta, folder / "targets")
                _mmseqs("indexdb", database, database, *INDEXING, "--threads", threads)
                finished.touch()
    except OSError as error:
        raise PpiscaleError(
            f"{folder}: cannot keep the search index; set XDG_CACHE_HOME ({error})"
        ) from error
    return folder / "targets.idx"


def _create_database(fasta: Path, database: Path) -> Path:
    copy = plain_copy(fasta, database.with_suffix(".copy"))
    _mmseqs("createdb", copy, database, "--dbtype", 1, "--shuffle", 0)
    copy.unlink()
    return database


def _mmseqs(*arguments: object) -> None:
    _run(*map(str, arguments), "-v", "1")


def _run(*arguments: str) -> str:
    try:
        result = subprocess.run(["mmseqs", *arguments], capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise PpiscaleError(f"MMseqs2 cannot be started ({error})") from error
    if result.returncode:
        said = " ".join((result.stdout + result.stderr).split())[-300:]
        raise PpiscaleError(
            f"`mmseqs {' '.join(arguments[:2])}` failed with code {result.returncode}: {said}"
        )
    return result.stdout
