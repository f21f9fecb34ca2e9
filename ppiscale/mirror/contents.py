"""What tells two copies of an entry apart without parsing either: a checksum, and the revision's date."""

import io
import re
import struct
from typing import NamedTuple

from isal import igzip, isal_zlib

MOST_TEXT = 2**31
REVISIONS = ("_pdbx_audit_revision_history.", "_database_PDB_rev.")
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
REVDAT = re.compile(rf"(?m)^REVDAT.{{7}}(\d\d)-({'|'.join(MONTHS)})-(\d\d)".encode())
HEADER_BYTES = 2**18  # of a legacy file, in which REVDAT precedes every remark


class Contents(NamedTuple):
    checksum: str
    revised: str  # an ISO date, or empty
    block: str  # the name of an mmCIF file's data block, in lower case


def checksum(data: bytes) -> str:
    """The CRC-32 and length of a file's text, which gzip has already put in its last eight bytes."""
    crc, length = _trailer(data) or (isal_zlib.crc32(data), len(data) % 2**32)
    return f"{crc:08x}-{length}"


def describe(data: bytes) -> Contents:
    """Raises if the file is empty or its compression is broken."""
    text = data
    if data.startswith(b"\x1f\x8b"):
        with igzip.open(io.BytesIO(data)) as stream:
            pieces = iter(lambda: stream.read(2**20), b"")
            text = b"".join(piece for _, piece in zip(range(MOST_TEXT >> 20), pieces, strict=False))
    if not text:
        raise EOFError("the file is empty")
    block = re.match(rb"data_(\w+)", text)
    # The trailer of a gzip file with several members speaks only for the last.
    whole = checksum(text if _trailer(data) else data)
    return Contents(whole, max(_revision_dates(text), default=""), block[1].decode().lower() if block else "")


def _trailer(data: bytes) -> tuple[int, int] | None:
    """None for plain text, and for bgzip, whose last member is empty."""
    if (
        len(data) > 8
        and data.startswith(b"\x1f\x8b")
        and (found := struct.unpack("<II", data[-8:]))[1] > len(data)
    ):
        return found
    return None


def _revision_dates(text: bytes) -> list[str]:
    for category in REVISIONS:
        if (start := text.find(f"\n{category}".encode())) >= 0:
            end = re.compile(rf"\n(?!{category})(?:_|loop_)|\Z".encode()).search(text, start)
            assert end
            return re.findall(r"\d{4}-\d\d-\d\d", text[start : end.start()].decode("latin-1"))
    return [
        f"{19 if year >= b'69' else 20}{year.decode()}-{MONTHS.index(month.decode()) + 1:02}-{day.decode()}"
        for day, month, year in REVDAT.findall(text, 0, HEADER_BYTES)
    ]
