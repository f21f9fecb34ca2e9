"""A file's bytes to its header and atom records, whatever the format."""

import codecs
import io
import re

import gemmi
from isal import igzip

from ppiscale.structure.legacy import parse_legacy
from ppiscale.structure.mmcif import parse_mmcif
from ppiscale.structure.records import Parsed

# The archive's largest entry is about 0.5 GB of text.
MAX_TEXT_BYTES = 2 * 1024**3
CIF_START = re.compile(rb"(?:\s|#.*)*+data_", re.IGNORECASE)
JSON_START = re.compile(rb"\s*\{")


def parse_file(data: bytes, whole: bool = False) -> Parsed:
    """mmCIF, BinaryCIF, mmJSON or legacy PDB, gzipped or not, told apart by content.

    Unless the `whole` file is wanted, records that nothing measures are passed over.
    """
    text = decompress(data).removeprefix(codecs.BOM_UTF8)
    if not text or text.isspace():
        raise ValueError("the file is empty")
    if b"\xaadataBlocks" in text[:200]:
        text = _binary_cif_to_text(text)
    elif JSON_START.match(text):
        text = gemmi.cif.read_mmjson_string(text).as_string().encode()
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not text.endswith(b"\n"):
        text += b"\n"
    return (parse_mmcif if CIF_START.match(text) else parse_legacy)(text, whole)


def decompress(data: bytes) -> bytes:
    """The bytes themselves if they are not gzipped."""
    if data.startswith(b"\x1f\x8b"):
        with igzip.open(io.BytesIO(data)) as stream:
            # Reading in pieces stops a gzip bomb at the limit, without reserving the limit up front.
            pieces, size = [], 0
            while size <= MAX_TEXT_BYTES and (piece := stream.read(1 << 22)):
                pieces.append(piece)
                size += len(piece)
    else:
        pieces, size = [data], len(data)
    if size > MAX_TEXT_BYTES:
        raise ValueError(f"it holds more than the limit of {MAX_TEXT_BYTES // 1024**2} MB of text")
    return b"".join(pieces)


def _binary_cif_to_text(data: bytes) -> bytes:
    from biotite.structure.io import pdbx  # slow to import, and rarely needed

    blocks: dict[str, pdbx.CIFBlock | str] = {
        title: pdbx.CIFBlock(
            {
                name: pdbx.CIFCategory({key: column.as_array(str) for key, column in category.items()})
                for name, category in block.items()
            }
        )
        for title, block in pdbx.BinaryCIFFile.read(io.BytesIO(data)).items()
    }
    return pdbx.CIFFile(blocks).serialize().encode()
