"""How well two surfaces fit, from the sample points that each buries on the other."""

import numpy as np

from ppiscale.interfaces.bodies import move
from ppiscale.interfaces.caps import POINTS, WORDS, count_bits, lowest_bit
from ppiscale.interfaces.pairs import Side
from ppiscale.interfaces.surface import Surfaces
from ppiscale.jit import in_place

GAP_WEIGHT = 0.5  # per Å², as in Lawrence and Colman (1993)
STRIDE = 4  # one buried point in four is enough for a mean


@in_place
def tally_fit(
    total: np.void,
    surfaces: Surfaces,
    side: Side,
    buried: np.ndarray,
    covered: np.ndarray,
    partners: np.ndarray,
    offset: np.ndarray,
    turn: np.ndarray,
    near: np.ndarray,
) -> None:
    """Add one side's fit, weighted by area. Each point on an atom's own sphere faces the nearest partner.

    `near` is scratch space for the offsets and radii of one atom's partners.
    """
    one = np.uint64(1)
    sum_x = sum_y = sum_z = 0.0
    for member in range(len(side.slot)):
        if buried[member] == 0:
            continue
        radius, count = surfaces.radius[side.slot[member]], 0
        for entry in range(side.start[member], side.start[member + 1]):
            pair = side.pairs[entry]
            x, y, z = move(turn, offset[pair, 0], offset[pair, 1], offset[pair, 2])
            near[0, count], near[1, count], near[2, count] = x, y, z
            near[3, count] = surfaces.radius[partners[pair]]
            count += 1
        n_points = 0
        for word in range(WORDS):
            n_points += count_bits(covered[member, word])
        weight = buried[member] / ((n_points + STRIDE - 1) // STRIDE)
        seen = 0
        for word in range(WORDS):
            bits = covered[member, word]
            while bits:
                point = np.uint64(64 * word) + lowest_bit(bits)
                bits &= bits - one
                seen += 1
                if seen % STRIDE != 1:
                    continue
                u, v, w = POINTS[point, 0], POINTS[point, 1], POINTS[point, 2]
                gap, nearest = np.inf, 0
                for k in range(count):
                    x, y, z = near[0, k] - radius * u, near[1, k] - radius * v, near[2, k] - radius * w
                    distance = np.sqrt(x * x + y * y + z * z) - near[3, k]
                    nearest = k if distance < gap else nearest
                    gap = min(gap, distance)
                along = near[0, nearest] * u + near[1, nearest] * v + near[2, nearest] * w - radius
                facing = along / (gap + near[3, nearest] + 1e-9)
                total["shape_complementarity"] += weight * facing * np.exp(-GAP_WEIGHT * gap * gap)
                total["mean_gap"] += weight * max(gap, 0.0)
                sum_x, sum_y, sum_z = sum_x + weight * u, sum_y + weight * v, sum_z + weight * w
    total["flatness"] += np.sqrt(sum_x**2 + sum_y**2 + sum_z**2)
