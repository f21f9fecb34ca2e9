"""What a residue's name says about it, in the archive's spelling or a force field's."""

import re
from functools import cache
from typing import NamedTuple

import gemmi
import numpy as np

from ppiscale.structure.model import AMINO_ACIDS, UNKNOWN_RESIDUE
from ppiscale.structure.scanning import text_of

OTHER, AMINO_ACID, NUCLEOTIDE, WATER = range(4)
BASES = "ACGTUIN"

_WATERS = {
    "HOH",
    "DOD",
    "WAT",
    "H2O",
    "SOL",
    "TIP",
    "TIP3",
    "TIP4",
    "TIP5",
    "TP3",
    "T3P",
    "T4P",
    "SPC",
    "SPCE",
}
# Protonation states in Amber, CHARMM and GROMACS.
_STATES = {
    "HIS": "HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH HISP HIS1",
    "CYS": "CYX CYM CYS1 CYS2 CYSH",
    "ASP": "ASH ASPP ASPH",
    "GLU": "GLH GLUP GLUH",
    "LYS": "LYN LSN LYSH LYSN",
    "ARG": "ARN ARGN",
}
_PARENTS = {state: parent for parent, states in _STATES.items() for state in states.split()}
# Amber's terminal and RNA residues (DA5, RU3), and CHARMM's names, which the archive gives to free bases.
_FORCE_FIELD_BASE = re.compile(r"[DR]?([ACGTU])[35]|R([ACGU])|(A)DE|(C)YT|(G)UA|(T)HY|(U)R[AI]")


class Component(NamedTuple):
    family: int  # OTHER, AMINO_ACID, NUCLEOTIDE or WATER
    standard: bool  # unmodified, so that its atoms' names tell their elements
    code: int  # index into AMINO_ACIDS, its parent's if it is modified
    base: int  # the same into BASES


@cache
def component(name: str) -> Component:
    name = name.partition(",")[0].upper()  # gemmi lists a position's alternatives with commas
    if name in _WATERS:
        return Component(WATER, False, UNKNOWN_RESIDUE, BASES.index("N"))
    is_terminal = len(name) == 4 and name[0] in "NC" and name not in _PARENTS  # Amber's NALA and CALA
    if is_terminal and (inner := component(name[1:])).family == AMINO_ACID and inner.standard:
        return inner
    family, standard, letter = OTHER, False, "?"
    info = gemmi.find_tabulated_residue(_PARENTS.get(name, name))
    if info is not None and (info.is_amino_acid() or info.is_nucleic_acid()):
        family = AMINO_ACID if info.is_amino_acid() else NUCLEOTIDE
        standard, letter = info.is_standard(), info.one_letter_code.upper()
    elif found := _FORCE_FIELD_BASE.fullmatch(name):
        family, letter = NUCLEOTIDE, "".join(found.groups(""))
    code = AMINO_ACIDS.find(letter) if family == AMINO_ACID else -1
    base = BASES.find(letter) if family == NUCLEOTIDE else -1
    return Component(family, standard, code % (UNKNOWN_RESIDUE + 1), base % len(BASES))


def components(names: np.ndarray) -> np.ndarray:
    """(4, n) uint8: the fields of `Component` for each word."""
    distinct = np.unique(names)
    table = np.frombuffer(b"".join(map(_packed, distinct.tolist())), np.uint32)
    return table[distinct.searchsorted(names)].view(np.uint8).reshape(-1, 4).T


@cache
def _packed(name: int) -> bytes:
    return bytes(component(text_of(name)))


@cache
def residue_letter(name: str) -> str:
    """One-letter code; a modified residue gets its parent's, and anything else X."""
    return (AMINO_ACIDS + "X")[component(name).code]


@cache
def base_letter(name: str) -> str:
    return BASES[component(name).base]
