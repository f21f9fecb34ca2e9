"""The user's FASTA file of sequences, in which homologs are searched."""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from ppiscale.errors import PpiscaleError

MAX_HITS, MAX_EVALUE = 600, 1e-3
SEARCH_VERSION = 1


class Hit(NamedTuple):
    """A homolog, aligned with the query from the query's 1-based position `start`."""

    name: str
    start: int
    query: bytes  # with `-` for gaps
    target: bytes


def database_fingerprint(fasta: Path) -> str:
    """Changes with the file, but not with the program that searches it. Raises if it is not FASTA."""
    with _open_database(fasta) as file:
        start, status = file.read(1 << 16), fasta.stat()
    if not start.lstrip().startswith(">"):
        raise PpiscaleError(f"{fasta}: not a FASTA file, which starts with '>' (name a gzipped one *.gz)")
    return f"{SEARCH_VERSION}-{status.st_size}-{status.st_mtime_ns}"


def plain_copy(fasta: Path, copy: Path) -> Path:
    """Without gzip or a byte order mark, after which MMseqs2 silently drops a record."""
    with _open_database(fasta) as file, copy.open("w", encoding="utf-8") as plain:
        shutil.copyfileobj(file, plain)
    return copy


@contextmanager
def _open_database(fasta: Path) -> Iterator[TextIO]:
    opener = gzip.open if fasta.suffix.lower() == ".gz" else open
    try:
        with opener(fasta, "rt", encoding="utf-8-sig", errors="replace") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise PpiscaleError(f"{fasta}: cannot be read as a sequence database ({error})") from error
