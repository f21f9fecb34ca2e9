"""Counts and sums over one interface's atoms, pairs and residues."""

from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.pairs import Side
from ppiscale.interfaces.surface import Surfaces
from ppiscale.jit import in_place, inline, jit
from ppiscale.structure.chemistry import Trait
from ppiscale.structure.model import UNKNOWN_RESIDUE

COUNTS = (
    *("n_beta_contacts", "no_b", "n_interfacial_atoms", "n_buried_atoms", "n_fully_buried_atoms"),
    *("n_residues", "n_core_residues", "n_close_contacts", "n_apolar_contacts", "n_side_chain_contacts"),
    *("n_hydrogen_bonds", "n_salt_bridges", "n_like_charges", "n_disulfides", "n_clashes", "n_overlaps"),
    "n_sheet_bonds",
)
AREA_PARTS = ("apolar", "backbone", "terminal", "remaining")
FIT = ("shape_complementarity", "mean_gap", "flatness")
SUMS = (
    *("area1", "area2", "sum_b", "buried_b", "solvation_energy", *(f"{part}_area" for part in AREA_PARTS)),
    *FIT,
)
TALLIES = np.dtype(
    [(name, np.int32) for name in COUNTS]
    + [(name, np.float64) for name in SUMS]
    + [("composition", np.float64, (UNKNOWN_RESIDUE + 1,))],
    align=True,
)

# Distances between heavy atoms, in Å.
RESIDUE_CONTACT, APOLAR_CONTACT, SALT_BRIDGE, HYDROGEN_BOND, DISULFIDE, CLASH = 5.0, 4.5, 4.0, 3.5, 2.5, 2.0
CORE_BURIAL, MIN_CORE_AREA = 0.95, 5.0  # EPPIC's core residue (Schärer et al. 2010)

APOLAR, DONOR, ACCEPTOR, POSITIVE, NEGATIVE, THIOL, BACKBONE = (int(trait) for trait in Trait)


class ResidueTable(NamedTuple):
    code: np.ndarray
    area: np.ndarray  # accessible in its own body
    terminal: np.ndarray  # near an end of its chain


@in_place
def _solvation(traits: int) -> float:
    """kcal/mol for burying 1 Å², after Eisenberg and McLachlan (1986); a charge is shared by its group."""
    if traits & APOLAR:
        return -0.016
    if traits & POSITIVE:
        return 0.028
    return 0.015 if traits & NEGATIVE else 0.006


@inline
def _can_bond(a: int, b: int) -> bool:
    return ((a & DONOR != 0) & (b & ACCEPTOR != 0)) | ((a & ACCEPTOR != 0) & (b & DONOR != 0))


@in_place
def _count_in_ladders(rungs: np.ndarray) -> int:
    """Backbone bonds that repeat as in a β-sheet: again on the same residue or two along, on both sides."""
    count = 0
    for one in range(len(rungs)):
        repeats = 0
        for other in range(len(rungs)):
            along1 = abs((rungs[one] >> 32) - (rungs[other] >> 32))
            along2 = abs((rungs[one] & 0xFFFFFFFF) - (rungs[other] & 0xFFFFFFFF))
            repeats += (along1 | along2 | 2) == 2
        count += repeats > 1
    return count


@jit
def tally_pairs(
    total: np.void,
    surfaces: Surfaces,
    slots: np.ndarray,
    offset: np.ndarray,
    is_contact: np.ndarray,
    touching: np.ndarray,
) -> int:
    """Add up the bonds across the interface. Lists and counts the touching residue pairs, in 64 bits each."""
    traits, residue, occupancy = surfaces.traits, surfaces.residue, surfaces.occupancy
    bridges, rungs = np.empty(len(offset), np.int64), np.empty(len(offset), np.int64)
    n_touching = n_bridges = n_rungs = 0
    for pair in range(len(offset)):
        total["n_beta_contacts"] += is_contact[pair]
        squared = offset[pair, 0] ** 2 + offset[pair, 1] ** 2 + offset[pair, 2] ** 2
        if squared >= RESIDUE_CONTACT**2:
            continue
        i, j = slots[0, pair], slots[1, pair]
        a, b = traits[i], traits[j]
        residues = np.int64(residue[i]) << 32 | residue[j]
        touching[n_touching] = residues
        n_touching += n_touching == 0 or touching[n_touching - 1] != residues
        total["n_like_charges"] += a & b & (POSITIVE | NEGATIVE) != 0
        if squared >= APOLAR_CONTACT**2:
            continue
        total["n_apolar_contacts"] += a & b & APOLAR != 0
        total["n_side_chain_contacts"] += a & b & APOLAR != 0 and (a | b) & BACKBONE == 0
        if squared >= SALT_BRIDGE**2:
            continue
        total["n_close_contacts"] += 1
        if (a | b) & POSITIVE and (a | b) & NEGATIVE:
            bridges[n_bridges] = residues
            n_bridges += 1
        if a & b & THIOL and squared < DISULFIDE**2:
            total["n_disulfides"] += 1
        elif squared < CLASH**2:
            # Atoms whose occupancies add up to one are alternatives, never there at the same time.
            alternatives = occupancy[i] + occupancy[j] < 1.01
            total["n_overlaps"] += alternatives
            total["n_clashes"] += not alternatives
        elif squared < HYDROGEN_BOND**2 and is_contact[pair]:
            bonded = _can_bond(a, b)
            total["n_hydrogen_bonds"] += bonded
            rungs[n_rungs] = residues
            n_rungs += bonded and a & b & BACKBONE != 0
    total["n_sheet_bonds"] = _count_in_ladders(rungs[:n_rungs])
    total["n_salt_bridges"] = _keep_distinct(bridges[:n_bridges])
    return _keep_distinct(touching[:n_touching])


@jit
def _keep_distinct(values: np.ndarray) -> int:
    """Move the distinct non-negative values to the front, and count them. A hash table beats sorting here."""
    size = 16
    while size < 2 * len(values):
        size *= 2
    table, count = np.zeros(size, np.int64), 0
    for at in range(len(values)):
        value = values[at]
        index = (value + (value >> 32) * 40503) & (size - 1)
        while table[index] != 0 and table[index] != value + 1:
            index = (index + 1) & (size - 1)
        if table[index] == 0:
            table[index], values[count] = value + 1, value
            count += 1
    return count


@in_place
def tally_side(
    total: np.void,
    surfaces: Surfaces,
    side: Side,
    buried: np.ndarray,
    interfacial: np.ndarray,
    table: ResidueTable,
    lost: np.ndarray,
    listed: np.ndarray,
    listed_area: np.ndarray,
) -> int:
    """Add one side's atoms and residues. Lists the residues that lose area, with how much, and counts them.

    `lost` is scratch space of one zero per residue, and is left so.
    """
    low = high = surfaces.residue[side.slot[0]]
    for member in range(len(side.slot)):
        slot = side.slot[member]
        low, high = min(low, surfaces.residue[slot]), max(high, surfaces.residue[slot])
        if interfacial[member]:
            total["n_interfacial_atoms"] += 1
            total["sum_b"] += surfaces.b_norm[slot]
            total["no_b"] += surfaces.b_norm[slot] < 0
        area, traits = buried[member], surfaces.traits[slot]
        if area > 0:
            lost[surfaces.residue[slot]] += area
            total["n_buried_atoms"] += 1
            total["n_fully_buried_atoms"] += surfaces.area[slot] - area < 1e-6
            total["remaining_area"] += (surfaces.area[slot] - area) / 2
            total["buried_b"] += area / 2 * surfaces.b_norm[slot]
            total["solvation_energy"] += area * _solvation(traits)
            total["apolar_area"] += area / 2 * (traits & APOLAR != 0)
            total["backbone_area"] += area / 2 * (traits & BACKBONE != 0)
    count = 0
    for residue in range(low, high + 1):
        area, free = lost[residue], table.area[residue]
        if area > 0:
            total["composition"][table.code[residue]] += area / 2
            # The margin keeps rounding from deciding 19 points of 20.
            total["n_core_residues"] += free > MIN_CORE_AREA and area > CORE_BURIAL * free + 1e-9
            total["terminal_area"] += area / 2 * table.terminal[residue]
            listed[count], listed_area[count], lost[residue] = residue, area, 0
            count += 1
    total["n_residues"] += count
    return count
