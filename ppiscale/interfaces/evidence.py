"""What an interface's residues say: its shape, its patches, how they pair and how they are held.

All the interfaces of a structure are done at once, in arrays with a row for each residue of each side.
"""

from collections.abc import Sequence

import numpy as np

from ppiscale.interfaces.bodies import Placed
from ppiscale.interfaces.outline import LOCAL, Outline, of_residues
from ppiscale.jit import in_place

# Octanol-water partition of the side chains (Fauchère and Pliska 1983).
HYDROPATHY = of_residues(
    A=0.31, R=-1.01, N=-0.6, D=-0.77, C=1.54, Q=-0.22, E=-0.64, H=0.13, I=1.8, L=1.7,
    K=-0.99, M=1.23, F=1.79, P=0.72, S=-0.04, T=0.26, W=2.25, Y=0.96, V=1.22,
)  # fmt: skip
HYDROPHOBIC = of_residues(CFILMVWY=1) > 0
CHARGE = of_residues(KR=1, DE=-1)
SMALLEST_PATCH = 40.0  # Å², both sides together
HOLE = 4  # residues around a knob (Crick 1953), and the fewest that hold a swapped residue
KNOB_REACH = 7.5  # Å between the centres of a knob and of its hole's residues


class _Rows:
    """The residues that lose area, side by side, and the pairs of them that touch."""

    def __init__(
        self, n_residues: int, residues: Sequence[Sequence[np.ndarray]], contacts: Sequence[np.ndarray]
    ) -> None:
        self.n = len(residues)
        listed = [side for both in residues for side in both[::2]]
        self.residue = np.concatenate(listed)
        self.lost = np.concatenate([side for both in residues for side in both[1::2]])
        self.side = np.arange(2 * self.n).repeat(list(map(len, listed)))
        self.interface = self.side >> 1
        self.starts = self.interface.searchsorted(np.arange(self.n))
        self.weight = self.lost / self.sum(self.lost)[self.interface]
        packed = np.concatenate(contacts)
        first_side = np.arange(0, 2 * self.n, 2).repeat(list(map(len, contacts)))
        keys = self.side * n_residues + self.residue
        wanted = np.array([packed >> 32, (packed & 0xFFFFFFFF) + n_residues]) + first_side * n_residues
        rows = keys[:-1].searchsorted(wanted)
        self.one, self.two = rows.compress((keys[rows] == wanted).all(axis=0), axis=1)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the buried area."""
        return self.sum(self.weight * values)

    def degree(self, pairs: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.bincount(np.concatenate([self.one[pairs], self.two[pairs]]), minlength=len(self.lost))


def residue_evidence(
    outline: Outline, placed: Placed, residues: Sequence[Sequence[np.ndarray]], contacts: Sequence[np.ndarray]
) -> dict[str, np.ndarray]:
    """Columns of `interfaces`, from each interface's residues and contacts as `Measured` lists them."""
    rows = _Rows(len(outline.code), residues, contacts)
    code, helical = outline.code[rows.residue], outline.helical[rows.residue]
    centre = _placed_centres(outline.centre, rows.residue, rows.side, placed.transform)
    own, other = outline.own_neighbours[rows.residue], rows.degree()
    near = ((centre[rows.one] - centre[rows.two]) ** 2).sum(axis=1) < KNOB_REACH**2
    place = outline.place[rows.residue]
    starts_segment = np.ones(len(code), int)
    starts_segment[1:] = (place[1:] - place[:-1] > LOCAL) | (rows.side[1:] != rows.side[:-1])
    surface = np.bincount(outline.body, outline.area * HYDROPATHY[outline.code])[placed.bodies]
    surface /= np.bincount(outline.body, outline.area)[placed.bodies]
    return {
        **_shape(rows, centre),
        **_patches(rows, HYDROPHOBIC[code]),
        **_pairing(rows, code, outline.identity[rows.residue]),
        "n_segments": rows.sum(starts_segment),
        "helix_share": rows.mean(helical),
        "n_knobs": rows.sum(rows.degree(near & helical[rows.one] & helical[rows.two]) >= HOLE),
        "arm_share": rows.mean(own <= 1),
        "n_swapped_residues": rows.sum((other > own) & (other >= HOLE)),
        "tag_share": rows.mean(outline.in_tag[rows.residue]),
        "hydropathy": rows.mean(HYDROPATHY[code]),
        "surface_hydropathy": surface.sum(axis=1) / 2,
    }


def _placed_centres(
    centre: np.ndarray, residue: np.ndarray, side: np.ndarray, moves: np.ndarray
) -> np.ndarray:
    centre, moved = centre[residue], np.flatnonzero(side & 1)
    move = moves[side[moved] >> 1, :3]
    centre[moved] = np.einsum("nij,nj->ni", move[:, :, :3], centre[moved]) + move[:, :, 3]
    return centre


def _shape(rows: _Rows, centre: np.ndarray) -> dict[str, np.ndarray]:
    weight = rows.weight[:, None]
    offset = centre - rows.sum(weight * centre)[rows.interface]
    moments = rows.sum(np.einsum("ni,nj->nij", weight * offset, offset))
    _, width, length = np.sqrt(np.maximum(np.linalg.eigvalsh(moments), 1e-6)).T
    return {"width": width, "circularity": width / length}


def _patches(rows: _Rows, hydrophobic: np.ndarray) -> dict[str, np.ndarray]:
    n, oily = len(rows.lost), hydrophobic[rows.one] & hydrophobic[rows.two]
    patch, oily_patch = np.arange(n), np.arange(n)
    _join(patch, rows.one, rows.two)
    _join(oily_patch, rows.one[oily], rows.two[oily])
    return {
        "n_patches": rows.sum(np.bincount(patch, rows.lost, n) > SMALLEST_PATCH),
        "patch_share": np.maximum.reduceat(np.bincount(patch, rows.weight, n), rows.starts),
        "apolar_patch_share": np.maximum.reduceat(
            np.bincount(oily_patch, rows.weight * hydrophobic, n), rows.starts
        ),
    }


def _pairing(rows: _Rows, code: np.ndarray, identity: np.ndarray) -> dict[str, np.ndarray]:
    interface, one, two = rows.interface[rows.one], code[rows.one], code[rows.two]
    n_pairs = np.maximum(np.bincount(interface, minlength=rows.n), 1)
    return {
        "hydropathy_pairing": np.bincount(interface, HYDROPATHY[one] * HYDROPATHY[two], rows.n) / n_pairs,
        "charge_pairing": np.bincount(interface, CHARGE[one] * CHARGE[two], rows.n) / n_pairs,
        "n_self_contacts": np.bincount(interface[identity[rows.one] == identity[rows.two]], minlength=rows.n),
    }


@in_place
def _join(root: np.ndarray, one: np.ndarray, two: np.ndarray) -> None:
    """Point each node at the lowest that the edges join it to. SciPy's components are slow to import."""
    for edge in range(len(one)):
        a, b = one[edge], two[edge]
        while root[a] != root[b]:
            if root[a] < root[b]:
                a, b = b, a
            above, root[a] = root[a], root[b]
            a = above
    for node in range(len(root)):
        root[node] = root[root[node]]
