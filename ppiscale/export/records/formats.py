"""Which format a file has or should get, and the conversion between the two."""

import re
from collections.abc import Callable
from typing import NamedTuple

import gemmi
import numpy as np

from ppiscale.errors import PpiscaleError
from ppiscale.export.records import legacy, mmcif, naming
from ppiscale.export.records.definition import Definition
from ppiscale.structure.read import decompress, read_whole

MOST_LEGACY_ATOMS = 99_999
ATOM_LOOP = re.compile(rb"_atom_site\.Cartn_x\s")


class Format(NamedTuple):
    name: str
    recognises: re.Pattern[bytes]
    atoms: Callable[[bytes], tuple[list[str], list[str], np.ndarray]]
    write: Callable[[gemmi.Structure], str]
    with_assemblies: Callable[[bytes, list[Definition]], bytes]


def _as_mmcif(whole: gemmi.Structure) -> str:
    for entity in whole.entities:
        # gemmi reads a misaligned SEQRES as names with spaces, and would write them unquoted.
        if any(" " in name for name in entity.full_sequence):
            entity.full_sequence = []
    groups = gemmi.MmcifOutputGroups(True, auth_all=True)
    return whole.make_mmcif_document(groups).as_string(gemmi.cif.WriteOptions(gemmi.cif.Style.Pdbx))


def _as_legacy(whole: gemmi.Structure) -> str:
    model = whole[0]
    misfits = [
        *(f"the chain id {chain.name}" for chain in model if len(chain.name) > 1),
        *(f"the residue name {name}" for name in model.get_all_residue_names() if len(name) > 3),
        *[f"over {MOST_LEGACY_ATOMS:,} atoms"] * (model.count_atom_sites() > MOST_LEGACY_ATOMS),
    ]
    if misfits:
        raise PpiscaleError(f"the legacy format cannot hold {misfits[0]}: write a .cif file")
    return whole.make_pdb_string()


MMCIF = Format(
    "mmCIF",
    re.compile(rb"(?:\s|#[^\n]*)*+data_", re.IGNORECASE),
    naming.mmcif_atoms,
    _as_mmcif,
    mmcif.with_assemblies,
)
LEGACY = Format(
    "legacy PDB",
    re.compile(rb"(?s:.*?[\r\n])?(?:ATOM|HETATM)"),
    naming.legacy_atoms,
    _as_legacy,
    legacy.with_assemblies,
)
BY_SUFFIX = {"cif": MMCIF, "mmcif": MMCIF, "pdb": LEGACY, "ent": LEGACY}


def format_named(name: str) -> Format:
    if found := BY_SUFFIX.get(name.lower().removesuffix(".gz").rpartition(".")[2]):
        return found
    raise PpiscaleError(f"{name}: the name must end in .cif or .pdb, with or without .gz")


def text_in(wanted: Format, data: bytes, name: str) -> tuple[bytes, bool]:
    """The file's text in the wanted format, and whether it had to be converted."""
    text = decompress(data).removeprefix(b"\xef\xbb\xbf")
    if b"\n" not in text:  # gemmi does not take a lone CR for a line end
        text = text.replace(b"\r", b"\n")
    is_one_block = len(ATOM_LOOP.findall(text)) < 2  # PyMOL gives each object a block of its own
    if (
        wanted is next((known for known in (MMCIF, LEGACY) if known.recognises.match(text)), None)
        and is_one_block
    ):
        return text, False
    return wanted.write(read_whole(data, name)[1]).encode(), True
