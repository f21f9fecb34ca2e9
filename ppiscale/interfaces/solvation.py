"""Solvation energy of the area that nucleic acids and ligands bury, by class of atom."""

import json
from functools import cache
from pathlib import Path

import gemmi
import numpy as np

from ppiscale.structure.chemistry import Trait
from ppiscale.structure.model import Others
from ppiscale.structure.other_chemistry import IS_METAL

# In kcal/mol for each Å² buried. `benchmarks/totals.py` fits them to PISA's totals.
PARAMETERS_FILE = Path(__file__).with_name("solvation.json")

_IONS = "Na K Rb Cs Mg Ca Sr Mn Fe Co Ni Cu Zn Cd Hg Cl Br I"
CLASSES = (
    *("protein polar", "protein apolar", "protein positive", "protein negative"),
    *("nucleic other", "nucleic C", "nucleic N", "nucleic phosphate"),
    *(
        "ligand other",
        "ligand C",
        "ligand N",
        "ligand O",
        "ligand S",
        "ligand P",
        "ligand Fe",
        "ligand metal",
    ),
    *("haem", "sulfate", "phosphate", "ion other", *(f"ion {symbol}" for symbol in _IONS.split())),
)
POLYMER_CLASSES = slice(0, CLASSES.index("ligand other"))
CARBON, OXYGEN, PHOSPHORUS, SULFUR, IRON = 6, 8, 15, 16, 26
NUCLEIC, LIGAND, ION, HAEM, SULFATE, PHOSPHATE = range(6)


@cache
def solvation_parameters() -> tuple[np.ndarray, float]:
    """One for each class, and the factor that puts the energy of a protein interface on PISA's scale."""
    fitted = json.loads(PARAMETERS_FILE.read_text())
    return np.array([fitted["classes"][name] for name in CLASSES]), fitted["protein_interface_factor"]


def protein_classes(traits: np.ndarray) -> np.ndarray:
    return _BY_TRAITS[traits & 0xFF]


def other_classes(others: Others) -> np.ndarray:
    """For each atom, its index into CLASSES."""
    element, groups = others.atoms.element, []
    for molecule in others.molecules:
        elements = element[molecule.atoms].tobytes()
        if molecule.is_nucleic or len(elements) == 1:
            groups.append(NUCLEIC if molecule.is_nucleic else ION)
        elif CARBON in elements and IRON in elements:
            groups.append(HAEM)
        elif CARBON in elements or OXYGEN not in elements:
            groups.append(LIGAND)
        else:
            groups.append(SULFATE if SULFUR in elements else PHOSPHATE if PHOSPHORUS in elements else LIGAND)
    group = np.repeat(groups, [molecule.atoms.stop - molecule.atoms.start for molecule in others.molecules])
    classes = _BY_ELEMENT[group, element]
    classes[(group == NUCLEIC) & (others.atoms.traits & Trait.NEGATIVE > 0)] = CLASSES.index(
        "nucleic phosphate"
    )
    return classes


def _by_traits() -> np.ndarray:
    classes = np.full(256, CLASSES.index("protein polar"), np.uint8)
    for trait in (Trait.NEGATIVE, Trait.POSITIVE, Trait.APOLAR):
        classes[np.arange(256) & trait > 0] = CLASSES.index(f"protein {trait.name.lower()}")
    return classes


def _by_element() -> np.ndarray:
    classes = np.empty((6, len(IS_METAL)), np.uint8)
    for group, word in ((NUCLEIC, "nucleic"), (LIGAND, "ligand"), (ION, "ion")):
        for number, is_metal in enumerate(IS_METAL):
            names = (gemmi.Element(number).name, "metal" if is_metal else "other", "other")
            classes[group, number] = next(
                CLASSES.index(f"{word} {n}") for n in names if f"{word} {n}" in CLASSES
            )
    for group, name in ((HAEM, "haem"), (SULFATE, "sulfate"), (PHOSPHATE, "phosphate")):
        classes[group] = CLASSES.index(name)
    return classes


_BY_TRAITS, _BY_ELEMENT = _by_traits(), _by_element()
