"""What is known of each amino acid and its atoms."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from ppiscale.structure.model import AMINO_ACIDS, UNKNOWN_RESIDUE


class Trait(IntEnum):
    APOLAR = 1
    DONOR = 2
    ACCEPTOR = 4
    POSITIVE = 8
    NEGATIVE = 16
    THIOL = 32
    BACKBONE = 64  # of a protein


# Largest accessible area of X in Gly-X-Gly (Tien et al. 2013, theoretical), in the order of AMINO_ACIDS.
REFERENCE_AREA = np.array(
    [
        129,
        274,
        195,
        193,
        167,
        225,
        223,
        104,
        224,
        197,
        201,
        236,
        224,
        240,
        159,
        155,
        172,
        285,
        263,
        174,
        200.0,
    ]
)

HEAVY_ATOMS = np.array([5, 11, 8, 8, 6, 9, 9, 4, 10, 8, 8, 9, 8, 11, 7, 6, 7, 14, 12, 7, 8])
_MIN_COMPLETENESS = 0.72  # poly-alanine has 0.64 of a protein's atoms

# United-atom radii (Chothia 1976).
CARBON, TRIGONAL_CARBON, NITROGEN, AMMONIUM, OXYGEN, SULFUR, OTHER = 1.87, 1.76, 1.65, 1.50, 1.40, 1.85, 1.80
MAX_RADIUS = CARBON

_SIDE_CHAINS: dict[int, str] = {
    Trait.DONOR: "R:NE,NH1,NH2 N:ND2 Q:NE2 H:ND1,NE2 K:NZ S:OG T:OG1 W:NE1 Y:OH",
    Trait.ACCEPTOR: "N:OD1 D:OD1,OD2 Q:OE1 E:OE1,OE2 H:ND1,NE2 S:OG T:OG1 Y:OH",
    Trait.POSITIVE: "R:NE,NH1,NH2 K:NZ",
    Trait.NEGATIVE: "D:OD1,OD2 E:OE1,OE2",
    Trait.THIOL: "C:SG",
}
_TRIGONAL = (
    "R:CZ N:CG D:CG Q:CD E:CD H:CG,CD2,CE1 F:CG,CD1,CD2,CE1,CE2,CZ Y:CG,CD1,CD2,CE1,CE2,CZ "
    "W:CG,CD1,CD2,CE2,CE3,CZ2,CZ3,CH2"
)
_BACKBONE = {"N": Trait.DONOR, "CA": 0, "C": 0, "O": Trait.ACCEPTOR, "OXT": Trait.ACCEPTOR | Trait.NEGATIVE}


def residue_codes(letters: str) -> np.ndarray:
    """Indices into AMINO_ACIDS."""
    return _CODE_OF_BYTE[np.frombuffer(letters.encode(), np.uint8)]


def lacks_side_chains(codes: np.ndarray, n_atoms: int) -> bool:
    return bool(n_atoms < _MIN_COMPLETENESS * HEAVY_ATOMS[codes].sum())


def describe_atoms(
    codes: np.ndarray, names: np.ndarray, elements: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Radius and traits of atoms, from their residue's code, their S8 name and their atomic number."""
    column = find_names(_NAME_KEYS, names)
    radius = _RADIUS_BY_NAME[codes, column]
    radius = np.where(radius > 0, radius, _RADIUS_BY_ELEMENT[elements])
    return radius, _TRAITS_BY_NAME[codes, column] | _TRAITS_BY_ELEMENT[elements]


def find_names(keys: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Where each S8 name is among sorted uint64 keys, or `len(keys)`. Integers compare faster than text."""
    wanted = names.view(np.uint64)
    found = keys.searchsorted(wanted)
    found[keys.take(found, mode="clip") != wanted] = len(keys)
    return found


def name_keys(names: Iterable[str]) -> np.ndarray:
    return np.unique(np.array(list(names), "S8").view(np.uint64))


def _listed(atoms: str) -> list[tuple[int, str]]:
    return [(AMINO_ACIDS.index(group[0]), name) for group in atoms.split() for name in group[2:].split(",")]


def _name_tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    named = {name for atoms in (*_SIDE_CHAINS.values(), _TRIGONAL) for _, name in _listed(atoms)}
    keys = name_keys(named | set(_BACKBONE))
    column = {name.decode(): index for index, name in enumerate(keys.view("S8"))}
    traits = np.zeros((UNKNOWN_RESIDUE + 1, len(keys) + 1), np.uint8)
    radius = np.zeros(traits.shape, np.float32)
    for name, trait in _BACKBONE.items():
        traits[:, column[name]] = Trait.BACKBONE | trait
    traits[AMINO_ACIDS.index("P"), column["N"]] = Trait.BACKBONE
    for trait, atoms in _SIDE_CHAINS.items():
        for code, name in _listed(atoms):
            traits[code, column[name]] |= int(trait)
    radius[:, column["C"]] = TRIGONAL_CARBON
    for code, name in _listed(_TRIGONAL):
        radius[code, column[name]] = TRIGONAL_CARBON
    radius[AMINO_ACIDS.index("K"), column["NZ"]] = AMMONIUM
    return keys, traits, radius


_NAME_KEYS, _TRAITS_BY_NAME, _RADIUS_BY_NAME = _name_tables()
_RADIUS_BY_ELEMENT = np.full(256, OTHER, np.float32)
_RADIUS_BY_ELEMENT[[6, 7, 8, 16, 34]] = CARBON, NITROGEN, OXYGEN, SULFUR, SULFUR
_TRAITS_BY_ELEMENT = np.zeros(256, np.uint8)
_TRAITS_BY_ELEMENT[[6, 16, 34]] = Trait.APOLAR
_CODE_OF_BYTE = np.full(256, UNKNOWN_RESIDUE, np.uint8)
_CODE_OF_BYTE[list(AMINO_ACIDS.encode())] = range(UNKNOWN_RESIDUE)
