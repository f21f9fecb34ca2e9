"""What is known of the atoms of nucleic acids, ligands and metals."""

import gemmi
import numpy as np

from ppiscale.structure.chemistry import (
    CARBON,
    MAX_RADIUS,
    NITROGEN,
    OXYGEN,
    SULFUR,
    TRIGONAL_CARBON,
    Trait,
    find_names,
    name_keys,
)
from ppiscale.structure.components import BASES

NO_BASE = len(BASES)  # the row of a ligand's atoms

_DONORS = {"A": "N6", "C": "N4", "G": "N1 N2", "T": "N3", "U": "N3", "I": "N1"}
_ACCEPTORS = {"A": "N1 N3 N7", "C": "N3", "G": "N3 N7", "I": "N3 N7"}
_PHOSPHATE, _HYDROXYL, _RING = "OP1 OP2 OP3 O1P O2P O3P", "O2' O2*", "C2 C4 C5 C6 C8"


def describe_other_atoms(
    bases: np.ndarray, names: np.ndarray, elements: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Radius and traits, from each atom's index into BASES (or NO_BASE), S8 name and atomic number.

    A ligand's protonation is unknown, so its nitrogens and oxygens may both give and take a hydrogen bond.
    """
    column = find_names(_NAME_KEYS, names)
    nucleic = bases != NO_BASE
    radius = np.where(nucleic & _IS_RING[column], np.float32(TRIGONAL_CARBON), _RADIUS[elements])
    return radius, _TRAITS_BY_NAME[bases, column] | _TRAITS_BY_ELEMENT[nucleic.view(np.uint8), elements]


def _columns(names: str) -> np.ndarray:
    return find_names(_NAME_KEYS, np.array(names.split(), "S8"))


def _traits_by_name() -> np.ndarray:
    traits = np.zeros((NO_BASE + 1, len(_NAME_KEYS) + 1), np.uint8)
    traits[:NO_BASE, _columns(_PHOSPHATE)] = Trait.NEGATIVE
    traits[:NO_BASE, _columns(_HYDROXYL)] = Trait.DONOR
    for trait, atoms in ((Trait.DONOR, _DONORS), (Trait.ACCEPTOR, _ACCEPTORS)):
        for base, names in atoms.items():
            traits[BASES.index(base), _columns(names)] = trait
    return traits


_NAME_KEYS = name_keys(
    " ".join([*_DONORS.values(), *_ACCEPTORS.values(), _PHOSPHATE, _HYDROXYL, _RING]).split()
)
_TRAITS_BY_NAME = _traits_by_name()
_IS_RING = np.isin(np.arange(len(_NAME_KEYS) + 1), _columns(_RING))
_ELEMENTS = [gemmi.Element(number) for number in range(119)]
IS_METAL = np.array([element.is_metal for element in _ELEMENTS])
# Van der Waals radii, capped so that no atom reaches further than a protein's.
_RADIUS = np.array([min(element.vdw_r, MAX_RADIUS) for element in _ELEMENTS], np.float32)
_RADIUS[[0, 6, 7, 8, 16, 34]] = CARBON, CARBON, NITROGEN, OXYGEN, SULFUR, SULFUR
_TRAITS_BY_ELEMENT = np.zeros((2, len(_ELEMENTS)), np.uint8)  # of ligands, and of nucleic acids
_TRAITS_BY_ELEMENT[:, [6, 16, 34]] = Trait.APOLAR
_TRAITS_BY_ELEMENT[:, IS_METAL] = Trait.POSITIVE
_TRAITS_BY_ELEMENT[0, [7, 8]] = Trait.DONOR | Trait.ACCEPTOR
_TRAITS_BY_ELEMENT[1, 8] = Trait.ACCEPTOR
