"""Point groups and stoichiometry, from how copies of one protein are turned against each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import ascii_letters

import numpy as np

from ppiscale.interfaces.bodies import move
from ppiscale.jit import jit
from ppiscale.structure.model import Structure

TOLERANCE = 5.0  # Å by which a symmetry operation may miss a subunit's centre
SAMPLE = 12  # subunits on which an operation is tried


def chain_poses(structure: Structure) -> np.ndarray:
    """(chains, 4, 4): the motion that lays its protein's longest copy, centred, on each chain."""
    residues, xyz = structure.residues, structure.atoms.xyz
    poses = np.tile(np.eye(4), (len(structure.chains), 1, 1))
    references: dict[int, np.ndarray] = {}
    for index, chain in sorted(
        enumerate(structure.chains), key=lambda item: item[1].residues.start - item[1].residues.stop
    ):
        points, positions = xyz[residues.first_atom[chain.residues]], residues.position[chain.residues]
        poses[index, :3, 3] = centre = points.mean(axis=0)
        if chain.entity not in references:
            references[chain.entity] = np.full((len(chain.sequence) + 1, 3), np.nan)
            references[chain.entity][positions] = points - centre
            continue
        reference = references[chain.entity][positions]
        shared = ~np.isnan(reference[:, 0])
        if shared.sum() >= 3:
            source, target = reference[shared], points[shared]
            source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
            left, _, right = np.linalg.svd((target - target_centre).T @ (source - source_centre))
            left[:, 2] *= np.sign(np.linalg.det(left @ right))
            poses[index, :3, :3] = rotation = left @ right
            poses[index, :3, 3] = target_centre - rotation @ source_centre
    return poses


def screw_motions(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The angle in degrees, and the shift along the axis in Å, that take each first pose to the second."""
    rotation = second[:, :3, :3] @ first[:, :3, :3].swapaxes(1, 2)
    cosine = ((np.trace(rotation, axis1=1, axis2=2) - 1) / 2).clip(-1, 1)
    step = second[:, :3, 3] - first[:, :3, 3]
    # (R + Rᵀ)/2 - cos·I = (1 - cos)·axis·axisᵀ, which also holds at 180°.
    squared = (step * step).sum(axis=1)
    projected = np.einsum("ni,nij,nj->n", step, rotation, step) - cosine * squared
    along = np.where(cosine < 0.999, projected / np.maximum(1 - cosine, 1e-3), squared)
    return np.degrees(np.arccos(cosine)), np.sqrt(along.clip(min=0))


def stoichiometry(entities: Iterable[int], strands: Sequence[str] = ()) -> str:
    """As in `A2B2`, or `A2+DNA2` with two `strands` of that kind."""
    return _formula(tuple(entities), tuple(strands))


@lru_cache(maxsize=256)
def _formula(entities: tuple[int, ...], strands: tuple[str, ...]) -> str:
    letters, counts = ascii_letters.swapcase(), sorted(Counter(entities).values(), reverse=True)
    proteins = "".join(letters[rank % 52] + "'" * (rank // 52) + _count(n) for rank, n in enumerate(counts))
    nucleic = [kind + _count(count) for kind, count in sorted(Counter(strands).items())]
    return "+".join(filter(None, [proteins, *nucleic]))


def _count(count: int) -> str:
    return str(count) if count > 1 else ""


def forms_groups(chains: np.ndarray, transforms: np.ndarray, centres: np.ndarray) -> bool:
    """Whether the operators on each chain form a whole group, so that no ring or shell lacks a copy."""
    copies = defaultdict(list)
    for index, chain in enumerate(chains.tolist()):
        copies[chain].append(index)
    distinct = {transforms[rows].tobytes(): chain for chain, rows in copies.items() if len(rows) > 1}
    for chain in distinct.values():
        poses = transforms[copies[chain]]
        poses[:, :3, 3] += poses[:, :3, :3] @ centres[chain]
        if _rotations(np.zeros(len(poses), int), poses)[0] < len(poses):
            return False
    return True


def point_group(entities: np.ndarray, poses: np.ndarray) -> str:
    """The symmetry of subunits with these poses."""
    order, largest_fold = _rotations(entities, poses) if len(entities) > 1 else (1, 1)
    if order == 2 * largest_fold and largest_fold > 1:
        return f"D{largest_fold}"
    cubic = {(12, 3): "T", (24, 4): "O", (60, 5): "I"}
    return cubic.get((order, largest_fold), f"C{largest_fold if order % largest_fold == 0 else 1}")


@jit
def _rotations(entities: np.ndarray, poses: np.ndarray) -> tuple[int, int]:
    """How many motions map the subunits onto themselves, and the highest fold among them."""
    n, order, largest_fold = len(entities), 1, 1
    motion = np.zeros((4, 4))
    for copy in range(1, n):
        if entities[copy] != entities[0]:
            continue
        for row in range(3):
            motion[row, 3] = poses[copy, row, 3]
            for column in range(3):
                motion[row, column] = 0
                for k in range(3):
                    motion[row, column] += poses[copy, row, k] * poses[0, column, k]
                motion[row, 3] -= motion[row, column] * poses[0, column, 3]
        for subunit in range(n - 1, -1, -max(1, n // SAMPLE)):
            if not _lands_on_a_copy(motion, subunit, entities, poses):
                break
        else:
            cosine = min(max((motion[0, 0] + motion[1, 1] + motion[2, 2] - 1) / 2, -1.0), 1.0)
            fold = int(2 * np.pi / max(np.arccos(cosine), 1e-3) + 0.5)
            if fold <= n:
                order, largest_fold = order + 1, max(largest_fold, fold)
    return order, largest_fold


@jit
def _lands_on_a_copy(motion: np.ndarray, subunit: int, entities: np.ndarray, poses: np.ndarray) -> bool:
    x, y, z = move(motion, poses[subunit, 0, 3], poses[subunit, 1, 3], poses[subunit, 2, 3])
    for other in range(len(entities)):
        squared = (
            (x - poses[other, 0, 3]) ** 2 + (y - poses[other, 1, 3]) ** 2 + (z - poses[other, 2, 3]) ** 2
        )
        if squared < TOLERANCE**2 and entities[other] == entities[subunit]:
            return True
    return False
