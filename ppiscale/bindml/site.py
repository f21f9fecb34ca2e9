"""Where a chain binds: `p_site` for each surface residue, and the best compact patches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ppiscale.bindml.alignment import GAP, encode, identity_to
from ppiscale.bindml.network import SiteNetwork
from ppiscale.bindml.surface import Surface, z_scores
from ppiscale.models.logistic import sigmoid

MOST_PATCHES, SMALLEST_PATCH, LARGEST_PATCH = 3, 5, 15
PATCH_REACH = 12.0  # Å from the Cβ of the residue in the middle
NEIGHBOURS_TRIED = 40  # more than lie within that reach
GROUPS = ("FWY", "ILMV", "DE", "K", "R", "G", "P", "A", "ST", "NQ", "H", "C")
# The identity to the chain, and its spread, of near homologs, which share its partners, and of far ones.
HOMOLOGS = {"near": (0.65, 0.2), "far": (0.3, 0.1)}


@dataclass(frozen=True)
class Site:
    """Arrays have one row for each surface residue."""

    surface: Surface
    log_odds: np.ndarray

    @property
    def p_site(self) -> np.ndarray:
        return sigmoid(self.log_odds)

    @cached_property
    def patch(self) -> np.ndarray:
        """The rank of the residue's patch, from 1, or 0 outside them.

        The best patch is expected to hold the most binding residues; the next is chosen from what is left.
        """
        xyz, outward = self.surface.xyz, self.surface.shape.outward
        distance, near = KDTree(xyz).query(xyz, min(NEIGHBOURS_TRIED, len(xyz)))
        allowed = (distance <= PATCH_REACH) & (np.einsum("ij,ikj->ik", outward, outward[near]) > -0.2)
        worth = np.where(self.log_odds >= np.median(self.log_odds), self.p_site, 0.0)
        ranks = np.zeros(len(xyz), np.int32)
        for rank in range(1, MOST_PATCHES + 1):
            offers = worth[near] * allowed
            best = np.argsort(-offers, axis=1, kind="stable")[:, :LARGEST_PATCH]
            taken = np.take_along_axis(offers, best, axis=1)
            totals = taken.sum(axis=1) * ((taken > 0).sum(axis=1) >= (SMALLEST_PATCH if rank > 1 else 1))
            if totals[middle := totals.argmax()] > 0:
                members = near[middle, best[middle][taken[middle] > 0]]
                ranks[members], worth[members] = rank, 0.0
        return ranks

    def residue_columns(self) -> dict[str, np.ndarray]:
        return {
            "exposure": self.surface.exposure,
            "p_site": self.p_site,
            "patch": np.array([rank or None for rank in self.patch.tolist()], object),
        }


def find_site(surface: Surface, codes: np.ndarray | None, network: SiteNetwork) -> Site:
    """From the structure alone if there are no `codes` of an alignment."""
    return Site(surface, network.log_odds(site_features(surface, codes), surface.shape.neighbourhoods))


def site_features(surface: Surface, codes: np.ndarray | None) -> dict[str, np.ndarray]:
    """Each property of a residue relative to its chain's mean, and those of the whole chain."""
    residues, chain = surface.shape.residues, surface.shape.chain
    if codes is not None:
        identity = identity_to(codes, 0)
        residues = residues | _column_features(codes[:, surface.columns], identity)
        chain = chain | {
            "log_sequences": np.log(len(codes)),
            "log_near_sequences": np.log1p((identity > 0.5).sum()),
            "mean_identity": identity.mean(),
        }
    return {name: values - values.mean() for name, values in residues.items()} | {
        name: np.full(len(surface), value) for name, value in chain.items()
    }


def _column_features(codes: np.ndarray, identity: np.ndarray) -> dict[str, np.ndarray]:
    bins = codes + (GAP + 1) * np.arange(codes.shape[1])
    counts = np.bincount(bins.ravel(), minlength=(GAP + 1) * codes.shape[1]).reshape(-1, GAP + 1)
    profile = counts[:, :GAP] + 1e-3
    profile /= profile.sum(axis=1, keepdims=True)
    features = {
        "entropy": z_scores(-(profile * np.log(profile)).sum(axis=1)),
        "gaps": counts[:, GAP] / len(codes),
    }
    weights = {name: np.exp(-(((identity - at) / by) ** 2)) + 1e-6 for name, (at, by) in HOMOLOGS.items()}
    for name, weight in (weights | {"all": np.ones(len(codes))}).items():
        prior = 0.1 * weight.mean()
        kept = (weight @ (codes == codes[0]) + prior) / (weight @ (codes != GAP) + 2 * prior)
        features[f"kept_in_{name}"] = z_scores(kept)
    return features | {f"family_{group}": profile[:, encode(group)].sum(axis=1) for group in GROUPS}
