"""Which of a file's sections are one structure, and which are alternatives to it.

Sections are models, data blocks, and the runs of atoms between END records. Programs use all three for the
frames of a trajectory and for the partners of a complex, and only alternatives lie on top of one another.
"""

import numpy as np

from ppiscale.structure.records import Parsed, Records, changes

TOO_CLOSE = 1.5  # Å between two atoms of different molecules
MAX_OVERLAP = 0.15  # of the smaller section's atoms; a poor docking pose has a few per cent


def split_models(parsed: Parsed, expanded: bool) -> list[Records]:
    """The alternatives. In an `expanded` assembly, models are copies unless they are an NMR ensemble."""
    records = parsed.records
    is_ensemble = "NMR" in (parsed.header.metadata.method or "")
    if records.section.min() == records.section.max() or (expanded and not is_ensemble):
        return [records]
    if (np.diff(records.section) < 0).any():
        records = records[np.argsort(records.section, kind="stable")]
    bounds = [*np.flatnonzero(changes(records.section)).tolist(), len(records)]
    first, second = records[: bounds[1]], records[bounds[1] : bounds[2]]
    same_atoms = np.array_equal(first.name, second.name) and np.array_equal(first.chain, second.chain)
    joined = 1
    if not is_ensemble and not (parsed.has_models and same_atoms):
        while joined + 1 < len(bounds) and not _overlap(records.xyz, *bounds[joined : joined + 2]):
            joined += 1
    starts = bounds[:-1:joined]
    return [records[start:stop] for start, stop in zip(starts, [*starts[1:], len(records)], strict=True)]


def _overlap(xyz: np.ndarray, start: int, stop: int) -> bool:
    """Whether a section lies on those before it."""
    from scipy.spatial import KDTree  # slow to import, and rarely needed

    smaller, larger = sorted((xyz[:start], xyz[start:stop]), key=len)
    distances, _ = KDTree(larger).query(smaller[:: len(smaller) // 1000 + 1], distance_upper_bound=TOO_CLOSE)
    return bool(np.isfinite(distances).mean() > MAX_OVERLAP)
