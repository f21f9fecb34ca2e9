"""The inputs of the logistic models: of `p_site`, and of the paper's permanent-or-transient call."""

from typing import NamedTuple

import numpy as np

from ppiscale.bindml.alignment import GAP, encode
from ppiscale.bindml.scores import ColumnScores, PatchScores
from ppiscale.bindml.substitution import NPERM, PERM
from ppiscale.bindml.surface import Surface, z_scores

GROUPS = {"aromatic": "FWY", "aliphatic": "ILMV", "acidic": "DE", "lysine": "K"}
STICKY = "FWYILMC"
SCORE_FEATURES = tuple(
    f"{end}_{name}" for end in ("min", "max") for name in ("mean", "mean_above", "mean_below")
)
COUNT_FEATURES = tuple(f"{end}_{name}" for end in ("min", "max") for name in ("n_above", "n_below"))
TYPE_FEATURES = SCORE_FEATURES + COUNT_FEATURES


class ExtremePatches(NamedTuple):
    """The parts of a site with the lowest and the highest mean tL Z-score, as surface indices."""

    min_patch: np.ndarray
    max_patch: np.ndarray
    features: dict[str, float]  # the paper's ten


def site_features(
    surface: Surface, codes: np.ndarray, columns: ColumnScores, patches: PatchScores
) -> dict[str, np.ndarray]:
    """Each property of a residue, and its mean over the residue's face, both relative to the chain's mean."""
    observed = codes[:, surface.columns]
    profile = column_profiles(observed)
    log_likelihoods = columns.log_likelihoods[:, surface.columns]
    own = {
        "column_dl": z_scores(log_likelihoods[NPERM] - log_likelihoods[PERM]),
        "conservation": conservation(surface, columns),
        "entropy": z_scores(entropy(profile)),
        "gaps": (observed == GAP).mean(axis=0),
        "exposure": surface.exposure,
        "sticky_area": np.isin(surface.code, encode(STICKY)) * surface.exposure,
        **surface.shape,
    }
    for group, letters in GROUPS.items():
        own[group] = np.isin(surface.code, encode(letters))
        own[f"family_{group}"] = profile[:, encode(letters)].sum(axis=1)
    values = np.column_stack(list(own.values())).astype(float)
    values = np.column_stack([values, surface.face_means(values)])
    names = [*own, *(f"face_{name}" for name in own)]
    return dict(zip(names, (values - values.mean(axis=0)).T, strict=True)) | {
        "dl_z": patches.dl_z,
        "tl_z": patches.tl_z,
        "log_surface": np.full(len(surface), np.log(len(surface))),  # a site is more of a small chain
    }


def conservation(surface: Surface, columns: ColumnScores) -> np.ndarray:
    """How slowly each residue evolves, as a Z-score over the surface."""
    return z_scores(-columns.rates[surface.columns])


def column_profiles(codes: np.ndarray) -> np.ndarray:
    """(columns, 20): the share of each amino acid among the rows that have one."""
    bins = codes + (GAP + 1) * np.arange(codes.shape[1])
    counts = np.bincount(bins.ravel(), minlength=(GAP + 1) * codes.shape[1]).reshape(-1, GAP + 1)
    smoothed = counts[:, :GAP] + 1e-3
    return smoothed / smoothed.sum(axis=1, keepdims=True)


def entropy(profiles: np.ndarray) -> np.ndarray:
    return -(profiles * np.log(profiles)).sum(axis=1)


def extreme_patches(surface: Surface, tl_z: np.ndarray, site: np.ndarray) -> ExtremePatches | None:
    """Compare the patches around the residues of `site`, a mask, cut down to it. None if it is empty."""
    if not site.any():
        return None
    centres = np.flatnonzero(site)
    means = (surface.patches @ (tl_z * site))[centres] / (surface.patches @ site.astype(float))[centres]
    means = means.round(9)  # so that equal patches tie on every machine
    starts, members = surface.patches.indptr, surface.patches.indices
    features, extremes = {}, []
    for end, centre in (("min", centres[means.argmin()]), ("max", centres[means.argmax()])):
        patch = np.intersect1d(members[starts[centre] : starts[centre + 1]], centres)
        scores = tl_z[patch]
        extremes.append(patch)
        features[f"{end}_mean"] = float(scores.mean())
        for side, part in (("above", scores[scores >= 0]), ("below", scores[scores < 0])):
            features[f"{end}_mean_{side}"] = float(part.mean()) if len(part) else 0.0
            features[f"{end}_n_{side}"] = len(part)
    return ExtremePatches(extremes[0], extremes[1], features)
