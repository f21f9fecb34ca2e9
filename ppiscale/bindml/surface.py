"""The surface of one chain, taken alone: its residues, their patches and their shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ppiscale.bindml.shape import Body, Shape, describe_shape
from ppiscale.structure.model import Chain, Structure

MIN_EXPOSURE = 0.10
PATCH_RADIUS = 15.0  # Å
CONTACT = 5.0  # Å between atoms, the paper's definition of an interface


@dataclass(frozen=True)
class Surface:
    """Every array has one row for each surface residue."""

    residues: np.ndarray  # index into `Structure.residues`
    columns: np.ndarray  # 0-based place in the chain's sequence, and so in its alignment
    exposure: np.ndarray  # accessible area over that in Gly-X-Gly
    xyz: np.ndarray  # of Cβ, or Cα where there is none
    patches: csr_array  # 1 where two residues are within PATCH_RADIUS
    body: Body

    def __len__(self) -> int:
        return len(self.residues)

    @cached_property
    def shape(self) -> Shape:
        return describe_shape(self.body, np.flatnonzero(self.body.exposure > MIN_EXPOSURE))


def find_surface(structure: Structure, chain: Chain, areas: np.ndarray) -> Surface:
    """`areas` holds the accessible area of each atom of the structure, with each chain alone."""
    body = Body(structure, chain, areas)
    exposed = np.flatnonzero(body.exposure > MIN_EXPOSURE)
    residues, xyz = chain.residues.start + exposed, body.positions(b"CB", body.alpha)[exposed]
    columns = structure.residues.position[residues] - 1
    return Surface(residues, columns, body.exposure[exposed], xyz, _patches(xyz), body)


def touching_residues(
    structure: Structure, chain: Chain, partners: Sequence[tuple[Chain, np.ndarray]]
) -> np.ndarray:
    """The chain's residues within CONTACT of the moved partners, as indices into the structure's."""
    xyz = structure.atoms.xyz
    moved = [xyz[partner.atoms] @ move[:3, :3].T + move[:3, 3] for partner, move in partners]
    distance, _ = KDTree(np.concatenate([xyz[:0], *moved])).query(
        xyz[chain.atoms], distance_upper_bound=CONTACT
    )
    return np.unique(structure.atoms.residue[chain.atoms][distance < CONTACT])


def z_scores(values: np.ndarray) -> np.ndarray:
    """All 0 where the values differ by no more than rounding."""
    spread = values.std() if len(values) else 0.0
    return (values - values.mean()) / spread if spread > 1e-9 else np.zeros(len(values))


def _patches(xyz: np.ndarray) -> csr_array:
    first, second = KDTree(xyz).query_pairs(PATCH_RADIUS, output_type="ndarray").T
    own = np.arange(len(xyz))
    rows, columns = np.r_[own, first, second], np.r_[own, second, first]
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(xyz), len(xyz)))
