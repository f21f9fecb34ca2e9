"""What a chain's structure alone says of each surface residue: its shape, chemistry and neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ppiscale.bindml.alignment import encode
from ppiscale.structure.chemistry import REFERENCE_AREA, Trait
from ppiscale.structure.model import AMINO_ACIDS, Chain, Structure

BULK_WIDTHS = (3, 5, 8, 14)  # Å, of the Gaussians that weigh the atoms under a residue
# The width of each neighbourhood in Å, and how far past a right angle a neighbour may face away.
NEIGHBOURHOODS = ((4.5, 1.0), (8.0, 0.3), (13.0, 0.0))
FLATNESS_WIDTH, HYDROGEN_BOND = 10.0, 3.5  # Å
HELIX_BELOW, STRAND_ABOVE = 7.0, 12.0  # Å from Cα(i-2) to Cα(i+2)
ROWS_AT_ONCE = 512  # so that memory grows with a chain's length, not with its square
NEGLIGIBLE = 1e-5

type Matrix = np.ndarray | csr_array


@dataclass(frozen=True)
class Shape:
    residues: dict[str, np.ndarray]  # one value for each surface residue
    chain: dict[str, float]
    outward: np.ndarray  # unit vectors
    neighbourhoods: list[Matrix]  # each row averages over the exposed residues around one


class Body:
    """One chain, with its atoms' accessible `areas`. Arrays have a row for each atom or each residue."""

    def __init__(self, structure: Structure, chain: Chain, areas: np.ndarray) -> None:
        atoms, own = structure.atoms, chain.atoms
        self.xyz, self.name, self.traits = atoms.xyz[own], atoms.name[own], atoms.traits[own]
        self.residue, self.area = atoms.residue[own] - chain.residues.start, areas[own]
        self.code = structure.residues.code[chain.residues]
        self.exposure = np.minimum(self.sums(self.area) / REFERENCE_AREA[self.code], 1.0)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.residue, values, len(self.code))

    def centres(self, weights: np.ndarray) -> np.ndarray:
        return (
            np.column_stack([self.sums(weights * axis) for axis in self.xyz.T]) / self.sums(weights)[:, None]
        )

    def positions(self, name: bytes, otherwise: np.ndarray) -> np.ndarray:
        found = otherwise.copy()
        found[self.residue[self.name == name]] = self.xyz[self.name == name]
        return found

    @cached_property
    def alpha(self) -> np.ndarray:
        """Each residue's Cα, or else its first atom."""
        return self.positions(b"CA", self.xyz[np.searchsorted(self.residue, np.arange(len(self.code)))])


def describe_shape(body: Body, exposed: np.ndarray) -> Shape:
    """`exposed` are the indices of the surface residues, of which there must be some."""
    tips, centres = body.centres(body.area + 1e-3)[exposed], body.centres(np.ones(len(body.area)))
    bulk, outward = _bulk(tips, exposed, centres, body.sums(np.ones(len(body.area))))
    relief, neighbourhoods = _relief(tips, outward, body.exposure[exposed])
    offsets = tips - centres.mean(axis=0)
    distances = np.linalg.norm(offsets, axis=1)
    variances, axes = np.linalg.eigh(np.cov(centres.T, bias=True) + 1e-3 * np.eye(3))
    backbone = _backbone(body)
    residues = {
        **bulk,
        **relief,
        "remoteness": distances / (distances.std() + 1e-3),
        "faces_out": (_unit(offsets) * outward).sum(axis=1),
        "faces_short_axis": np.abs(outward @ axes[:, 0]),
        "faces_long_axis": np.abs(outward @ axes[:, 2]),
        **{name: values[exposed] for name, values in (backbone | _chemistry(body)).items()},
    }
    chain = {
        "log_surface": np.log(len(exposed)),
        "extension": body.area.sum() / len(body.area) ** 0.76,
        "elongation": np.log(variances[2] / variances[1]),
        "flattening": np.log(variances[1] / variances[0]),
        "helix_share": backbone["helix"].mean(),
        "strand_share": backbone["strand"].mean(),
        "apolar_share": body.area[body.traits & Trait.APOLAR > 0].sum() / body.area.sum(),
    }
    return Shape(residues, chain, outward, neighbourhoods)


def _bulk(
    tips: np.ndarray, exposed: np.ndarray, centres: np.ndarray, sizes: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """How much protein lies around each tip and how far the tip stands out of it, and which way is out."""
    density = {width: np.empty(len(tips)) for width in BULK_WIDTHS}
    lift = {width: np.empty(tips.shape) for width in BULK_WIDTHS}
    own_segment = np.empty(len(tips))  # near 1 on an arm or a tail
    for rows, squared in _squared_distances(tips, centres):
        for width in BULK_WIDTHS:
            weights = _gaussian(squared, width) * sizes
            total = density[width][rows] = weights.sum(axis=1)
            lift[width][rows] = tips[rows] - weights @ centres / total[:, None]
            if width == 5:
                near_in_sequence = np.abs(exposed[rows, None] - np.arange(len(centres))) <= 6
                own_segment[rows] = (weights * near_in_sequence).sum(axis=1) / total
    outward = _unit(lift[8])
    features = {f"density_{width}": np.log(values) for width, values in density.items()}
    features |= {f"protrusion_{width}": np.linalg.norm(values, axis=1) for width, values in lift.items()}
    return features | {"own_segment": own_segment, "upright": (_unit(lift[5]) * outward).sum(axis=1)}, outward


def _relief(
    tips: np.ndarray, outward: np.ndarray, exposure: np.ndarray
) -> tuple[dict[str, np.ndarray], list[Matrix]]:
    """How the surface lies about each residue's tangent plane, and the residue's neighbourhoods."""
    features = {name: np.empty(len(tips)) for name in ("hollow", "roughness", "flatness", "overlooked")}
    blocks: list[list[Matrix]] = [[] for _ in NEIGHBOURHOODS]
    is_long = len(tips) > ROWS_AT_ONCE
    for rows, squared in _squared_distances(tips, tips):
        heights = outward[rows] @ tips.T - (outward[rows] * tips[rows]).sum(axis=1, keepdims=True)
        facing = outward[rows] @ outward.T
        weights = _shares(_gaussian(squared, FLATNESS_WIDTH) * np.maximum(facing, 1e-9))
        mean = features["hollow"][rows] = (weights * heights).sum(axis=1)
        features["roughness"][rows] = np.sqrt((weights * (heights - mean[:, None]) ** 2).sum(axis=1))
        features["flatness"][rows] = (weights * facing).sum(axis=1)
        features["overlooked"][rows] = np.log1p((heights > 3).sum(axis=1))
        for own, (width, leeway) in zip(blocks, NEIGHBOURHOODS, strict=True):
            shares = _shares(_gaussian(squared, width) * np.maximum(facing + leeway, 1e-9) * exposure)
            block = np.where(shares < NEGLIGIBLE, 0, shares).astype(np.float32)
            own.append(csr_array(block) if is_long else block)
    return features, [vstack(own, "csr") if is_long else own[0] for own in blocks]


def _backbone(body: Body) -> dict[str, np.ndarray]:
    places = np.arange(len(body.code))
    span = np.full(len(places), np.nan)
    span[2:-2] = np.linalg.norm(body.alpha[4:] - body.alpha[:-4], axis=1)
    donors, acceptors = np.flatnonzero(body.name == b"N"), np.flatnonzero(body.name == b"O")
    near = KDTree(body.xyz[donors]).sparse_distance_matrix(
        KDTree(body.xyz[acceptors]), HYDROGEN_BOND, output_type="ndarray"
    )
    pairs = np.array([donors[near["i"]], acceptors[near["j"]]])
    is_free = np.isin(body.name, (b"N", b"O")) & (body.area > 0.5)
    is_free[pairs[:, np.abs(np.subtract(*body.residue[pairs])) > 1]] = False
    return {
        "n_terminal": np.exp(-places / 8),
        "c_terminal": np.exp(-places[::-1] / 8),
        "helix": span < HELIX_BELOW,
        "strand": span > STRAND_ABOVE,
        "free_backbone": body.sums(is_free),
        "sheet_edge": (body.sums(is_free) == 2) & (span > STRAND_ABOVE),
    }


def _chemistry(body: Body) -> dict[str, np.ndarray]:
    def has(traits: int) -> np.ndarray:
        return body.traits & traits > 0

    side, aromatic = ~has(Trait.BACKBONE), np.isin(body.code, encode("FWY"))[body.residue]
    kinds = {
        "aliphatic": side & has(Trait.APOLAR) & ~aromatic,
        "aromatic": side & aromatic,
        "polar": side & ~has(Trait.APOLAR | Trait.POSITIVE | Trait.NEGATIVE),
        "positive": has(Trait.POSITIVE),
        "negative": has(Trait.NEGATIVE),
        "amide": ~side & has(Trait.DONOR),
        "carbonyl": ~side & has(Trait.ACCEPTOR),
    }
    return {
        "exposure": body.exposure,
        "sticky_exposure": np.isin(body.code, encode("FWYILMC")) * body.exposure,
        **{f"root_{kind}_area": np.sqrt(body.sums(body.area * atoms)) for kind, atoms in kinds.items()},
        **{f"is_{letter}": body.code == code for code, letter in enumerate(AMINO_ACIDS)},
    }


def _squared_distances(first: np.ndarray, second: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    for start in range(0, len(first), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        yield rows, cdist(first[rows], second, "sqeuclidean")


def _gaussian(squared: np.ndarray, width: float) -> np.ndarray:
    return np.exp(np.maximum(squared / (-2 * width**2), -60))  # never 0, so that every sum can divide


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
