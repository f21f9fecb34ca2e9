"""Rigid bodies (chains, or groups of chains), each in its own frame and sorted into a grid.

The frame is made from the body's atoms, so sample points on them move with the body. Areas then do not
depend on where the body lies, and its own surface is computed once for all its copies.
"""

from typing import NamedTuple

import numpy as np

from ppiscale.jit import in_place, inline, jit

# A stray atom far away must not blow up the grid, so cells grow instead.
MAX_CELLS_PER_AXIS = 100
MARGIN = 2  # empty cells around a body, so that no look-up of neighbouring cells needs a bounds check


class Bodies(NamedTuple):
    """Atoms are numbered by `slot`: body by body, and within a body cell by cell."""

    first_slot: np.ndarray  # (bodies + 1,)
    frame: np.ndarray  # (bodies, 4, 4), from the file's coordinates to the body's
    centre: np.ndarray  # (bodies, 3), in the file's coordinates
    extent: np.ndarray  # (bodies,), radius of the bounding sphere
    corner: np.ndarray  # (bodies, 3), of the grid
    cell_size: np.ndarray  # (bodies,)
    shape: np.ndarray  # (bodies, 3)
    first_cell: np.ndarray  # (bodies + 1,)
    cell_start: np.ndarray  # (cells + 1,), the first slot of each cell
    atom: np.ndarray  # (slots,), index into `Atoms`
    xyz: np.ndarray  # (3, slots), in the body's frame


class Placed(NamedTuple):
    """Pairs of bodies. Side 2k is the first body of pair k, and side 2k + 1 the second."""

    bodies: np.ndarray  # (pairs, 2)
    transform: np.ndarray  # (pairs, 4, 4), moves the second body in the file's coordinates


def make_bodies(xyz: np.ndarray, members: np.ndarray, first_slot: np.ndarray, reach: float) -> Bodies:
    """Body k holds the atoms `members[first_slot[k]:first_slot[k + 1]]`."""
    n = len(first_slot) - 1
    frames = np.zeros((n, 4, 4)), np.zeros((n, 3)), np.zeros(n)
    grids = np.zeros((n, 3)), np.zeros(n), np.zeros((n, 3), np.int64), np.zeros(n + 1, np.int64)
    local, cell = np.empty((3, len(members))), np.empty(len(members), np.int64)
    _place(xyz, members, first_slot, reach, *frames, *grids, local, cell)
    cell_start, order = group_by(cell, 0, int(grids[-1][-1]))
    return Bodies(
        first_slot, *frames, *grids, cell_start, members.take(order).astype(np.int32), local.take(order, 1)
    )


@in_place
def _place(
    xyz: np.ndarray,
    members: np.ndarray,
    first_slot: np.ndarray,
    reach: float,
    frame: np.ndarray,
    centre: np.ndarray,
    extent: np.ndarray,
    corner: np.ndarray,
    cell_size: np.ndarray,
    shape: np.ndarray,
    first_cell: np.ndarray,
    local: np.ndarray,
    cell: np.ndarray,
) -> None:
    """Fill in the bodies' fields, and each member's place and cell in its body's frame."""
    for body in range(len(frame)):
        start, stop = first_slot[body], first_slot[body + 1]
        for axis in range(3):
            for member in range(start, stop):
                centre[body, axis] += xyz[members[member], axis] / (stop - start)
        _set_frame(frame[body], centre[body], xyz[members[start]], xyz[members[(start + stop) // 2]])
        for member in range(start, stop):
            atom = members[member]
            x, y, z = move(frame[body], xyz[atom, 0], xyz[atom, 1], xyz[atom, 2])
            local[0, member], local[1, member], local[2, member] = x, y, z
            extent[body] = max(extent[body], np.sqrt(x * x + y * y + z * z))
        size = cell_size[body] = max(reach, 2 * extent[body] / MAX_CELLS_PER_AXIS)
        for axis in range(3):
            low, high = np.inf, -np.inf
            for member in range(start, stop):
                low, high = min(low, local[axis, member]), max(high, local[axis, member])
            corner[body, axis] = low - (MARGIN + 1e-6) * size
            shape[body, axis] = int((high - corner[body, axis]) / size) + 1 + MARGIN
        for member in range(start, stop):
            index = 0
            for axis in range(3):
                index = index * shape[body, axis] + int((local[axis, member] - corner[body, axis]) / size)
            cell[member] = first_cell[body] + index
        first_cell[body + 1] = first_cell[body] + shape[body, 0] * shape[body, 1] * shape[body, 2]


@jit
def group_by(keys: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable counting sort: `order[start[k - low]:start[k - low + 1]]` indexes the keys equal to k."""
    start = np.zeros(high - low + 2, np.int32)
    for index in range(len(keys)):
        start[keys[index] - low + 2] += 1
    for index in range(2, len(start)):
        start[index] += start[index - 1]
    order = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        bucket = keys[index] - low + 1
        order[start[bucket]] = index
        start[bucket] += 1
    return start[:-1], order


@inline
def move(matrix: np.ndarray, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3],
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3],
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3],
    )


@in_place
def _set_frame(frame: np.ndarray, centre: np.ndarray, first: np.ndarray, middle: np.ndarray) -> None:
    """Gram-Schmidt on two atoms as seen from the centre; the file's axes stand in if those are collinear."""
    filled = 0
    vector = frame[2]  # free until the end
    for choice in range(8):
        for axis in range(3):
            if choice < 2:
                vector[axis] = (first[axis] if choice == 0 else middle[axis]) - centre[axis]
            else:
                vector[axis] = 1.0 if axis == choice - 2 else 0.0
        overlap = frame[0, 0] * vector[0] + frame[0, 1] * vector[1] + frame[0, 2] * vector[2]
        for axis in range(3):
            vector[axis] -= overlap * frame[0, axis]
        length = np.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2)
        if length > 0.1 and filled < 2:
            for axis in range(3):
                frame[filled, axis] = vector[axis] / length
            filled += 1
    for axis in range(3):
        after, last = (axis + 1) % 3, (axis + 2) % 3
        frame[2, axis] = frame[0, after] * frame[1, last] - frame[0, last] * frame[1, after]
    for row in range(3):
        frame[row, 3] = -(frame[row, 0] * centre[0] + frame[row, 1] * centre[1] + frame[row, 2] * centre[2])
    frame[3, 3] = 1.0
