"""Reading A3M, aligned FASTA, Stockholm and Clustal files, told apart by their content.

biotite's readers do not serve: it has none for Stockholm, and it keeps rows in a dict by name, which loses
or joins those whose names repeat, as they do in search results and after Clustal has cut them short.
"""

import gzip
import io
import re
import string
import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from ppiscale.errors import PpiscaleError

MAX_BYTES = 1 << 30
# Rows of secondary structure and the like, which HH-suite puts among the sequences.
ANNOTATION_ROWS = {b"ss_dssp", b"sa_dssp", b"ss_pred", b"ss_conf", b"aa_dssp", b"aa_pred"}
LETTERS = string.ascii_letters.encode()
INSERTIONS = string.ascii_lowercase.encode() + b"."
WHITESPACE = string.whitespace.encode()
ALIGNMENT_END = re.compile(rb"\0|[\r\n]//")  # MMseqs2's, and Stockholm's


class AlignmentError(PpiscaleError):
    """A file is not an alignment, or not one of the chain in question."""


@dataclass(frozen=True)
class NamedSequence:
    name: str
    text: bytes


def read_groups(data: bytes, name: str) -> list[list[NamedSequence]]:
    """The rows of each alignment in a file, gzipped or not, as written: they need not be equally long yet.

    A search for several queries writes their alignments one after the other. Those of one query are joined.
    """
    text = _decompress(data, name).removeprefix(b"\xef\xbb\xbf")
    groups: dict[bytes, list[NamedSequence]] = {}
    for part in ALIGNMENT_END.split(text):
        lines = [line.strip() for line in part.splitlines()]
        first = next((line for line in lines if line), b"")
        if re.match(rb"(?i)#\s*STOCKHOLM|CLUSTAL|MUSCLE|PROBCONS|KALIGN", first):
            found = [_records(_interleaved_rows(lines), name)]
        else:
            found = _split_at_queries(_records(_fasta_rows(lines), name))
        for records in filter(None, found):
            groups.setdefault(records[0].text, []).extend(records)
    if not groups:
        raise AlignmentError(f"{name}: no sequences; expected A3M, aligned FASTA, Stockholm or Clustal")
    return list(groups.values())


def aligned_rows(records: list[NamedSequence], name: str) -> list[bytes]:
    """Equally long, upper-case rows. Where rows differ in length, lower case marks A3M's insertions."""
    rows = [record.text for record in records]
    if any(len(row) != len(rows[0]) for row in rows):
        if rows[0].translate(None, INSERTIONS + b"-"):
            rows = [row.translate(None, INSERTIONS) for row in rows]
        for record, row in zip(records, rows, strict=True):
            if len(row) != len(rows[0]):
                raise AlignmentError(
                    f"{name}: the alignment is ragged: {record.name!r} has {len(row)} columns "
                    f"and {records[0].name!r} has {len(rows[0])}"
                )
    if not rows[0]:
        raise AlignmentError(f"{name}: the sequences are empty")
    return [row.upper() for row in rows]


def _decompress(data: bytes, name: str) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise AlignmentError(f"{name}: damaged gzip file ({error})") from error
    if len(data) > MAX_BYTES:
        raise AlignmentError(f"{name}: over the limit of {MAX_BYTES >> 20} MB for an alignment")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise AlignmentError(f"{name}: UTF-16 text; save it as UTF-8")
    return data


def _records(rows: list[tuple[bytes, bytes]], name: str) -> list[NamedSequence]:
    records = [
        NamedSequence(key.decode(errors="replace"), row.translate(None, WHITESPACE)) for key, row in rows
    ]
    for record in records:
        if odd := record.text.translate(None, LETTERS + b"-.~*?"):
            raise AlignmentError(
                f"{name}: sequence {record.name!r} holds {chr(odd[0])!a}, which is no residue"
            )
    return records


def _split_at_queries(records: list[NamedSequence]) -> list[list[NamedSequence]]:
    """A3M files joined end to end: runs of equal width, each led by a row without gaps or insertions.

    A run of one row is taken for damage, so such a file stays whole and is reported as ragged.
    """
    if len({len(record.text) for record in records}) == 1:
        return [records]
    runs = [list(run) for _, run in groupby(records, lambda row: len(row.text.translate(None, INSERTIONS)))]
    led = all(len(run) > 1 and run[0].text.isalpha() and run[0].text.isupper() for run in runs)
    return runs if led else [records]


def _fasta_rows(lines: list[bytes]) -> list[tuple[bytes, bytes]]:
    rows: list[tuple[bytes, list[bytes]]] = []
    for line in lines:
        if line.startswith(b">"):
            rows.append((b"".join(line.lstrip(b">").split()[:1]), []))
        elif rows and not line.startswith((b"#", b";")):
            rows[-1][1].append(line)
    return [(key, b"".join(pieces)) for key, pieces in rows if key not in ANNOTATION_ROWS]


def _interleaved_rows(lines: list[bytes]) -> list[tuple[bytes, bytes]]:
    """Blocks of `name residues` lines under a title. Clustal cuts names short, so they may repeat."""
    pieces: dict[tuple[bytes, int], list[bytes]] = defaultdict(list)
    seen_in_block: dict[bytes, int] = defaultdict(int)
    title = next(index for index, line in enumerate(lines) if line)
    for line in lines[title + 1 :]:
        if not line.strip(b"*:. \t"):  # Clustal's line of conservation marks also ends a block
            seen_in_block.clear()
        elif not line.startswith(b"#"):
            key, *words = line.split()
            pieces[key, seen_in_block[key]] += [word for word in words if not word.isdigit()]
            seen_in_block[key] += 1
    return [(key, b"".join(row)) for (key, _), row in pieces.items()]
