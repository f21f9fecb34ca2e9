"""Counting substitutions in an alignment, after Jones, Taylor and Thornton (1992)."""

import numpy as np

from ppiscale.bindml.alignment import GAP, identity_to

# JTT paired sequences at 85% or more. Swiss-Prot families have too few such pairs for 190 rates.
MIN_PAIR_IDENTITY = 0.55


def neighbour_pairs(codes: np.ndarray) -> np.ndarray:
    """(pairs, 2): each row with the row most like it, where the two are close enough, once."""
    identity = np.array([identity_to(codes, row) for row in range(len(codes))])
    np.fill_diagonal(identity, 0.0)
    pairs = np.column_stack([np.arange(len(codes)), identity.argmax(axis=1)])
    return np.unique(np.sort(pairs[identity.max(axis=1) >= MIN_PAIR_IDENTITY], axis=1), axis=0)


def count_pairs(codes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """(20, 20), symmetric: the aligned residues at gapless positions, per pair of sequences."""
    bins = codes[pairs[:, 0]].astype(int) * (GAP + 1) + codes[pairs[:, 1]]
    counts = np.bincount(bins.ravel(), minlength=(GAP + 1) ** 2).reshape(GAP + 1, GAP + 1)[:GAP, :GAP]
    return (counts + counts.T) / max(len(pairs), 1)
