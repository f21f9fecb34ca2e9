"""The features between two chosen groups of chains."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ppiscale.catalogue.declared import TABLES
from ppiscale.errors import PpiscaleError
from ppiscale.interfaces.measure import Partners
from ppiscale.mirror.read import read_file
from ppiscale.stages.geometry.measure import GeometryParameters
from ppiscale.structure.read import read_structure
from ppiscale.urls import absolute


def measure_interface(
    path: str | Path,
    first: Sequence[str],
    second: Sequence[str],
    parameters: GeometryParameters | None = None,
) -> dict[str, Any] | None:
    """The features between two groups of chains as they lie in the file, or None if they do not touch.

    Each group is one partner, such as an antibody's `["H", "L"]`. Keys are columns of `interfaces`.
    """
    structure = read_structure(read_file(absolute(str(path))), str(path))
    chains = {chain.id: chain for chain in structure.chains}
    names = [*first, *second]
    if unknown := [name for name in names if name not in chains]:
        raise PpiscaleError(f"{path}: no protein chain {unknown[0]!r}; it has {', '.join(chains) or 'none'}")
    if not first or not second or len(set(names)) < len(names):
        raise PpiscaleError("each partner needs at least one chain, and no chain may be named twice")
    groups = [[chains[name] for name in sorted(group)] for group in (first, second)]
    partners = Partners(structure, groups, parameters or GeometryParameters())
    measured = partners.measure(np.array([0]), np.array([1]), np.eye(4)[None])
    if not len(measured.placement):
        return None
    row = TABLES["interfaces"].to_arrow({"": measured.features}).to_pylist()[0]
    return {name: value for name, value in row.items() if name in measured.features}
