"""The free energy that it takes to break an assembly at its weakest cut.

After Krissinel and Henrick (2007): the interfaces that a cut breaks hold the assembly together by their
solvation energy and their bonds, against the entropy that the pieces gain as free rigid bodies. Copies of
one interface break together, so that a symmetric assembly falls apart symmetrically.
"""

from dataclasses import dataclass

import numpy as np

# kcal/mol for each bond. The first two are those that PISA's own output implies.
HYDROGEN_BOND, SALT_BRIDGE, DISULFIDE = -0.44, -0.37, -4.0
RT = 0.593  # kcal/mol at 25 °C
# What a free body's entropy holds beside its mass and shape; set so that 6NXR's dimer gains PISA's 13.0.
BODY_CONSTANT = -3.3
ATOM_SPREAD = 1.0  # Å², an atom's own moment, so that no straight or tiny piece has none
# Divisions kept at each step of the search, which is exhaustive up to 7 types of interface.
BEAM, SEARCH_BUDGET = 40, 20_000


@dataclass(frozen=True)
class Cut:
    piece: np.ndarray  # for each subunit, the lowest-numbered subunit of its piece
    links: np.ndarray  # indices of those that break
    binding_energy: float  # of those links
    entropy: float  # TΔS in kcal/mol

    @property
    def energy(self) -> float:
        """ΔG of dissociation; the assembly is stable where it is positive."""
        return -self.binding_energy - self.entropy


def bond_energy(hydrogen_bonds: int, salt_bridges: int, disulfides: int) -> float:
    return HYDROGEN_BOND * hydrogen_bonds + SALT_BRIDGE * salt_bridges + DISULFIDE * disulfides


def moments(xyz: np.ndarray) -> np.ndarray:
    """(4, 4): the number of atoms, and their first and second moments. A transform T makes it T M Tᵀ."""
    points = np.c_[xyz, np.ones(len(xyz))]
    return points.T @ points


def weakest_cut(bodies: np.ndarray, pairs: np.ndarray, types: np.ndarray, energy: np.ndarray) -> Cut:
    """The cut of lowest energy among two or more subunits with these (n, 4, 4) `moments`.

    Each link joins one of `pairs` with an `energy` (negative binds), and links of one type break together.
    An assembly that is in pieces already is cut between them.
    """
    first, second = pairs.T
    whole = _entropy(bodies.sum(axis=0)[None])

    def cut(piece: np.ndarray) -> Cut:
        broken = np.flatnonzero(piece[first] != piece[second])
        summed = np.zeros_like(bodies)
        np.add.at(summed, piece, bodies)
        return Cut(piece, broken, float(energy[broken].sum()), _entropy(summed[np.unique(piece)]) - whole)

    apart = np.arange(len(bodies))
    if (pieces := _join(apart, first, second)).any():
        return cut(pieces)
    # From single subunits, mend one more type at each step, and follow the divisions of lowest energy.
    width = int(np.clip(SEARCH_BUDGET / (len(set(types.tolist())) * len(bodies)), 1, BEAM))
    best = cut(apart)
    front, seen = [best], {bytes(apart.nbytes)}  # the whole assembly is no cut
    while front:
        found = []
        for division in front:
            for mended in np.unique(types[division.links]):
                piece = _join(division.piece, first[types == mended], second[types == mended])
                if piece.tobytes() not in seen:
                    seen.add(piece.tobytes())
                    found.append(cut(piece))
        front = sorted(found, key=lambda division: division.energy)[:width]
        best = min([best, *front[:1]], key=lambda division: division.energy)
    return best


def _join(piece: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    while (piece[first] != piece[second]).any():
        lowest = np.arange(len(piece))
        np.minimum.at(lowest, piece[first], piece[second])
        np.minimum.at(lowest, piece[second], piece[first])
        piece = lowest[piece]
    return piece


def _entropy(bodies: np.ndarray) -> float:
    """TS of free rigid bodies: translation by their mass, rotation by their moments of inertia."""
    mass = bodies[:, 3:, 3:]
    spread = bodies[:, :3, :3] - bodies[:, :3, 3:] * bodies[:, 3:, :3] / mass
    inertia = (np.trace(spread, axis1=1, axis2=2)[:, None, None] + ATOM_SPREAD * mass) * np.eye(3) - spread
    logs = 1.5 * np.log(mass).sum() + 0.5 * np.log(np.linalg.det(inertia)).sum()
    return float(len(bodies) * BODY_CONSTANT + RT * logs)
