"""Occlusion as bit masks (after Le Grand and Merz 1993).

An atom's sphere is sampled at N_POINTS points, one bit each. A neighbour hides a spherical cap, whose
bits are looked up by the neighbour's direction and the cap's height.
"""

from functools import cache

import numpy as np

from ppiscale.jit import inline

WORDS = 4  # as `and_row` needs
N_POINTS = 64 * WORDS
SIDE = 32  # directions are the cells of a SIDE × SIDE octahedral map
LEVELS = 48
LOWEST_COSINE = -0.2  # bonded atoms of unequal radii hide a little over a hemisphere
LEVELS_PER_COSINE = (LEVELS - 1) / (1 - LOWEST_COSINE)


@inline
def direction_cell(x: float, y: float, z: float) -> int:
    """The cell of a non-zero vector. Written without branches, so that loops over it vectorise."""
    scale = 1 / (abs(x) + abs(y) + abs(z) + 1e-30)
    u, v = x * scale, y * scale
    folded_u = np.copysign(1 - abs(v), u) if z < 0 else u
    folded_v = np.copysign(1 - abs(u), v) if z < 0 else v
    half = SIDE / 2 - 1e-4
    return np.int32((folded_u + 1) * half) * SIDE + np.int32((folded_v + 1) * half)  # type: ignore[return-value]


@inline
def cap_row(cell: int, radius: float, other_radius: float, distance: float) -> int:
    """The table row of what a sphere of `other_radius` hides. The last level is the empty cap."""
    cosine = (radius * radius + distance * distance - other_radius * other_radius) / (
        2 * radius * distance + 1e-30
    )
    level = min(max((cosine - LOWEST_COSINE) * LEVELS_PER_COSINE + 0.5, 0.0), LEVELS - 1.0)
    return cell * LEVELS + np.int32(level)  # type: ignore[return-value]


@inline
def count_bits(word: np.uint64) -> int:
    """LLVM recognises this loop and emits one instruction."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@inline
def lowest_bit(word: np.uint64) -> np.uint64:
    return np.uint64(count_bits(~word & (word - np.uint64(1))))


def spiral(n: int) -> np.ndarray:
    """(n, 3) unit vectors spread evenly over the sphere, from the top down."""
    index = np.arange(n) + 0.5
    height, turn = 1 - 2 * index / n, np.pi * (3 - np.sqrt(5)) * index
    ring = np.sqrt(1 - height**2)
    return np.column_stack([ring * np.cos(turn), ring * np.sin(turn), height])


POINTS = spiral(N_POINTS)


@cache
def visible_table() -> np.ndarray:
    """(SIDE² × LEVELS, WORDS) uint64: for each cap, the points that it leaves visible."""
    u, v = (np.indices((SIDE, SIDE)).reshape(2, -1) + 0.5) * 2 / SIDE - 1
    z = 1 - np.abs(u) - np.abs(v)
    x = np.where(z < 0, np.copysign(1 - np.abs(v), u), u)
    y = np.where(z < 0, np.copysign(1 - np.abs(u), v), v)
    directions = np.column_stack([x, y, z]) / np.sqrt(x * x + y * y + z * z)[:, None]
    cosines = np.einsum("cx,px->cp", directions, POINTS)
    first_visible = (
        np.ceil((cosines - LOWEST_COSINE) * LEVELS_PER_COSINE).clip(0, LEVELS - 1).astype(np.uint8)
    )
    visible = first_visible[:, None] <= np.arange(LEVELS, dtype=np.uint8)[:, None]
    return np.packbits(visible, bitorder="little").view("<u8").reshape(-1, WORDS)
