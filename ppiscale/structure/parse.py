"""A file's bytes to gemmi's objects, whatever the format."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import gemmi
from isal import igzip, igzip_lib

from ppiscale.errors import StructureError
from ppiscale.names import ASSEMBLY_FILE_ENDING
from ppiscale.structure.slices import append_atoms, split_atoms, without_anisotropy

# The archive's largest entry is about 0.5 GB of text.
MAX_TEXT_BYTES = 2 * 1024**3

EXPANDED_ASSEMBLY_NAME = re.compile(rf"{ASSEMBLY_FILE_ENDING}$", re.IGNORECASE)
FIRST_COORDINATE = re.compile(rb"\n(?:ATOM  |HETATM)")
END_RECORD = re.compile(rb"\nEND\s")
SIMULATION_WATERS = ("SOL", "TIP", "TIP3", "SPC")
UNREADABLE: Any = (RuntimeError, ValueError, IndexError, KeyError, OSError, igzip_lib.IsalError)
# Before 1996, columns 73-80 held the entry's id and a line number (1GDR).
NUMBERED_LINE = re.compile(rb"HEADER.{56}(\w{4}) {6}\1 *\d")


@dataclass(frozen=True)
class Parsed:
    structure: gemmi.Structure
    block: gemmi.cif.Block | None  # None for the legacy format
    header: str  # the legacy format's records before the coordinates


def parse(data: bytes, name: str) -> gemmi.Structure:
    """Every model, with ligands and waters but without anisotropic B. `name` serves for messages."""
    return parse_with_header(data, name).structure


def parse_with_header(data: bytes, name: str) -> Parsed:
    try:
        text = _decompress(data).removeprefix(codecs.BOM_UTF8)
        if not text or text.isspace():
            raise ValueError("the file is empty")
        parsed = _parse_text(_binary_cif_to_text(text) if b"\xaadataBlocks" in text[:200] else text)
    except EOFError as error:
        raise StructureError(f"{name}: the gzip stream is truncated") from error
    except UNREADABLE as error:
        cause = " ".join(str(error).replace("string:", "line ", 1).split())
        raise StructureError(f"{name}: cannot be read as a structure: {cause}") from error
    if not any(len(model) for model in parsed.structure):
        factors = parsed.block is not None and parsed.block.find_values("_refln.index_h")
        cause = "it holds structure factors" if factors else "it is not a structure file, or is truncated"
        if parsed.block is not None and parsed.block.find_values("_atom_site.Cartn_x"):
            cause = "_atom_site lacks one of id, type_symbol, label_alt_id, label_asym_id or a residue number"
        raise StructureError(f"{name}: no atoms: {cause}")
    parsed.structure.setup_entities()
    return parsed


def _decompress(data: bytes) -> bytes:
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


def _parse_text(text: bytes) -> Parsed:
    document = gemmi.cif.Document()
    width = 72 if NUMBERED_LINE.match(text) else 80
    if width < 80:
        structure = gemmi.read_pdb_string(text, max_line_length=width)
    else:
        first, later = split_atoms(without_anisotropy(text))
        structure = _read(first, document)
        for piece in later:
            append_atoms(structure, _read(piece, None))
    if len(document):
        structure.merge_chain_parts()
        if not structure.spacegroup_hm:
            structure.spacegroup_hm = gemmi.cif.as_string(
                document[0].find_value("_space_group.name_H-M_alt") or ""
            )
        return Parsed(structure, document[0], "")
    if len(structure) and _repeats_chains(structure[0]):
        structure = gemmi.read_pdb_string(text, max_line_length=width, split_chain_on_ter=True)
    for name in SIMULATION_WATERS:
        structure.rename_residues(name, "HOH")
    for model in structure:
        split_chains(model, lambda residue: residue.segment)
        rename_repeated_chains(model)
    structure.merge_chain_parts()
    start = FIRST_COORDINATE.search(text)
    header = text[: start.start()].decode(errors="replace") if start else ""
    if "\nREVDAT" in header and text.rfind(b"\nEND") < text.rfind(b"\nATOM"):
        # The legacy format has no syntax to break, but the archive's files always close with END.
        raise ValueError("it is truncated: the END record is missing")
    if text.rfind(b"\nATOM") > (end.start() if (end := END_RECORD.search(text)) else len(text)):
        raise ValueError("atoms follow its END record; give each structure a file of its own")
    return Parsed(structure, None, "\n".join(line[:width] for line in header.splitlines()))


def _read(text: bytes, document: gemmi.cif.Document | None) -> gemmi.Structure:
    detect = gemmi.CoorFormat.Detect
    return gemmi.read_structure_string(text, merge_chain_parts=False, format=detect, save_doc=document)


def _repeats_chains(model: gemmi.Model) -> bool:
    """Whether only TER records tell chains apart, so that gemmi merged their residues (1SHF's biounit)."""
    for chain in model:
        atoms = [(atom.name, atom.altloc) for atom in chain[0]]
        if not chain.name or len(set(atoms)) < len(atoms):
            return True
    return False


def split_chains(model: gemmi.Model, key: Callable[[gemmi.Residue], str]) -> None:
    """Start a new part of a chain wherever `key` changes, as between CHARMM's segments."""
    for index in reversed(range(len(model))):
        chain = model[index]
        if len(chain) and key(chain[0]) != key(chain[-1]):
            parts = []
            for name, residues in groupby(chain, key):
                parts.append(gemmi.Chain(chain.name or name))
                parts[-1].append_residues(list(residues))
            del model[index]
            for offset, part in enumerate(parts):
                model.add_chain(part, index + offset)


def rename_repeated_chains(model: gemmi.Model) -> None:
    """Name later copies of a polymer A-2, A-3 and so on, as the wwPDB's assembly files do."""
    copies: Counter[str] = Counter()
    numbers_used: dict[str, set[str]] = {}
    repeated = {name for name, parts in Counter(chain.name for chain in model).items() if parts > 1}
    for chain in model:
        name = chain.name
        if name not in repeated or not (numbers := {str(r.seqid) for r in chain if r.het_flag != "H"}):
            continue
        # A part with fresh numbers continues its chain after a gap, unless chains have no names at all.
        if name and name in numbers_used and numbers_used[name].isdisjoint(numbers):
            numbers_used[name] |= numbers
        else:
            numbers_used[name] = numbers
            copies[name] += 1
        if copies[name] > 1:
            chain.name = f"{name}-{copies[name]}"


def _binary_cif_to_text(data: bytes) -> bytes:
    from biotite.structure.io import pdbx  # slow to import, and rarely needed

    block = pdbx.CIFBlock()
    for name, category in pdbx.BinaryCIFFile.read(io.BytesIO(data)).block.items():
        block[name] = pdbx.CIFCategory({key: column.as_array(str) for key, column in category.items()})
    return pdbx.CIFFile({"entry": block}).serialize().encode()
