"""The inputs of the paper's permanent-or-transient call."""

from typing import NamedTuple

import numpy as np

from ppiscale.bindml.surface import Surface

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
