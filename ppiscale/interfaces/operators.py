"""Cartesian transforms as the crystal's operators, written as triplets such as `-x,y+1/2,-z`."""

from functools import lru_cache

import gemmi
import numpy as np

from ppiscale.interfaces.lattice import Packing, is_identity

IDENTITY = "x,y,z"
ROUNDING = 0.02  # of gemmi's 24ths of a cell; anything further off takes the slower search
NEARLY = 10.0  # degrees between an operator's rotation and the crystal's that it was meant to be


def nearest_operators(
    lattice: Packing, transforms: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each transform of a body with that centre: the crystal's nearest operator, in fractional space;
    whether it is that operator; and whether at least the rotations nearly agree.
    """
    to_cartesian = lattice.to_cartesian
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
    fractional = lattice.to_fractional @ transforms @ lattice.to_cartesian
    scaled = fractional * gemmi.Op.DEN
    if np.abs(scaled - scaled.round()).max(initial=0) < ROUNDING:
        group = _group(lattice.operators.tobytes())
        named = list(map(_triplet, _numerators(fractional)))
        if all(wrapped in group for _, wrapped in named):
            return [name for name, _ in named]
    nearest, exact, _ = nearest_operators(lattice, transforms, centres)
    return [name if fits else None for name, fits in zip(triplets(nearest), exact.tolist(), strict=True)]


def triplets(fractional: np.ndarray) -> list[str]:
    return [_triplet(numerators)[0] for numerators in _numerators(fractional)]


def _numerators(fractional: np.ndarray) -> list[bytes]:
    numerators = (fractional[:, :3] * gemmi.Op.DEN).round().astype(np.int32)
    return numerators.reshape(-1, 12).view("V48").ravel().tolist()


@lru_cache(maxsize=1 << 14)
def _triplet(numerators: bytes) -> tuple[str, str]:
    """With its shift by whole cells, and without."""
    matrix, op = np.frombuffer(numerators, np.int32).reshape(3, 4), gemmi.Op()
    op.rot, op.tran = matrix[:, :3].tolist(), matrix[:, 3].tolist()
    return op.triplet(), op.wrap().triplet()


@lru_cache(maxsize=256)
def _group(operators: bytes) -> frozenset[str]:
    return frozenset(triplets(np.frombuffer(operators).reshape(-1, 4, 4)))
