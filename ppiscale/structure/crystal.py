"""Whether a file describes a real crystal, and its symmetry."""

import re
from dataclasses import replace
from functools import cache

import gemmi
import numpy as np

from ppiscale.structure.model import Atoms, Chain, Crystal
from ppiscale.structure.packing import overlaps_itself
from ppiscale.structure.records import Header

CRYSTAL_METHOD = re.compile(r"X-RAY|NEUTRON|CRYSTALLOGRAPHY|POWDER")
# A heavy atom of packed protein takes about 17 Å³, and one in a very wet crystal about 150.
MIN_VOLUME_PER_ATOM, MAX_VOLUME_PER_ATOM = 8.0, 400.0
SAME_PLACE = 2.0  # Å between two chains' centres
MIN_CAPSID_COPIES, MAX_CAPSID_COPIES = 12, 120
# Hall symbols of the archive's settings that gemmi lacks, as cctbx defines them.
UNTABULATED_SETTINGS = {"C 4 21 2": "P 4 2 (x/2+y/2-1/4,-x/2+y/2-1/4,z)", "P 1-": "-P 1"}
BOX_ANGLES = {60.0, 70.5, 90.0, 109.5}  # of the boxes that maps and simulations use


def as_matrix(transform: gemmi.Transform) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = transform.mat.tolist(), transform.vec.tolist()
    return matrix


def is_rigid(matrices: np.ndarray) -> bool:
    rotation = matrices[..., :3, :3]
    error = np.abs(rotation @ rotation.swapaxes(-1, -2) - np.eye(3)).max(initial=0)
    return bool(error < 0.02 and np.isfinite(matrices).all())


def read_crystal(header: Header, atoms: Atoms, chains: list[Chain]) -> Crystal | str:
    """The crystal, or the reason that there is none."""
    structure, method = header.stated, header.metadata.method
    cell = structure.cell
    if method is not None and not CRYSTAL_METHOD.search(method):
        return f"the method is {method.lower()}"
    if not cell.is_crystal() or not cell.volume > 1:
        return "the file has no unit cell"
    group = structure.find_spacegroup()
    hall = group.hall if group else UNTABULATED_SETTINGS.get(structure.spacegroup_hm)
    if hall is None:
        return f"the space group '{structure.spacegroup_hm}' is unknown"
    operators = _fractional_operators(hall)
    to_fractional = _to_fractional(cell)
    if not is_rigid(np.linalg.inv(to_fractional) @ operators @ to_fractional):
        return f"the cell does not fit the space group {structure.spacegroup_hm}"
    ncs = _missing_ncs_copies(structure, atoms, chains)
    if (unit := header.crystal_unit) is not None and len(unit) and is_rigid(unit):
        in_standard_frame = np.allclose(unit[0], np.eye(4), atol=1e-3)
        if len(ncs) == 1 or not (in_standard_frame or cell.explicit_matrices):
            to_fractional = as_matrix(gemmi.UnitCell(*cell.parameters).frac) @ _orthonormal(unit[0])
            ncs = np.linalg.inv(unit[0]) @ unit
            ncs[0] = np.eye(4)
    occupied = float(atoms.occupancy.clip(0, 1).sum()) or len(atoms.b)
    volume_per_atom = cell.volume / (len(operators) * len(ncs) * max(occupied, 1))
    if volume_per_atom < MIN_VOLUME_PER_ATOM:
        return "the cell is too small for its contents"
    is_box = len(operators) == 1 and {round(angle, 1) for angle in cell.parameters[3:]} <= BOX_ANGLES
    if method is None and is_box and (volume_per_atom > MAX_VOLUME_PER_ATOM or not structure.resolution):
        return "the cell is a box around the model"
    crystal = Crystal(structure.spacegroup_hm, cell.parameters, to_fractional, operators, ncs)
    if volume_per_atom > MAX_VOLUME_PER_ATOM and len(ncs) == 1 and chains:
        crystal = _with_capsid_copies(crystal, header, atoms)
    if overlaps_itself(crystal, atoms, header.as_released):
        return "the model overlaps its own copies in this cell: it was moved, or saved with symmetry mates"
    return crystal


@cache
def _fractional_operators(hall: str) -> np.ndarray:
    operators = sorted((op.wrap() for op in gemmi.symops_from_hall(hall)), key=lambda op: op != gemmi.Op())
    return np.array([op.float_seitz() for op in operators])


def _to_fractional(cell: gemmi.UnitCell) -> np.ndarray:
    standard = as_matrix(gemmi.UnitCell(*cell.parameters).frac)
    if not cell.explicit_matrices:
        return standard
    # SCALE may place the model in another frame (4HHB). Its few digits only say which frame that is.
    frame = np.linalg.inv(standard) @ as_matrix(cell.frac)
    return standard @ _orthonormal(frame) if is_rigid(frame) else standard


def _orthonormal(frame: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(frame[:3, :3])
    exact = frame.copy()
    exact[:3, :3] = left @ right
    return exact


def _with_capsid_copies(crystal: Crystal, header: Header, atoms: Atoms) -> Crystal:
    """A nearly empty cell and a large assembly: the file leaves its strict NCS to the assembly's operators.

    Those that the space group does not already give complete the asymmetric unit.
    """
    copies = max((moved for claim in header.claims for _, moved in claim.generators), key=len, default=None)
    if copies is None or not MIN_CAPSID_COPIES <= len(copies) <= MAX_CAPSID_COPIES or not is_rigid(copies):
        return crystal
    centre, to_cartesian = np.append(atoms.xyz.mean(axis=0), 1), np.linalg.inv(crystal.to_fractional)[:3, :3]
    ncs, taken = [], np.empty((0, 3))
    for copy in [np.eye(4), *copies]:
        images = (crystal.operators @ crystal.to_fractional @ copy @ centre)[:, :3]
        apart = taken - images[0]
        if not (np.linalg.norm((apart - apart.round()) @ to_cartesian.T, axis=1) < SAME_PLACE).any():
            ncs.append(copy)
            taken = np.concatenate([taken, images])
    return replace(crystal, ncs=np.array(ncs))


def _missing_ncs_copies(structure: gemmi.Structure, atoms: Atoms, chains: list[Chain]) -> np.ndarray:
    copies = [np.eye(4)]
    wanted = [as_matrix(op.tr) for op in structure.ncs if not op.given] if len(structure.ncs) else []
    if wanted and chains:
        centres = np.array([atoms.xyz[chain.atoms].mean(axis=0) for chain in chains])
        for matrix in wanted:
            moved = centres @ matrix[:3, :3].T + matrix[:3, 3]
            lands_on = np.linalg.norm(moved[:, None] - centres, axis=2) < SAME_PLACE
            # Legacy files often leave `given` blank although the copy is in the file. A chain that lands on
            # itself only lies on the axis.
            stays = lands_on.diagonal()
            if is_rigid(matrix) and not stays.all() and not lands_on[~stays].any():
                copies.append(matrix)
    return np.array(copies)
