"""Reversible models of amino acid substitution, from log-odds matrices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

N_STATES = 20
MODEL_NAMES = ("PERM", "NPERM", "TRAN", "NTRAN")
PERM, NPERM, TRAN, NTRAN = range(4)
# The distances, in substitutions per site, at which pairs of sequences are scored.
DISTANCE_GRID = np.geomspace(0.002, 3.0, 32)


@dataclass(frozen=True)
class SubstitutionModel:
    """The rate from residue i to j is proportional to `2 ** log_odds[i, j] * frequencies[j]`."""

    log_odds: np.ndarray  # (20, 20) bits, symmetric, in the order of AMINO_ACIDS
    frequencies: np.ndarray  # (20,)

    @classmethod
    def from_counts(cls, pairs: np.ndarray) -> "SubstitutionModel":
        """BLOSUM's log-odds of a symmetric table of aligned residue pairs."""
        joint = pairs / pairs.sum()
        frequencies = joint.sum(axis=0)
        return cls(np.log2(joint / np.outer(frequencies, frequencies)), frequencies)

    @cached_property
    def rates(self) -> np.ndarray:
        """The rate matrix, scaled to one substitution per site in a unit of time."""
        rates = np.exp2(self.log_odds) * self.frequencies
        np.fill_diagonal(rates, 0.0)
        np.fill_diagonal(rates, -rates.sum(axis=1))
        return rates / -(self.frequencies @ rates.diagonal())

    @cached_property
    def spectrum(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`left`, `values` and `right`, with `rates = (left * values) @ right`."""
        root = np.sqrt(self.frequencies)
        values, vectors = np.linalg.eigh(root[:, None] * self.rates / root)
        return np.ascontiguousarray(vectors / root[:, None]), values, np.ascontiguousarray(vectors.T * root)

    @cached_property
    def pair_scores(self) -> np.ndarray:
        """(21, 21, grid): the log chance of one residue becoming another at each distance; 0 for a gap."""
        left, values, right = self.spectrum
        chances = np.einsum("ik,kg,kj->ijg", left, np.exp(np.outer(values, DISTANCE_GRID)), right)
        return np.ascontiguousarray(np.pad(np.log(chances), ((0, 1), (0, 1), (0, 0))), np.float32)
