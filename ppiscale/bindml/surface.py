"""The surface of one chain, taken alone: its residues, their patches and their shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ppiscale.structure.chemistry import REFERENCE_AREA
from ppiscale.structure.model import Chain, Structure

MIN_EXPOSURE = 0.10
PATCH_RADIUS = 15.0  # Å
CONTACT = 5.0  # Å between atoms, the paper's definition of an interface
BULK_WIDTH, FACE_WIDTH = 8.0, 13.0  # Å, of the Gaussians that weigh the bulk under a residue, and its face
ROWS_AT_ONCE = 256  # so that memory grows with a chain's length, not with its square


@dataclass(frozen=True)
class Surface:
    """Every array has one row for each surface residue."""

    residues: np.ndarray  # index into `Structure.residues`
    columns: np.ndarray  # 0-based place in the chain's sequence, and so in its alignment
    code: np.ndarray
    exposure: np.ndarray  # accessible area over that in Gly-X-Gly
    xyz: np.ndarray  # of Cβ, or Cα where there is none
    patches: csr_array  # 1 where two residues are within PATCH_RADIUS
    outward: np.ndarray  # unit vectors
    shape: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.residues)

    def face_means(self, values: np.ndarray) -> np.ndarray:
        """Average (residues, k) values over the exposed neighbours that face the same way as each residue."""
        means = np.empty(values.shape)
        for rows, squared in _squared_distances(self.xyz, self.xyz):
            facing = np.maximum(self.outward[rows] @ self.outward.T, 1e-9)
            weights = np.exp(-squared / (2 * FACE_WIDTH**2)) * facing * self.exposure
            means[rows] = weights @ values / weights.sum(axis=1, keepdims=True)
        return means


def find_surface(structure: Structure, chain: Chain, areas: np.ndarray) -> Surface:
    """`areas` holds the accessible area of each residue of the structure, with each chain alone."""
    code = structure.residues.code[chain.residues]
    exposure = np.minimum(areas[chain.residues] / REFERENCE_AREA[code], 1.0)
    exposed = np.flatnonzero(exposure > MIN_EXPOSURE)
    alpha, beta = _alpha_and_beta(structure, chain)
    xyz = beta[exposed]
    lift, crowding = np.empty((len(xyz), 3)), np.empty(len(xyz))
    for rows, squared in _squared_distances(xyz, beta):
        bulk = np.exp(-squared / (2 * BULK_WIDTH**2))
        lift[rows] = xyz[rows] - bulk @ beta / bulk.sum(axis=1, keepdims=True)
        crowding[rows] = (squared < 10.0**2).sum(axis=1)
    protrusion = np.linalg.norm(lift, axis=1)
    span = np.full(len(code), np.nan)  # Cα(i-2) to Cα(i+2): about 6 Å in a helix and 13 Å in a strand
    span[2:-2] = np.linalg.norm(alpha[4:] - alpha[:-4], axis=1)
    shape = {
        "protrusion": protrusion,
        "crowding": crowding,
        "remoteness": z_scores(np.linalg.norm(xyz - beta.mean(axis=0), axis=1)),
        "terminal": np.exp(-np.minimum(exposed, len(code) - 1 - exposed) / 5),
        "helix": span[exposed] < 7,
        "strand": span[exposed] > 12,
    }
    residues = chain.residues.start + exposed
    columns = structure.residues.position[residues] - 1
    outward = lift / np.maximum(protrusion, 1e-9)[:, None]
    return Surface(residues, columns, code[exposed], exposure[exposed], xyz, _patches(xyz), outward, shape)


def touching_residues(structure: Structure, chain: Chain, partners: Sequence[Chain]) -> np.ndarray:
    """The chain's residues that are closer than CONTACT to a partner, as indices into the structure's."""
    xyz = structure.atoms.xyz
    others = KDTree(np.concatenate([xyz[partner.atoms] for partner in partners]))
    distance, _ = others.query(xyz[chain.atoms], distance_upper_bound=CONTACT)
    return np.unique(structure.atoms.residue[chain.atoms][distance < CONTACT])


def z_scores(values: np.ndarray) -> np.ndarray:
    """All 0 where the values differ by no more than rounding."""
    spread = values.std() if len(values) else 0.0
    return (values - values.mean()) / spread if spread > 1e-9 else np.zeros(len(values))


def _alpha_and_beta(structure: Structure, chain: Chain) -> tuple[np.ndarray, np.ndarray]:
    """Each residue's Cα and Cβ. A missing Cβ is replaced by Cα, and that by the residue's first atom."""
    atoms = structure.atoms
    xyz, names = atoms.xyz[chain.atoms], atoms.name[chain.atoms]
    residue = atoms.residue[chain.atoms] - chain.residues.start
    alpha = atoms.xyz[structure.residues.first_atom[chain.residues]]
    alpha[residue[names == b"CA"]] = xyz[names == b"CA"]
    beta = alpha.copy()
    beta[residue[names == b"CB"]] = xyz[names == b"CB"]
    return alpha, beta


def _patches(xyz: np.ndarray) -> csr_array:
    first, second = KDTree(xyz).query_pairs(PATCH_RADIUS, output_type="ndarray").T
    own = np.arange(len(xyz))
    rows, columns = np.r_[own, first, second], np.r_[own, second, first]
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(xyz), len(xyz)))


def _squared_distances(first: np.ndarray, second: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    for start in range(0, len(first), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        yield rows, cdist(first[rows], second, "sqeuclidean")
