"""Crystal forms: entries with the same content, in the same lattice, with compatible symmetry."""

from collections.abc import Sequence
from functools import cache

import gemmi
import numpy as np
from scipy.spatial import KDTree

from ppiscale.relatives.groups import lowest_connected

STEPS_PER_TOLERANCE = 5  # cells are rounded this finely, so that thousands of soaks are a few points
# From Selling's six products (bc, ac, ab, ad, bd, cd) to the seven Voronoi vectors' squared lengths.
SUMS = ("011100", "101010", "110001", "000111", "110110", "101101", "011011")
VORONOI = np.array([[*map(int, row)] for row in SUMS])


def crystal_forms(
    contents: np.ndarray, space_groups: Sequence[str], cells: np.ndarray, tolerance: float
) -> np.ndarray:
    """For each crystal, the first crystal of its form. `contents` are equal numbers for equal contents.

    Symmetry is compatible if the space groups are one in two settings, or if one has fewer operators:
    the same crystal is often refined in a subgroup.
    """
    _, content, counts = np.unique(contents, return_inverse=True, return_counts=True)
    shared = np.flatnonzero(counts[content] > 1)
    if not len(shared):
        return np.arange(len(contents))
    chosen = cells[shared].tolist()
    numbers, orders, centrings = zip(
        *(
            _symmetry(space_groups[crystal], round(cell[3]), round(cell[5]))
            for crystal, cell in zip(shared.tolist(), chosen, strict=True)
        ),
        strict=True,
    )
    steps = np.log(lattice_lengths(chosen, centrings)) * (STEPS_PER_TOLERANCE / np.log1p(tolerance))
    out_of_reach = content[shared] * (2 * STEPS_PER_TOLERANCE)
    rows = np.column_stack([numbers, orders, out_of_reach, np.rint(steps)]).astype(np.int32)
    _, first, point = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), True, True)
    points = rows[first]
    one, two = KDTree(points[:, 2:]).query_pairs(STEPS_PER_TOLERANCE, np.inf, output_type="ndarray").T
    compatible = (points[one, 0] == points[two, 0]) | (points[one, 1] != points[two, 1])
    return lowest_connected(
        len(contents),
        np.concatenate([shared, shared[first[one[compatible]]]]),
        shared[first[np.concatenate([point, two[compatible]])]],
    )


def lattice_lengths(cells: Sequence[Sequence[float]], centrings: Sequence[str]) -> np.ndarray:
    """Each cell's seven Voronoi vectors' lengths, sorted: equal in every setting, and continuous."""
    products = []
    for cell, centring in zip(cells, centrings, strict=True):
        reduced = gemmi.GruberVector(gemmi.UnitCell(*cell), centring).selling()
        reduced.reduce()
        products.append(reduced.parameters)
    return np.sort(np.sqrt(np.abs(np.array(products) @ VORONOI.T)))


@cache
def _symmetry(symbol: str, alpha: float, gamma: float) -> tuple[int, int, str]:
    """The space group's number, its operators in a primitive cell, and its centring.

    The angles tell whether `R 3` is on hexagonal or rhombohedral axes.
    """
    if (group := gemmi.find_spacegroup_by_name(symbol, alpha, gamma)) is None:
        return 0, 0, symbol[0]  # a rare setting, which then goes by its lattice alone
    return group.number, len(group.operations().sym_ops), group.centring_type()
