"""Each atom's element. Many programs leave that column out, or fill it by a guess that makes CA calcium."""

import gemmi
import numpy as np

from ppiscale.structure.records import Records
from ppiscale.structure.scanning import word

HYDROGEN, CARBON = 1, 6
NO_ATOM = 255  # a force field's virtual site, or an NMR pseudo-atom
# Names that start with these letters rarely mean a lighter atom, unlike CA, CD, NA, NE, HG or PB.
_TWO_LETTERS = "SE CL BR FE ZN MG MN CU MO PT RU RH IR AS SI AL BE AU"
_CHARMM_IONS = {"SOD": "NA", "POT": "K", "CLA": "CL", "CAL": "CA", "CES": "CS", "LIT": "LI", "IOD": "I"}
_DIGITS, _TWO_BYTES = range(ord("0"), ord("9") + 1), 0xFFFF


def find_elements(records: Records, standard: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """Atomic numbers. `standard` marks the atoms of standard residues, and `alone` indexes lone atoms.

    In a standard residue the name is enough. Elsewhere the column counts only if it was right there.
    """
    letters = records.name & _TWO_BYTES
    named = _BY_STANDARD_NAME[letters]
    stated = _BY_SYMBOL[records.symbol & _TWO_BYTES]
    wrong = np.count_nonzero(standard & (stated != named) & (stated != 0))
    if wrong > len(named) / 100:
        stated[:] = 0
    elements = np.where(standard & (named != 0), named, stated)
    if not elements.all():
        elements = np.where(elements == 0, _BY_OTHER_NAME[letters], elements)
        for row in alone[(stated[alone] == 0) & ~standard[alone]].tolist():
            elements[row] = _ion(records.name[row : row + 1].view("S8")[0].decode()) or elements[row]
    return elements


def _ion(name: str) -> int:
    symbol = name.upper().rstrip("+-0123456789")
    symbol = _CHARMM_IONS.get(symbol, symbol)
    return int(_BY_SYMBOL[word(symbol)]) if len(symbol) <= 2 else 0


def _by_first_letter(elements: dict[str, int]) -> np.ndarray:
    """A table over a name's first two bytes, in which a leading digit is passed over (1HB)."""
    by_byte = np.zeros(256, np.uint8)
    by_byte[[ord(letter) for letter in elements]] = list(elements.values())
    table = np.tile(by_byte, (256, 1))
    table[:, _DIGITS] = by_byte[:, None]
    return table.ravel()


_BY_SYMBOL = np.zeros(_TWO_BYTES + 1, np.uint8)
for _number in range(1, 119):
    _symbol = gemmi.Element(_number).name
    _BY_SYMBOL[[word(_symbol), word(_symbol.upper()), word(_symbol.lower())]] = _number
_BY_SYMBOL[word("D")] = HYDROGEN
_ORGANIC = {"H": HYDROGEN, "D": HYDROGEN, "C": 6, "N": 7, "O": 8, "P": 15, "S": 16}
_BY_STANDARD_NAME = _by_first_letter(_ORGANIC | dict.fromkeys("QML", NO_ATOM))
_BY_STANDARD_NAME[word("SE")] = 34
_BY_OTHER_NAME = _by_first_letter(_ORGANIC | {"B": 5, "F": 9, "I": 53})
for _symbol in _TWO_LETTERS.split():
    _BY_OTHER_NAME[[word(_symbol), word(_symbol.title())]] = _BY_SYMBOL[word(_symbol)]
