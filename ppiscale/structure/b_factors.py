"""Whether the B column holds B-factors."""

import re

import numpy as np

from ppiscale.structure.chemistry import Trait
from ppiscale.structure.model import Atoms, Residues
from ppiscale.structure.records import Header, Records

HIGHEST_CONFIDENCE = 100.0
MIN_ATOMS = 100  # to see a trend


def no_b_reason(
    header: Header, records: Records, atoms: Atoms, residues: Residues, has_lattice: bool
) -> str | None:
    method = header.metadata.method
    if header.predicted:
        return "a predicted model: the B column holds a confidence score such as pLDDT"
    if not np.isfinite(atoms.b).all() or not atoms.b.any():
        return "the B column is empty or zero"
    if atoms.b.min() == atoms.b.max():
        return "all B-factors are equal"
    if not has_lattice and re.search(r"NMR|SCATTERING", method or ""):
        return "the method does not measure B-factors"
    if header.residual_b and not _is_total(records):
        return "the B column holds only the residual after TLS refinement"
    # Grouped refinement also gives one value per residue, but those are real B-factors.
    if method is None and not has_lattice:
        if (atoms.b == atoms.b[residues.first_atom[atoms.residue]]).all():
            return "one value per residue and no experiment: probably pLDDT"
        if _looks_like_confidence(atoms, residues):
            return "values that fall where B-factors rise, and no experiment: probably pLDDT"
        if len(atoms.b) > MIN_ATOMS and atoms.b.max() < 3 and len(np.unique(atoms.b)) < 30:
            return "a few small values and no experiment: probably charges, radii or flags"
    return None


def _is_total(records: Records) -> bool:
    """Whether B agrees with the anisotropic tensors, which hold the total whatever the header says (4DS3)."""
    total = 8 * np.pi**2 * records.tensor[:, :3].mean(axis=1)
    agrees = np.abs(records.b - total) < 0.5 + 0.02 * total
    return bool(total.any() and agrees[total != 0].mean() > 0.9)


def _looks_like_confidence(atoms: Atoms, residues: Residues) -> bool:
    """Side chains move more than their backbone, so B rises along them where confidence falls.

    The few least certain atoms also draw B's tail upwards, and confidence's downwards.
    """
    b, side = atoms.b.astype(float), atoms.traits & Trait.BACKBONE == 0
    if not side.any() or len(b) < MIN_ATOMS or not 0 <= b.min() <= b.max() <= HIGHEST_CONFIDENCE:
        return False
    rise = (b - b[residues.first_atom[atoms.residue]])[side].mean() / b.mean()
    skew = ((b - b.mean()) ** 3).mean() / b.std() ** 3
    score = b.mean() * (HIGHEST_CONFIDENCE if b.max() <= 1 else 1)
    return bool((rise < 0 and score > 30) or (rise < 0.005 and skew < -1 and score > 60))
