"""Each body on its own: accessible surface, covalent bonds and normalised B-factors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.bodies import Bodies, make_bodies
from ppiscale.interfaces.caps import N_POINTS, WORDS, cap_row, count_bits, direction_cell, visible_table
from ppiscale.interfaces.parameters import PROBE, GeometryParameters
from ppiscale.jit import jit
from ppiscale.structure.model import Chain, Structure

LONGEST_BOND = 2.1  # Å; a disulfide is 2.05, and atoms two bonds apart are over 2.15
MAX_BONDS = 4
B_SCALE = 1.645  # the paper maps the central 90% of a normal distribution onto [-1, 1]


class Surfaces(NamedTuple):
    """Per-atom arrays in the slot order of `Bodies`."""

    radius: np.ndarray
    traits: np.ndarray
    occupancy: np.ndarray
    residue: np.ndarray
    visible: np.ndarray  # (slots, WORDS), the sample points that the body leaves accessible
    area: np.ndarray  # Å²
    bonds: np.ndarray  # (slots, MAX_BONDS) slots, padded with -1
    b_norm: np.ndarray  # the paper's equation 1; NaN where the body has no usable B-factors


def prepare(structure: Structure, groups: Sequence[Sequence[Chain]], reach: float) -> tuple[Bodies, Surfaces]:
    """Make one body of each group of chains, and measure it alone."""
    atoms = structure.atoms
    members = [np.concatenate([np.arange(c.atoms.start, c.atoms.stop) for c in group]) for group in groups]
    first_slot = np.cumsum([0, *map(len, members)])
    bodies = make_bodies(atoms.xyz, np.concatenate(members), first_slot, reach)
    radius = atoms.radius[bodies.atom]
    visible, area, bonds = _own_surfaces(bodies, radius, visible_table())
    b = atoms.b[bodies.atom].astype(float) if structure.no_b_reason is None else np.zeros(len(radius))
    per_slot = (values[bodies.atom] for values in (atoms.traits, atoms.occupancy, atoms.residue))
    traits, occupancy, residue = per_slot
    return bodies, Surfaces(
        radius, traits, occupancy, residue, visible, area, bonds, _normalise(b, first_slot)
    )


def residue_areas(structure: Structure) -> np.ndarray:
    """The accessible area of each residue in Å², with each chain on its own."""
    _, surfaces = prepare(structure, [[chain] for chain in structure.chains], GeometryParameters().reach)
    return np.bincount(surfaces.residue, surfaces.area, len(structure.residues.code))


@jit
def point_area(radius: float) -> float:
    return 4 * np.pi * (radius + PROBE) ** 2 / N_POINTS


@jit
def _normalise(b: np.ndarray, first_slot: np.ndarray) -> np.ndarray:
    normalised = np.full(len(b), np.nan)
    for body in range(len(first_slot) - 1):
        own = b[first_slot[body] : first_slot[body + 1]]
        mean, spread = own.mean(), own.std()
        if spread > 1e-3:
            for slot in range(first_slot[body], first_slot[body + 1]):
                normalised[slot] = min(max((b[slot] - mean) / (spread * B_SCALE), -1.0), 1.0)
    return normalised


@jit
def _own_surfaces(
    bodies: Bodies, radius: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n = len(radius)
    xs, ys, zs, cell_start = bodies.xyz[0], bodies.xyz[1], bodies.xyz[2], bodies.cell_start
    visible = np.full((n, WORDS), ~np.uint64(0))
    bonds, n_bonds = np.full((n, MAX_BONDS), -1, np.int32), np.zeros(n, np.uint8)
    # The atoms of a cell share their candidates, which are copied side by side so that loops vectorise.
    room = 14 * np.diff(cell_start).max() + 1
    slots, picked = np.empty(room, np.uint32), np.empty(room, np.uint32)
    cx, cy, cz, cr = np.empty(room), np.empty(room), np.empty(room), np.empty(room)
    dx, dy, dz, dr = np.empty(room), np.empty(room), np.empty(room), np.empty(room)
    close, distance = np.empty(room, np.uint8), np.empty(room)
    own_row, other_row = np.empty(room, np.uint32), np.empty(room, np.uint32)
    for body in range(len(bodies.extent)):
        row = bodies.shape[body, 2]
        layer = bodies.shape[body, 1] * row
        for cell in range(bodies.first_cell[body], bodies.first_cell[body + 1]):
            population = cell_start[cell + 1] - cell_start[cell]
            if population == 0:
                continue
            # Half of the 26 neighbours, so that each pair is met once.
            count = 0
            for middle in (cell, cell + row, cell + layer - row, cell + layer, cell + layer + row):
                for slot in range(
                    cell_start[middle if middle == cell else middle - 1], cell_start[middle + 2]
                ):
                    slots[count], cr[count] = slot, radius[slot] + PROBE
                    cx[count], cy[count], cz[count] = xs[slot], ys[slot], zs[slot]
                    count += 1
            for own in range(population):
                i, x, y, z, r = slots[own], cx[own], cy[own], cz[own], cr[own]
                for k in range(count):
                    close[k] = (cx[k] - x) ** 2 + (cy[k] - y) ** 2 + (cz[k] - z) ** 2 < (cr[k] + r) ** 2
                found = np.uint32(0)
                for k in range(np.uint32(own + 1), np.uint32(count)):
                    picked[found] = k
                    found = np.uint32(found + close[k])
                for k in range(found):
                    p = picked[k]
                    dx[k], dy[k], dz[k], dr[k] = cx[p] - x, cy[p] - y, cz[p] - z, cr[p]
                for k in range(found):
                    distance[k] = np.sqrt(dx[k] * dx[k] + dy[k] * dy[k] + dz[k] * dz[k])
                    own_row[k] = cap_row(direction_cell(dx[k], dy[k], dz[k]), r, dr[k], distance[k])
                    other_row[k] = cap_row(direction_cell(-dx[k], -dy[k], -dz[k]), dr[k], r, distance[k])
                for k in range(found):
                    j = slots[picked[k]]
                    for word in range(WORDS):
                        visible[i, word] &= table[own_row[k], word]
                        visible[j, word] &= table[other_row[k], word]
                    if distance[k] < LONGEST_BOND and n_bonds[i] < MAX_BONDS and n_bonds[j] < MAX_BONDS:
                        bonds[i, n_bonds[i]], bonds[j, n_bonds[j]] = j, i
                        n_bonds[i] += 1
                        n_bonds[j] += 1
    area = np.zeros(n)
    for slot in range(n):
        for word in range(WORDS):
            area[slot] += count_bits(visible[slot, word]) * point_area(radius[slot])
    return visible, area, bonds
