"""Which copies of the chains lie close enough to touch, and which of those pairs are the same."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.bodies import Bodies, move
from ppiscale.jit import jit

# A chain has a few dozen neighbours, and a 1,000 Å rod in a tight cell 20,000.
MAX_NEIGHBOURS, MAX_NEIGHBOURS_PER_UNIT = 100_000, 200
SAME_PLACEMENT = 1.0  # Å; deposited operators have few digits
LEVER = 10.0  # Å from the centre to the points that compare two rotations
BOX = 4 * SAME_PLACEMENT
_UNTURNED = np.eye(3)


class Placements(NamedTuple):
    """Pairs of bodies: the first where the file has it, and the second moved."""

    first: np.ndarray
    second: np.ndarray
    transform: np.ndarray  # (n, 4, 4), Cartesian

    @classmethod
    def join(cls, pieces: Iterable[Placements]) -> Placements:
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))

    def take(self, rows: np.ndarray) -> Placements:
        return Placements(self.first[rows], self.second[rows], self.transform[rows])

    def ordered(self) -> Placements:
        """The same pairs, each seen from its earlier body."""
        swap, transform = self.first > self.second, self.transform.copy()
        if swap.any():
            transform[swap] = np.linalg.inv(transform[swap])
        return Placements(np.minimum(self.first, self.second), np.maximum(self.first, self.second), transform)


class Packing(NamedTuple):
    """Units (placed chains), repeated by a space group. A finite one has one operator and no cell."""

    chain: np.ndarray  # (units,)
    transform: np.ndarray  # (units, 4, 4), Cartesian
    operators: np.ndarray  # (k, 4, 4), fractional
    to_fractional: np.ndarray  # (4, 4)
    periodic: bool

    @classmethod
    def finite(cls, chain: np.ndarray, transform: np.ndarray) -> Packing:
        return cls(chain, transform, np.eye(4)[None], np.eye(4), False)

    @property
    def to_cartesian(self) -> np.ndarray:
        return _inverse(self.to_fractional.tobytes())

    def fractional(self, operator: np.ndarray, shift: np.ndarray) -> np.ndarray:
        matrices = self.operators[operator]
        matrices[:, :3, 3] += shift
        return matrices

    def place(self, unit: np.ndarray, operator: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """Cartesian transforms from the file's chains to these copies of the units."""
        if not self.periodic:
            return self.transform[unit]
        return (
            self.to_cartesian @ self.fractional(operator, shift) @ self.to_fractional @ self.transform[unit]
        )

    def placements(self, rows: np.ndarray) -> Placements:
        """The pairs that rows of `neighbours` stand for."""
        moved = np.linalg.inv(self.transform)[rows[:, 0]] @ self.place(rows[:, 1], rows[:, 2], rows[:, 3:])
        # One integer type throughout, or kernels are compiled for each.
        chain = self.chain.astype(np.int64)
        return Placements(chain[rows[:, 0]], chain[rows[:, 1]], moved)


@lru_cache(maxsize=4)
def _inverse(matrix: bytes) -> np.ndarray:
    return np.linalg.inv(np.frombuffer(matrix).reshape(4, 4))


def is_identity(transforms: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Whether each transform leaves a body with that centre where it is."""
    turn = transforms[:, :3, :3] - _UNTURNED
    step = (turn @ centres[:, :, None])[:, :, 0] + transforms[:, :3, 3]
    return np.abs(step[:, :, None] + LEVER * turn).max(axis=(1, 2), initial=0) < SAME_PLACEMENT


def neighbours(packing: Packing, bodies: Bodies, reach: float, first_body: int = 0) -> np.ndarray:
    """(n, 6) rows of unit, other unit, operator and cell shift, where bounding spheres are within reach.

    The first unit's chain is never after the second's, and that is never before `first_body`.
    """
    if len(packing.chain) < 2 and not packing.periodic:
        return np.empty((0, 6), np.int64)
    centres = np.ones((len(packing.chain), 4, 1))
    centres[:, :3, 0] = bodies.centre[packing.chain]
    fractional = (packing.to_fractional @ packing.transform @ centres)[:, :3, 0]
    # How far a step of 1 Å can move each fractional coordinate.
    spread = np.sqrt((packing.to_fractional[:3, :3] ** 2).sum(axis=1))
    to_cartesian = packing.to_cartesian.copy()
    to_cartesian[:3, 3] = 0
    radii = bodies.extent[packing.chain] + reach / 2
    order = np.argsort(packing.chain, kind="stable")
    skipped = np.count_nonzero(packing.chain < first_body) if first_body else 0
    return _neighbours(
        order,
        int(skipped),
        fractional.copy(),
        radii,
        packing.operators,
        to_cartesian,
        spread,
        packing.periodic,
    )


@jit
def _neighbours(
    order: np.ndarray,
    skipped: int,
    centres: np.ndarray,
    radii: np.ndarray,
    operators: np.ndarray,
    to_cartesian: np.ndarray,
    spread: np.ndarray,
    periodic: bool,
) -> np.ndarray:
    found = []
    for rank in range(skipped, len(order)):
        v = order[rank]
        for k in range(len(operators)):
            x, y, z = move(operators[k], centres[v, 0], centres[v, 1], centres[v, 2])
            for u in order[: rank + 1]:
                limit = radii[u] + radii[v]
                dx, dy, dz = x - centres[u, 0], y - centres[u, 1], z - centres[u, 2]
                # The range follows from the chains' places and sizes: 4JGC touches its 11th neighbour.
                for a in _shifts(dx, limit * spread[0], periodic):
                    for b in _shifts(dy, limit * spread[1], periodic):
                        for c in _shifts(dz, limit * spread[2], periodic):
                            p, q, r = move(to_cartesian, dx + a, dy + b, dz + c)
                            itself = u == v and k == 0 and a == 0 and b == 0 and c == 0
                            if p * p + q * q + r * r < limit * limit and not itself:
                                found.append((u, v, k, a, b, c))
                            if len(found) > MAX_NEIGHBOURS + MAX_NEIGHBOURS_PER_UNIT * len(order):
                                raise ValueError(
                                    "too many neighbours: an atom is far astray, or the cell is wrong"
                                )
    rows = np.empty((len(found), 6), np.int64)
    for index, row in enumerate(found):
        for column in range(6):
            rows[index, column] = row[column]
    return rows


@jit
def _shifts(difference: float, limit: float, periodic: bool) -> range:
    if not periodic:
        return range(0, 1 if abs(difference) < limit else 0)
    return range(int(np.ceil(-difference - limit)), int(np.floor(limit - difference)) + 1)


def first_equivalent(placements: Placements, bodies: Bodies) -> np.ndarray:
    """For each placement, the index of the first one equal to it."""
    first, second, transforms = placements
    probes = np.ones((len(bodies.centre), 4, 4))
    probes[:, :3] = bodies.centre[:, :, None] + LEVER * np.eye(3, 4)
    forward = (transforms[:, :3] @ probes[second]).reshape(-1, 12)
    backward = (np.linalg.inv(transforms)[:, :3] @ probes[first]).reshape(-1, 12)
    pair = first.astype(np.int64) * len(bodies.centre) + second
    return _first_equivalent(pair, first == second, forward, backward)


@jit
def _first_equivalent(
    pair: np.ndarray, same_chain: np.ndarray, forward: np.ndarray, backward: np.ndarray
) -> np.ndarray:
    """Known placements are hashed by the box that their chain's centre falls in, or nearly falls in."""
    equivalent = np.arange(len(pair))
    size = 16 * len(pair) + 1
    head, after, listed = np.full(size, -1, np.int32), np.empty(size, np.int32), 0
    owner = np.empty(size, np.int32)
    for index in range(len(pair)):
        # Between copies of one chain, an operator and its inverse give the same interface.
        for inverse in range(1 + same_chain[index]):
            view = backward if inverse else forward
            node = head[_box(pair[index], view[index, 3], view[index, 7], view[index, 11]) % size]
            while node >= 0:
                other, node = owner[node], after[node]
                if pair[other] == pair[index] and _coincide(forward, other, view, index):
                    equivalent[index] = min(equivalent[index], other)
        if equivalent[index] == index:
            x, y, z = forward[index, 3], forward[index, 7], forward[index, 11]
            for corner in range(8):
                dx, dy, dz = _margin(corner & 1), _margin(corner & 2), _margin(corner & 4)
                bucket = _box(pair[index], x + dx, y + dy, z + dz) % size
                if head[bucket] < 0 or owner[head[bucket]] != index:
                    owner[listed], after[listed], head[bucket] = index, head[bucket], listed
                    listed += 1
    return equivalent


@jit
def _margin(bit: int) -> float:
    return SAME_PLACEMENT if bit else -SAME_PLACEMENT


@jit
def _box(pair: int, x: float, y: float, z: float) -> int:
    return pair * 2654435761 + int(x // BOX) * 73856093 + int(y // BOX) * 19349663 + int(z // BOX) * 83492791


@jit
def _coincide(these: np.ndarray, this: int, those: np.ndarray, that: int) -> bool:
    column = 0
    while column < 12 and abs(these[this, column] - those[that, column]) < SAME_PLACEMENT:
        column += 1
    return column == 12
