"""Waters that bridge an interface.

A file holds one copy of each water, beside a chain that binds it. So a water moves with the chains that
bind it in the file, and bridges an interface when it also reaches the other side there.
"""

import numpy as np

from ppiscale.interfaces.bodies import Bodies, Placed, move
from ppiscale.interfaces.surface import Surfaces
from ppiscale.interfaces.tallies import ACCEPTOR, DONOR, HYDROGEN_BOND
from ppiscale.jit import in_place

BURIED_BONDS = 3  # to the protein, which leaves at most one for other waters
SAME_WATER = 0.5  # Å


def water_evidence(
    waters: np.ndarray, bodies: Bodies, surfaces: Surfaces, placed: Placed
) -> dict[str, np.ndarray]:
    """Columns of `interfaces`; NaN if there are no waters."""
    n = len(placed.bodies)
    if not len(waters):
        return dict.fromkeys(("n_bridging_waters", "n_buried_waters", "surface_waters"), np.full(n, np.nan))
    polar = surfaces.traits & (DONOR | ACCEPTOR) != 0
    every = np.arange(len(bodies.frame))
    owner, water, own_bonds = _bound(
        bodies, polar, every, bodies.frame, waters, np.tile([0, len(waters)], (len(every), 1))
    )
    bound, first_bound = waters[water], owner.searchsorted(np.arange(len(every) + 1))

    # Each side's waters, brought to the other side.
    own, other = placed.bodies.ravel(), placed.bodies[:, ::-1].ravel()
    moves = np.stack([np.linalg.inv(placed.transform), placed.transform], axis=1).reshape(-1, 4, 4)
    spans = first_bound[own[:, None] + [0, 1]]
    side, bridge, bonds = _bound(bodies, polar, other, bodies.frame[other] @ moves, bound, spans)
    # A water that the move leaves in place is found from both sides.
    moved = np.einsum("nij,nj->ni", moves[side, :3, :3], bound[bridge]) + moves[side, :3, 3]
    share = np.where(((moved - bound[bridge]) ** 2).sum(axis=1) < SAME_WATER**2, 0.5, 1.0)
    area = np.add.reduceat(surfaces.area, bodies.first_slot[:-1])[placed.bodies].sum(axis=1)
    return {
        "n_bridging_waters": np.bincount(side >> 1, share, n).round(),
        "n_buried_waters": np.bincount(
            side >> 1, share * (own_bonds[bridge] + bonds >= BURIED_BONDS), n
        ).round(),
        "surface_waters": 1000 * (spans[:, 1] - spans[:, 0]).reshape(n, 2).sum(axis=1) / area,
    }


def _bound(
    bodies: Bodies,
    polar: np.ndarray,
    body: np.ndarray,
    frame: np.ndarray,
    waters: np.ndarray,
    spans: np.ndarray,
) -> np.ndarray:
    """Rows of search, water and bonds. Search k puts `waters[spans[k]]` in `body[k]`'s `frame[k]`."""
    body, frame, spans = map(np.ascontiguousarray, (body, frame, spans))
    found = np.empty((3, 2 * len(waters)), np.int64)
    while (count := _search(bodies, polar, body, frame, waters, spans, found)) > found.shape[1]:
        found = np.empty((3, count), np.int64)
    return found[:, :count]


@in_place
def _search(
    bodies: Bodies,
    polar: np.ndarray,
    targets: np.ndarray,
    frames: np.ndarray,
    waters: np.ndarray,
    spans: np.ndarray,
    found: np.ndarray,
) -> int:
    xyz, cell_start, count = bodies.xyz, bodies.cell_start, 0
    for search in range(len(targets)):
        body, frame = targets[search], frames[search]
        nx, ny, nz = bodies.shape[body, 0], bodies.shape[body, 1], bodies.shape[body, 2]
        x0, y0, z0 = bodies.corner[body, 0], bodies.corner[body, 1], bodies.corner[body, 2]
        per_length = 1 / bodies.cell_size[body]
        reach = HYDROGEN_BOND * per_length
        for water in range(spans[search, 0], spans[search, 1]):
            x, y, z = move(frame, waters[water, 0], waters[water, 1], waters[water, 2])
            u, v, w = (x - x0) * per_length, (y - y0) * per_length, (z - z0) * per_length
            if not (u > 1 and v > 1 and w > 1 and u < nx - 1 and v < ny - 1 and w < nz - 1):
                continue
            bonds = 0
            for layer in range(int(u - reach), int(u + reach) + 1):
                for row in range(int(v - reach), int(v + reach) + 1):
                    cell = bodies.first_cell[body] + (layer * ny + row) * nz
                    low, high = cell_start[cell + int(w - reach)], cell_start[cell + int(w + reach) + 1]
                    for i in range(np.uint32(low), np.uint32(high)):
                        dx, dy, dz = x - xyz[0, i], y - xyz[1, i], z - xyz[2, i]
                        bonds += polar[i] & (dx * dx + dy * dy + dz * dz < HYDROGEN_BOND**2)
            if bonds and count < found.shape[1]:
                found[0, count], found[1, count], found[2, count] = search, water, bonds
            count += bonds > 0
    return count
