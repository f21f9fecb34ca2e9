"""The likelihood of alignment columns on a tree, by Felsenstein's pruning."""

import numpy as np

from ppiscale.bindml.substitution import N_STATES, SubstitutionModel
from ppiscale.bindml.trees import Tree
from ppiscale.jit import jit

# The means of the four quarters of a gamma distribution of shape 1: PhyML's `-c 4 -a 1`.
_TAILS = np.array([1.0, 0.75, 0.5, 0.25])
RATES = -4 * np.diff(_TAILS * (1 - np.log(_TAILS)), append=0.0)
RESCALE_BELOW = 1e-80
COLUMNS_AT_ONCE = 256  # bounds the memory at 40 kB a sequence


def column_log_likelihoods(codes: np.ndarray, tree: Tree, model: SubstitutionModel) -> np.ndarray:
    """The natural logarithm of each column's likelihood, whatever its rate. Gaps are missing data."""
    return mix_rates(log_likelihoods_by_rate(codes, tree, model))


def log_likelihoods_by_rate(codes: np.ndarray, tree: Tree, model: SubstitutionModel) -> np.ndarray:
    """(rates, columns): the same at each of RATES."""
    return np.array([_at_one_rate(codes, tree, model, rate) for rate in RATES])


def mix_rates(by_rate: np.ndarray) -> np.ndarray:
    return np.logaddexp.reduce(by_rate) - np.log(len(RATES))


def expected_rates(by_rate: np.ndarray) -> np.ndarray:
    """Each column's posterior mean rate; a conserved column has a low one."""
    return RATES @ np.exp(by_rate - np.logaddexp.reduce(by_rate))


def _at_one_rate(codes: np.ndarray, tree: Tree, model: SubstitutionModel, rate: float) -> np.ndarray:
    arrivals = model.arrivals(tree.lengths * rate)
    starts = range(0, codes.shape[1], COLUMNS_AT_ONCE)
    blocks = (np.ascontiguousarray(codes[:, start : start + COLUMNS_AT_ONCE]) for start in starts)
    return np.concatenate([_prune(block, tree.children, arrivals, model.frequencies) for block in blocks])


@jit
def _prune(
    codes: np.ndarray, children: np.ndarray, arrivals: np.ndarray, frequencies: np.ndarray
) -> np.ndarray:
    n, n_columns = codes.shape
    partials = np.ones((n - 1, n_columns, N_STATES))
    log_scales = np.zeros(n_columns)
    message = np.empty((n_columns, N_STATES))
    for step in range(n - 1):
        partial = partials[step]
        for child in children[step]:
            arrival = arrivals[child]
            if child < n:
                for column in range(n_columns):
                    code = codes[child, column]
                    for state in range(N_STATES):
                        partial[column, state] *= arrival[code, state]
            else:
                np.dot(partials[child - n], arrival[:N_STATES], message)
                for column in range(n_columns):
                    for state in range(N_STATES):
                        partial[column, state] *= message[column, state]
        for column in range(n_columns):
            total = 0.0
            for state in range(N_STATES):
                total += partial[column, state]
            if total < RESCALE_BELOW:
                log_scales[column] += np.log(total)
                for state in range(N_STATES):
                    partial[column, state] /= total
    return np.log(partials[n - 2] @ frequencies) + log_scales
