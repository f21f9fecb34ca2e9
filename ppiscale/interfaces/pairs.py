"""The atom pairs across one interface, and the area that they bury."""

from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.bodies import Bodies, group_by, move
from ppiscale.interfaces.caps import WORDS, cap_row, count_bits, direction_cell
from ppiscale.interfaces.parameters import PROBE
from ppiscale.interfaces.surface import Surfaces, point_area
from ppiscale.jit import in_place, jit
from ppiscale.jit.vectors import and_row

STEPS_PER_ANGSTROM = 16


class Side(NamedTuple):
    """One body's view of the pairs: `pairs[start[k]:start[k + 1]]` are those of its atom `slot[k]`."""

    slot: np.ndarray
    start: np.ndarray
    pairs: np.ndarray
    member: np.ndarray  # for each pair, the k of its atom on this side


@in_place
def find_pairs(
    bodies: Bodies,
    first: int,
    second: int,
    placement: np.ndarray,
    reach: float,
    slots: np.ndarray,
    offset: np.ndarray,
) -> int:
    """Fill `slots` (2, room) and `offset` (room, 3) with the pairs within `reach`, and count them.

    `placement` takes the second body's frame to the first's. An offset runs from the first atom to the
    second, in the first's frame. Returns -1 if the buffers are too small.
    """
    xs, ys, zs, cell_start = bodies.xyz[0], bodies.xyz[1], bodies.xyz[2], bodies.cell_start
    nx, ny, nz = bodies.shape[first, 0], bodies.shape[first, 1], bodies.shape[first, 2]
    x0, y0, z0 = bodies.corner[first, 0], bodies.corner[first, 1], bodies.corner[first, 2]
    per_length, first_cell = 1 / bodies.cell_size[first], bodies.first_cell[first]
    p, q, r, limit = _beyond_reach(bodies, first, placement, reach)
    count = 0
    for j in range(np.uint64(bodies.first_slot[second]), np.uint64(bodies.first_slot[second + 1])):
        if xs[j] * p + ys[j] * q + zs[j] * r > limit:
            continue
        x, y, z = move(placement, xs[j], ys[j], zs[j])
        u, v, w = (x - x0) * per_length, (y - y0) * per_length, (z - z0) * per_length
        if min(u, v, w) < 1 or max(u - nx, v - ny, w - nz) >= -1:
            continue
        cell = first_cell + (int(u) * ny + int(v)) * nz + int(w)
        for layer in range(-1, 2):
            for row in range(-1, 2):
                middle = cell + (layer * ny + row) * nz
                low, high = cell_start[np.uint64(middle - 1)], cell_start[np.uint64(middle + 2)]
                if count + high - low >= len(offset):
                    return -1
                for i in range(np.uint32(low), np.uint32(high)):
                    slots[0, np.uint32(count)], slots[1, np.uint32(count)] = i, j
                    count += (x - xs[i]) ** 2 + (y - ys[i]) ** 2 + (z - zs[i]) ** 2 < reach * reach
    for pair in range(count):
        i, j = slots[0, pair], slots[1, pair]
        x, y, z = move(placement, xs[j], ys[j], zs[j])
        offset[pair, 0], offset[pair, 1], offset[pair, 2] = x - xs[i], y - ys[i], z - zs[i]
    return count


@in_place
def _beyond_reach(
    bodies: Bodies, first: int, placement: np.ndarray, reach: float
) -> tuple[float, float, float, float]:
    """A plane in the second body's frame, across the line of centres: atoms past it are out of reach."""
    x, y, z = placement[0, 3], placement[1, 3], placement[2, 3]
    farthest = np.int32(0)  # a maximum of such integers vectorises
    scale = 1 / np.sqrt(x * x + y * y + z * z + 1e-30)
    u, v, w = x * scale, y * scale, z * scale
    for i in range(np.uint64(bodies.first_slot[first]), np.uint64(bodies.first_slot[first + 1])):
        along = bodies.xyz[0, i] * u + bodies.xyz[1, i] * v + bodies.xyz[2, i] * w
        farthest = max(farthest, np.int32(along * STEPS_PER_ANGSTROM))
    return (
        placement[0, 0] * u + placement[1, 0] * v + placement[2, 0] * w,
        placement[0, 1] * u + placement[1, 1] * v + placement[2, 1] * w,
        placement[0, 2] * u + placement[1, 2] * v + placement[2, 2] * w,
        (farthest + 1) / STEPS_PER_ANGSTROM + reach - (x * u + y * v + z * w),
    )


@jit
def make_side(slots: np.ndarray) -> Side:
    low = high = slots[0]
    for pair in range(len(slots)):
        low, high = min(low, slots[pair]), max(high, slots[pair])
    start, pairs = group_by(slots, low, high + 1)
    atoms, bounds = np.empty(len(start), np.int64), np.empty(len(start), np.int32)
    member = np.empty(len(slots), np.int32)
    count = 0
    for index in range(len(start) - 1):
        if start[index] < start[index + 1]:
            atoms[count], bounds[count] = low + index, start[index]
            for entry in range(start[index], start[index + 1]):
                member[pairs[entry]] = count
            count += 1
    bounds[count] = len(slots)
    return Side(atoms[:count], bounds[: count + 1], pairs, member)


@jit
def buried_areas(
    surfaces: Surfaces,
    table: np.ndarray,
    side: Side,
    partners: np.ndarray,
    offset: np.ndarray,
    turn: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The area and the sample points that each atom of a side loses.

    `turn` makes an offset point at the partner, in this side's frame.
    """
    radius, visible, start, pairs = surfaces.radius, surfaces.visible, side.start, side.pairs
    buried, covered = np.zeros(len(side.slot)), np.empty((len(side.slot), WORDS), np.uint64)
    for member in range(len(side.slot)):
        slot = side.slot[member]
        if surfaces.area[slot] == 0:
            continue
        for word in range(WORDS):
            covered[member, word] = visible[slot, word]
        for entry in range(start[member], start[member + 1]):
            pair = pairs[entry]
            x, y, z = move(turn, offset[pair, 0], offset[pair, 1], offset[pair, 2])
            distance = np.sqrt(x * x + y * y + z * z)
            row = cap_row(
                direction_cell(x, y, z), radius[slot] + PROBE, radius[partners[pair]] + PROBE, distance
            )
            and_row(covered, member, table, row)
        hidden = 0
        for word in range(WORDS):
            covered[member, word] ^= visible[slot, word]
            hidden += count_bits(covered[member, word])
        buried[member] = hidden * point_area(radius[slot])
    return buried, covered
