"""Reversible models of amino acid substitution, from log-odds matrices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

N_STATES = 20
MODEL_NAMES = ("PERM", "NPERM", "TRAN", "NTRAN")
PERM, NPERM, TRAN, NTRAN = range(4)
# The distances, in substitutions per site, at which pairs of sequences are scored.
DISTANCE_GRID = np.geomspace(0.002, 3.0, 32)
AT_TIME_ZERO = np.vstack([np.eye(N_STATES), np.ones(N_STATES)])


@dataclass(frozen=True)
class SubstitutionModel:
    """The rate from residue i to j is proportional to `2 ** log_odds[i, j] * frequencies[j]`."""

    log_odds: np.ndarray  # (20, 20) bits, symmetric, in the order of AMINO_ACIDS
    frequencies: np.ndarray  # (20,)

    @classmethod
    def from_counts(cls, pairs: np.ndarray) -> SubstitutionModel:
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

    def arrivals(self, times: np.ndarray) -> np.ndarray:
        """[time, to, from]: the chance of each residue after that time. A 21st `to`, a gap, is certain."""
        values, modes = self._spectrum
        # exp(Qt) - I keeps its precision on short branches, where exp(Qt) would not.
        chances = (np.expm1(np.outer(times, values)) @ modes).reshape(-1, N_STATES + 1, N_STATES)
        chances += AT_TIME_ZERO
        return chances

    @cached_property
    def pair_scores(self) -> np.ndarray:
        """[from, to, distance]: the log of `arrivals` over DISTANCE_GRID; 0 for a gap on either side."""
        scores = np.log(self.arrivals(DISTANCE_GRID)).T
        return np.ascontiguousarray(np.pad(scores, ((0, 1), (0, 0), (0, 0))), np.float32)

    @cached_property
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues of `rates`, and for each its flattened share of `arrivals`."""
        root = np.sqrt(self.frequencies)
        values, vectors = np.linalg.eigh(root[:, None] * self.rates / root)
        modes = np.einsum("ik,jk->kji", vectors / root[:, None], vectors * root[:, None])
        return values, np.pad(modes, ((0, 0), (0, 1), (0, 0))).reshape(N_STATES, -1)
