"""Cartesian transforms as the crystal's operators, written as triplets such as `-x,y+1/2,-z`."""

from functools import lru_cache

import gemmi
import numpy as np

from ppiscale.interfaces.lattice import Packing, is_identity

IDENTITY = "x,y,z"
NEARLY = 10.0  # degrees between an operator's rotation and the crystal's that it was meant to be


def nearest_operators(
    lattice: Packing, transforms: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each transform of a body with that centre: the crystal's nearest operator, in fractional space;
    whether it is that operator; and whether at least the rotations nearly agree.
    """
    to_cartesian = np.linalg.inv(lattice.to_fractional)
    rotations = (to_cartesian @ lattice.operators @ lattice.to_fractional)[:, :3, :3].reshape(-1, 9)
    traces = transforms[:, :3, :3].reshape(-1, 9) @ rotations.T
    best = traces.max(axis=1, keepdims=True)
    points = np.ones((len(centres), 4, 1))
    points[:, :3, 0] = centres
    # A centred lattice has several operators for each rotation.
    row, operator = np.nonzero(traces > best - 1e-6)
    target = (lattice.to_fractional @ transforms @ points)[row, :3, 0]
    gap = target - (lattice.operators[operator] @ (lattice.to_fractional @ points)[row])[:, :3, 0]
    shift = gap.round()
    order = np.lexsort(((gap - shift) ** 2 @ np.ones(3), row))
    chosen = order[np.searchsorted(row, np.arange(len(transforms)))]
    nearest = lattice.fractional(operator[chosen], shift[chosen])
    undone = to_cartesian @ np.linalg.inv(nearest) @ lattice.to_fractional @ transforms
    return nearest, is_identity(undone, centres), best[:, 0] > 1 + 2 * np.cos(np.radians(NEARLY))


def name_transforms(lattice: Packing, transforms: np.ndarray, centres: np.ndarray) -> list[str | None]:
    """A triplet for each transform that is one of the crystal's. Without a lattice only x,y,z is."""
    if not lattice.periodic:
        return [IDENTITY if unmoved else None for unmoved in is_identity(transforms, centres).tolist()]
    nearest, exact, _ = nearest_operators(lattice, transforms, centres)
    return [name if fits else None for name, fits in zip(triplets(nearest), exact.tolist(), strict=True)]


def triplets(fractional: np.ndarray) -> list[str]:
    numerators = (fractional[:, :3] * gemmi.Op.DEN).round().astype(np.int32)
    return list(map(_triplet, numerators.reshape(-1, 12).view("V48").ravel().tolist()))


@lru_cache(maxsize=1 << 14)
def _triplet(numerators: bytes) -> str:
    matrix, op = np.frombuffer(numerators, np.int32).reshape(3, 4), gemmi.Op()
    op.rot, op.tran = matrix[:, :3].tolist(), matrix[:, 3].tolist()
    return op.triplet()
