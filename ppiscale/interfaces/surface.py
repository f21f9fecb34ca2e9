"""Each body on its own: accessible surface, covalent bonds and normalised B-factors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.bodies import Bodies, make_bodies
from ppiscale.interfaces.caps import (
    N_POINTS,
    WORDS,
    cap_row,
    count_bits,
    direction_cell,
    lowest_bit,
    visible_table,
)
from ppiscale.interfaces.parameters import PROBE
from ppiscale.jit import in_place
from ppiscale.jit.vectors import and_row
from ppiscale.structure.model import Chain, Structure

LONGEST_BOND = 2.1  # Å; a disulfide is 2.05, and atoms two bonds apart are over 2.15
MAX_BONDS = 4
BATCH = 256  # pairs that are gathered before they are looked up, so that loops are long enough to vectorise
FAR = 1e9  # Å
GATHER_BITS = np.uint64(0x0102040810204080)  # multiplying by this moves each byte's low bit to the top byte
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
    visible, area, bonds = _own_surfaces(bodies, radius)
    b = atoms.b[bodies.atom].astype(float) if structure.no_b_reason is None else np.zeros(len(radius))
    per_slot = (values[bodies.atom] for values in (atoms.traits, atoms.occupancy, atoms.residue))
    traits, occupancy, residue = per_slot
    _normalise(b, first_slot)
    return bodies, Surfaces(radius, traits, occupancy, residue, visible, area, bonds, b)


@in_place
def point_area(radius: float) -> float:
    return 4 * np.pi * (radius + PROBE) ** 2 / N_POINTS


@in_place
def _normalise(b: np.ndarray, first_slot: np.ndarray) -> None:
    for body in range(len(first_slot) - 1):
        start, stop = first_slot[body], first_slot[body + 1]
        mean = variance = 0.0
        for slot in range(start, stop):
            mean += b[slot] / (stop - start)
        for slot in range(start, stop):
            variance += (b[slot] - mean) * (b[slot] - mean) / (stop - start)
        spread = np.sqrt(variance)
        for slot in range(start, stop):
            b[slot] = min(max((b[slot] - mean) / (spread * B_SCALE), -1.0), 1.0) if spread > 1e-3 else np.nan


def _own_surfaces(bodies: Bodies, radius: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n = len(radius)
    visible, area = np.full((n, WORDS), ~np.uint64(0)), np.empty(n)
    bonds = np.full((n, MAX_BONDS), -1, np.int32)
    room = 64 * (14 * int((bodies.cell_start[1:] - bodies.cell_start[:-1]).max()) // 64 + 1)
    close = np.empty(room, np.uint8)
    _occlude(
        *(bodies.xyz, radius, bodies.cell_start, bodies.first_cell, bodies.shape, visible_table()),
        *(np.zeros((4, room), np.float32), np.empty(room, np.uint32), close, close.view("<u8")),
        *(np.empty((5, BATCH + room)), np.empty((4, BATCH + room), np.uint32), visible, bonds, area),
    )
    return visible, area, bonds


@in_place
def _occlude(
    xyz: np.ndarray,
    radius: np.ndarray,
    cell_start: np.ndarray,
    first_cell: np.ndarray,
    shape: np.ndarray,
    table: np.ndarray,
    near: np.ndarray,
    near_slot: np.ndarray,
    close: np.ndarray,
    close_words: np.ndarray,
    pairs: np.ndarray,
    indices: np.ndarray,
    visible: np.ndarray,
    bonds: np.ndarray,
    area: np.ndarray,
) -> None:
    """Fill the last three arrays; the six before them are scratch. Unsigned indices need no sign check."""
    one, eight, found = np.uint64(1), np.uint64(8), np.uint64(0)
    for body in range(len(shape)):
        row = shape[body, 2]
        layer = shape[body, 1] * row
        for cell in range(first_cell[body], first_cell[body + 1]):
            first, stop = np.uint64(cell_start[cell]), np.uint64(cell_start[cell + 1])
            if first == stop:
                continue
            # The atoms of a cell share their candidates: half of the 26 neighbours, to meet each pair once.
            count = np.uint64(0)
            for middle in (cell, cell + row, cell + layer - row, cell + layer, cell + layer + row):
                low = cell_start[middle if middle == cell else middle - 1]
                for j in range(np.uint64(low), np.uint64(cell_start[middle + 2])):
                    near[0, count], near[1, count], near[2, count] = xyz[0, j], xyz[1, j], xyz[2, j]
                    # Single precision only screens, with a margin: a pair too far apart hides nothing.
                    near[3, count], near_slot[count] = radius[j] + PROBE + 0.02, j
                    count += one
            padded = (count + np.uint64(63)) & ~np.uint64(63)
            for k in range(count, padded):
                near[0, k] = FAR
            for i in range(first, stop):
                x, y, z, r = near[0, i - first], near[1, i - first], near[2, i - first], near[3, i - first]
                near[0, i - first] = FAR
                for k in range(padded):
                    dx, dy, dz, limit = near[0, k] - x, near[1, k] - y, near[2, k] - z, near[3, k] + r
                    close[k] = dx * dx + dy * dy + dz * dz < limit * limit
                xi, yi, zi, ri = xyz[0, i], xyz[1, i], xyz[2, i], radius[i] + PROBE
                for word in range(np.uint64(0), padded >> np.uint64(3), eight):
                    bits = np.uint64(0)
                    for byte in range(eight):
                        bits |= close_words[word + byte] * GATHER_BITS >> np.uint64(56) << byte * eight
                    while bits:
                        other = np.uint64(near_slot[word * eight + lowest_bit(bits)])
                        bits &= bits - one
                        pairs[0, found], pairs[1, found] = xyz[0, other] - xi, xyz[1, other] - yi
                        pairs[2, found], pairs[3, found], pairs[4, found] = (
                            xyz[2, other] - zi,
                            ri,
                            radius[other] + PROBE,
                        )
                        indices[0, found], indices[1, found] = i, other
                        found += one
                if found >= BATCH or i + one == len(radius):
                    _hide(found, pairs, indices, table, visible, bonds)
                    found = np.uint64(0)
    for slot in range(len(radius)):
        area[slot] = 0
        for part in range(WORDS):
            area[slot] += count_bits(visible[slot, part]) * point_area(radius[slot])


@in_place
def _hide(
    count: np.uint64,
    pairs: np.ndarray,
    indices: np.ndarray,
    table: np.ndarray,
    visible: np.ndarray,
    bonds: np.ndarray,
) -> None:
    """Each column of `pairs` is an offset and two radii, and of `indices` two slots and room for two rows."""
    for k in range(count):
        x, y, z, own, other = pairs[0, k], pairs[1, k], pairs[2, k], pairs[3, k], pairs[4, k]
        distance = pairs[0, k] = np.sqrt(x * x + y * y + z * z)
        indices[2, k] = cap_row(direction_cell(x, y, z), own, other, distance)
        indices[3, k] = cap_row(direction_cell(-x, -y, -z), other, own, distance)
    for k in range(count):
        and_row(visible, indices[0, k], table, indices[2, k])
        and_row(visible, indices[1, k], table, indices[3, k])
    for k in range(count):
        if pairs[0, k] < LONGEST_BOND:
            i, j, n_i, n_j = indices[0, k], indices[1, k], 0, 0
            for bond in range(MAX_BONDS):
                n_i, n_j = n_i + (bonds[i, bond] >= 0), n_j + (bonds[j, bond] >= 0)
            if n_i < MAX_BONDS and n_j < MAX_BONDS:
                bonds[i, n_i], bonds[j, n_j] = j, i
