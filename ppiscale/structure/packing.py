"""Whether a model can pack in its cell, or would lie on top of its own copies."""

import numpy as np

from ppiscale.structure.model import Atoms, Crystal

VOXEL = 2.0  # Å; atoms of two molecules hardly ever share one, and a third of a protein's are occupied
SAMPLE, SAMPLE_AS_RELEASED = 4000, 128  # atoms whose copies are looked up
MAX_LOOKUPS = 100_000
FULL_OCCUPANCY = 0.7  # disordered chains do lie on their copies, with occupancies that add up to 1
MIN_ATOMS, MIN_OVERLAPPING = 100, 6
# Shares of the sample. A few old entries reach an eighth as released (2APW, 3PGK), and no one moved those.
MAX_OVERLAP, MAX_OVERLAP_AS_RELEASED = 0.005, 0.25


def overlaps_itself(crystal: Crystal, atoms: Atoms, as_released: bool) -> bool:
    overlapping, sampled = _overlap(crystal, atoms, SAMPLE_AS_RELEASED if as_released else SAMPLE)
    limit = MAX_OVERLAP_AS_RELEASED if as_released else MAX_OVERLAP
    return len(atoms.b) >= MIN_ATOMS and overlapping > max(MIN_OVERLAPPING, limit * sampled)


def _overlap(crystal: Crystal, atoms: Atoms, wanted: int) -> tuple[int, int]:
    """How many of a sample of atoms share a voxel with another copy's, and the size of the sample."""
    xyz = atoms.xyz if atoms.occupancy.min(initial=1) > FULL_OCCUPANCY else _fully_occupied(atoms)
    to_fractional = crystal.to_fractional
    moves = (crystal.operators[:, None] @ to_fractional @ crystal.ncs).reshape(-1, 4, 4)
    sample = xyz[:: len(xyz) // min(wanted, MAX_LOOKUPS // len(moves) + 1) + 1]
    if not len(sample):
        return 0, 0
    grid = np.ceil(np.array(crystal.cell[:3]) / VOXEL).clip(max=2**20)
    voxel, cell = _voxels(to_fractional[:3, :3] @ xyz.T + to_fractional[:3, 3:], grid)
    copied, copied_cell = _voxels(moves[:, :3, :3] @ sample.T + moves[:, :3, 3:], grid)
    # A table of the atom last seen in each voxel, folded to a size that suits the model and not the cell.
    size = 16 * len(xyz) + 1
    seen = np.zeros(size, np.int32)
    seen[voxel % size] = np.arange(len(xyz), dtype=np.int32)
    found = seen[copied % size]
    shared = voxel[found] == copied
    shared[0] &= cell[found[0]] != copied_cell[0]  # under the identity, only a shifted cell is another copy
    return int(np.count_nonzero(shared.any(axis=0))), len(sample)


def _fully_occupied(atoms: Atoms) -> np.ndarray:
    # Programs that know no occupancies write 0 for all.
    return (
        atoms.xyz.compress(atoms.occupancy > FULL_OCCUPANCY, axis=0) if atoms.occupancy.any() else atoms.xyz
    )


def _voxels(fractional: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (..., 3, n) fractional places, a number for the voxel within its cell and one for the cell."""
    cell = np.floor(fractional)
    fractional -= cell
    fractional *= grid[:, None]
    strides = np.array([grid[1] * grid[2], grid[2], 1])
    return (strides @ np.floor(fractional, out=fractional)).astype(np.int64), np.array([1e6, 1e3, 1]) @ cell
