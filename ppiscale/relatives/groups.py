"""Connected groups, each named by its lowest member, and sparse tables of what holds what."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components


def lowest_connected(n: int, one: np.ndarray, two: np.ndarray) -> np.ndarray:
    """For each of n members, the lowest member that the pairs (one, two) connect it with."""
    _, labels = connected_components(coo_array((np.ones(len(one), bool), (one, two)), (n, n)), directed=False)
    return np.unique(labels, return_index=True)[1][labels]


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """Ones at these places, however often each is given."""
    return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape).sign()
