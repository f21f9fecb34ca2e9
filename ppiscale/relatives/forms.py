"""Crystal forms: entries with the same content, in the same lattice, with compatible symmetry."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import gemmi
import numpy as np

from ppiscale.relatives.groups import Groups

STEPS_PER_TOLERANCE = 5  # cells are rounded this finely, so that thousands of soaks are a few points


class Crystal(NamedTuple):
    content: Hashable
    space_group: str
    cell: Sequence[float]


def crystal_forms(crystals: Mapping[str, Crystal], tolerance: float) -> dict[str, str]:
    """For each entry, the lowest entry of its form.

    Symmetry is compatible if the space groups are one in two settings, or if one has fewer operators:
    the same crystal is often refined in a subgroup.
    """
    by_content: dict[Hashable, list[str]] = defaultdict(list)
    for key, crystal in crystals.items():
        by_content[crystal.content].append(key)
    forms = Groups[str]()
    for keys in by_content.values():
        if len(keys) == 1:
            continue
        first_at: dict[tuple[int, ...], str] = {}
        for key in keys:
            forms.join(key, first_at.setdefault(_point(crystals[key], tolerance), key))
        points, names = np.array(list(first_at)), list(first_at.values())
        for place, point in enumerate(points[1:], 1):
            apart = np.abs(points[:place] - point)
            compatible = (apart[:, 0] == 0) | (apart[:, 1] != 0)
            for other in np.flatnonzero(compatible & (apart[:, 2:].max(axis=1) <= STEPS_PER_TOLERANCE)):
                forms.join(names[place], names[other])
    return {key: forms[key] for key in crystals}


def lattice_lengths(cell: Sequence[float], centring: str) -> np.ndarray:
    """The seven Voronoi vectors' lengths, sorted: equal in every setting, and continuous in the cell."""
    reduced = gemmi.GruberVector(gemmi.UnitCell(*cell), centring).selling()
    reduced.reduce()
    bc, ac, ab, ad, bd, cd = reduced.parameters
    faces = ab + ac + ad, ab + bc + bd, ac + bc + cd, ad + bd + cd
    diagonals = ac + ad + bc + bd, ab + ad + bc + cd, ab + ac + bd + cd
    return np.sort(np.sqrt(np.abs(faces + diagonals)))


def _point(crystal: Crystal, tolerance: float) -> tuple[int, ...]:
    number, order, centring = _symmetry(crystal.space_group, round(crystal.cell[3]), round(crystal.cell[5]))
    steps = np.log(lattice_lengths(crystal.cell, centring)) * (STEPS_PER_TOLERANCE / np.log1p(tolerance))
    return number, order, *np.rint(steps).astype(int).tolist()


@cache
def _symmetry(symbol: str, alpha: float, gamma: float) -> tuple[int, int, str]:
    """The space group's number, its operators in a primitive cell, and its centring.

    The angles tell whether `R 3` is on hexagonal or rhombohedral axes.
    """
    if (group := gemmi.find_spacegroup_by_name(symbol, alpha, gamma)) is None:
        return 0, 0, symbol[0]  # a rare setting, which then goes by its lattice alone
    return group.number, len(group.operations().sym_ops), group.centring_type()
