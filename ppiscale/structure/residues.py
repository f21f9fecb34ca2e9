"""Atom records to residues: heavy atoms in one conformation, wherever the file put them."""

import re
from dataclasses import dataclass

import numpy as np

from ppiscale.structure.chemistry import HEAVY_ATOMS
from ppiscale.structure.components import AMINO_ACID, OTHER, WATER, components
from ppiscale.structure.elements import CARBON, HYDROGEN, NO_ATOM, find_elements
from ppiscale.structure.records import Records, changes, ranges
from ppiscale.structure.scanning import integers, text_of

MOST_WATER_SITES = 5
SAME_PLACE = 1.0  # Å between the first atoms of two residues that are alternatives
SAME_RESIDUE = 4.0  # Å between the nearest atoms of two pieces of one


@dataclass(frozen=True)
class ResidueTable:
    """Every residue of a model, in the file's order."""

    records: Records
    element: np.ndarray  # for each record
    rows: np.ndarray  # the records that are kept, residue by residue
    first: np.ndarray  # (m + 1,) into `rows`
    head: np.ndarray  # (m,) each residue's first kept record
    number: np.ndarray  # (m,) the author's
    family: np.ndarray  # (m,) and so on: the fields of `Component`
    standard: np.ndarray
    code: np.ndarray
    base: np.ndarray

    def __len__(self) -> int:
        return len(self.head)

    def rows_of(self, residue: int) -> np.ndarray:
        return self.rows[self.first[residue] : self.first[residue + 1]]


def find_residues(records: Records) -> ResidueTable:
    starts_run = changes(records.number, records.icode, records.residue_name, records.chain, records.part)
    starts = np.flatnonzero(starts_run)
    sizes = np.diff(starts, append=len(records))
    family, standard, code, base = components(records.residue_name[starts])
    element = find_elements(records, standard.view(bool).repeat(sizes), starts[sizes == 1])
    for run in np.flatnonzero((family == WATER) & (sizes > MOST_WATER_SITES)).tolist():
        # The archive gives some names of water models (SOL, SPC, T3P) to ligands.
        if CARBON in element[starts[run] : starts[run] + sizes[run]]:
            family[run] = OTHER

    owner = _owners(records, element, starts, sizes, np.flatnonzero(family != WATER))
    residue = owner.repeat(sizes)
    rows = np.flatnonzero((element != HYDROGEN) & (element != NO_ATOM) & (residue >= 0))
    if (owner != np.arange(len(owner))).any():
        rows = rows[np.argsort(residue[rows], kind="stable")]
    most_atoms = np.where((family == AMINO_ACID) & (standard != 0), HEAVY_ATOMS[code] + 1, len(records))
    rows = _first_conformer(records, rows, residue[rows], most_atoms)

    first = np.flatnonzero(changes(residue[rows]))
    head = rows[first]
    runs = residue[head]
    known = family[runs], standard[runs].view(bool), code[runs], base[runs]
    return ResidueTable(
        records,
        element,
        rows,
        np.append(first, len(rows)),
        head,
        _residue_numbers(records.number[head]),
        *known,
    )


def _owners(
    records: Records, element: np.ndarray, starts: np.ndarray, sizes: np.ndarray, runs: np.ndarray
) -> np.ndarray:
    """For each run of records, the run that began its residue, or -1 for another residue type in its place.

    A number may come again in its chain for the rest of a residue, for an alternative, or for a new molecule.
    """
    owner = np.arange(len(starts))
    heads = starts[runs]
    # Nearly always these all differ, and a rare collision costs only time.
    hashed = (records.chain[heads] * 0x1F35A7BD1 + records.icode[heads]) * 0x2545F4914F6CDD1D
    hashed += records.number[heads]
    ordered = np.sort(hashed)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return owner
    latest: dict[tuple[int, int, int], int] = {}
    for run in runs[np.isin(hashed, repeated)].tolist():
        head = starts[run]
        place = records.chain[head], records.number[head], records.icode[head]
        before = latest.setdefault(place, run)
        if before == run:
            continue
        these, those = (slice(starts[index], starts[index] + sizes[index]) for index in (run, before))
        if records.section[head] != records.section[those.start]:
            latest[place] = run
        elif records.residue_name[head] == records.residue_name[those.start]:
            if _continues(records, these, those):
                owner[run] = before
            else:
                latest[place] = run
        elif _are_alternatives(records, these, those, follows=owner[run - 1] in (before, -1)):
            owner[run] = -1
        elif sizes[run] > 1 or element[head] != HYDROGEN:
            latest[place] = run
    return owner


def _continues(records: Records, these: slice, those: slice) -> bool:
    """Whether these are further atoms or conformations of those atoms' residue."""
    new, known = (
        set(zip(records.name[rows].tolist(), records.altloc[rows].tolist(), strict=True))
        for rows in (these, those)
    )
    if not known.isdisjoint(new):
        return False
    return bool(np.linalg.norm(records.xyz[these, None] - records.xyz[those], axis=2).min() < SAME_RESIDUE)


def _are_alternatives(records: Records, these: slice, those: slice, follows: bool) -> bool:
    if follows and records.altloc[these].any() and records.label[these.start] == records.label[those.start]:
        return True
    distances = np.linalg.norm(records.xyz[those] - records.xyz[these.start], axis=1)
    return bool(distances.min() < SAME_PLACE)


def _first_conformer(
    records: Records, rows: np.ndarray, residue: np.ndarray, most_atoms: np.ndarray
) -> np.ndarray:
    """The first atom of each name, in residues with alternative locations or with too many atoms.

    Other residues keep all theirs, because docking programs call every carbon of a ligand C.
    """
    sizes = np.bincount(residue, minlength=len(most_atoms))
    suspect = sizes > most_atoms
    suspect[residue[records.altloc[rows] != 0]] = True
    if not suspect.any():
        return rows
    places = ranges((sizes.cumsum() - sizes)[suspect], sizes[suspect])
    names = records.name[rows[places]]
    order = np.lexsort((names, residue[places]))
    return np.delete(rows, places[order[~changes(names[order], residue[places[order]])]])


def _residue_numbers(written: np.ndarray) -> np.ndarray:
    found, is_plain = integers(written)
    for index in np.flatnonzero(~is_plain).tolist():
        text = text_of(written[index])
        if re.fullmatch(r"[A-Z][0-9A-Z]{3}", text):  # hybrid-36, in which A000 follows 9999
            found[index] = int(text, 36) - int("A000", 36) + 10_000
        else:
            digits = re.match(r"-?\d+", text)
            found[index] = int(digits[0]) if digits else 0
    return found
